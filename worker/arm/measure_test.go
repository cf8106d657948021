package arm

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
)

func TestNumbersIn(t *testing.T) {
	for output, want := range map[string]string{
		`{"symbols": 3, "by": {"class": 1.5}, "list": [1], "text": "4", "a b": 1, "low": -1, "ok": true}`: "map[by.class:1.5 symbols:3]",
		"indexing\r\n{\"a\": 1}\r\n{\r\n  \"b\": 0\r\n}\r\n":                                              "map[b:0]",
		"\uFEFF  ➜ {\"a\": 2}": "map[a:2]",
		"[\n{\"a\": 1}\n]":     "map[]",
		"3 symbols":            "map[]",
	} {
		if got := fmt.Sprint(numbersIn([]byte(output))); got != want {
			t.Errorf("%q gives %s, want %s", output, got, want)
		}
	}
}

func TestFilesStayText(t *testing.T) {
	arm := &proto.Arm{
		Run: &proto.Command{Argv: []string{"tool", "-f={{ files }}", "{{level}}"}}, Calls: []*proto.Call{{Arguments: `{"in":"{{files}}"}`}},
	}
	variant, own := withFiles(arm, []string{"{{level}} a.cs", "-b.cs"})
	own["level"] = "x"
	argv := own.FillAll(variant.Run.Argv)
	if !slices.Equal(argv, []string{"tool", "-f={{level}} a.cs", "-f=./-b.cs", "x"}) ||
		variant.Calls[0].Arguments != `{"in":["{{files.0}}","{{files.1}}"]}` {
		t.Errorf("%q and %s", argv, variant.Calls[0].Arguments)
	}
}

func fuseRecording(t *testing.T, elements ...string) string {
	data, err := os.ReadFile(testenv.Shared(t, append([]string{"fuse"}, elements...)...))
	testenv.Check(t, err)
	return string(data)
}

func TestFuseRecordedReviews(t *testing.T) {
	reading := func(output string) string {
		found, err := readFuseReview(strings.ReplaceAll(output, "\r\n", "\n"))
		if err != nil {
			return "failure"
		}
		return fmt.Sprint(len(found.Paths), " ", found.Paths[1], " ", found.GetClaimedTokens())
	}
	const second = " src/Shop.Core/BulkDiscount.cs "
	for name, want := range map[string]string{
		"xml": "8" + second + "312", "markdown": "8" + second + "312", "json": "8" + second + "396", "json-tight": "3" + second + "90",
		"plan": "9" + second + "312", "plan-tight": "4" + second + "65", "plan-non-ascii-quotepath": "10" + second + "337",
		"bad-ref": "failure", "json-bad-ref": "failure", "no-git": "failure", "no-index": "failure", "plan-no-change": "failure",
	} {
		output := fuseRecording(t, "cli", "review-"+name+".out")
		if got, cut := reading(output), reading(output[:len(output)*9/10]); got != want || cut != "failure" {
			t.Errorf("%s reads as %q, want %q; cut short, as %q", name, got, want, cut)
		}
	}
}

func TestFuseRealReviewsGiveTheRecordedSizes(t *testing.T) {
	want := map[string]string{}
	for line := range strings.Lines(fuseRecording(t, "real", "scores.tsv")) {
		if row := strings.Split(line, "\t"); row[0] == "review" {
			want[row[1]+row[4]] = row[7] + " " + row[10]
		}
	}
	for line := range strings.Lines(fuseRecording(t, "real", "review-head.jsonl")) {
		var run struct{ ID, Setup, Stdout string }
		testenv.Check(t, json.Unmarshal([]byte(line), &run))
		found, err := readFuseReview(run.Stdout)
		testenv.Check(t, err)
		sources := slices.DeleteFunc(found.Paths, func(p string) bool { return !strings.HasSuffix(p, ".cs") })
		if got := fmt.Sprint(len(sources), " ", found.GetClaimedTokens()); got != want[run.ID+run.Setup] {
			t.Errorf("%s, %s: %s, want %s", run.ID, run.Setup, got, want[run.ID+run.Setup])
		}
	}
}

func TestFuseRecordedReductions(t *testing.T) {
	s := &Session{arm: &proto.Arm{Format: proto.FormatFuse}}
	for name, want := range map[string]int{
		"none": 1, "standard": 1, "aggressive": 1, "skeleton": 1, "publicapi": 1, "several": 4, "max-tokens": 1, "one-missing": 1,
		"missing": 0, "outside": 0, "no-input": 0,
	} {
		pieces, err := s.codeIn(fuseRecording(t, "cli", "reduce-"+name+".out"))
		if len(pieces) != want || (err != nil) != (want == 0) || strings.Contains(fmt.Sprint(pieces), "file") {
			t.Errorf("%s gives %q and %v, want %d pieces of code", name, pieces, err, want)
		}
	}
}
