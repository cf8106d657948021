package arm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
)

// fuseSample returns a text that was written for these tests in one of Fuse's formats.
func fuseSample(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", "fuse", name+".txt"))
	testenv.Check(t, err)
	return string(data)
}

func TestFuseSampleLocalize(t *testing.T) {
	output := fuseSample(t, "localize")
	found, err := readFuseLocalize(output, nil)
	testenv.Check(t, err)
	const want = "partial[src/Library/Loans.cs src/Library/Late Fées.cs] 155 false"
	if got := fmt.Sprint(found.Grade, found.Paths, found.GetClaimedTokens(), found.LowSignal); got != want {
		t.Errorf("read as %s", got)
	}
	if found, err := readFuseLocalize(output[:len(output)-10], nil); err == nil {
		t.Errorf("cut short, it reads as %v", found)
	}
	found, err = readFuseLocalize(fuseSample(t, "localize-low-signal"), nil)
	if err != nil || !found.LowSignal || len(found.Paths) > 0 {
		t.Errorf("a low signal reads as %v, %v", found, err)
	}
}

func TestFuseSampleReviews(t *testing.T) {
	for _, format := range []string{"plan", "xml", "markdown", "json"} {
		output := fuseSample(t, "review-"+format)
		found, err := readFuseReview(output)
		testenv.Check(t, err)
		if got := fmt.Sprint(found.Paths, found.GetClaimedTokens()); got != "[src/Library/Loans.cs src/Library/Fees&Fines.cs] 155" {
			t.Errorf("%s reads as %s", format, got)
		}
		if found, err := readFuseReview(output[:len(output)-10]); err == nil {
			t.Errorf("%s, cut short, reads as %v", format, found)
		}
	}
}

func TestFuseSampleReduction(t *testing.T) {
	s, output := &Session{arm: &proto.Arm{Format: proto.FormatFuse}}, fuseSample(t, "reduce")
	pieces, err := s.codeIn(output)
	testenv.Check(t, err)
	if len(pieces) != 2 || strings.TrimSpace(pieces[0]) != "class Loans { }" || strings.TrimSpace(pieces[1]) != "class Fees { }" {
		t.Errorf("read as %q", pieces)
	}
	if pieces, err := s.codeIn(output[:len(output)-10]); err == nil {
		t.Errorf("cut short, it reads as %q", pieces)
	}
}

func TestFuseSampleVerdictsAndIndex(t *testing.T) {
	for output, want := range map[string]string{
		fuseSample(t, "check-broken"):                      "broken oracle CS0103,CS1061 DueDte DueDate",
		"verification grade: build\nclean: Loans.cs\n":     "clean build",
		"cannot verify (abstain): no project has the file": "abstain",
	} {
		if got := verdictReading(proto.FormatFuse, output); got != want {
			t.Errorf("%q reads as %q, want %q", output, got, want)
		}
	}
	if tier, err := readFuseIndex([]byte("  ✔ Indexed [semantic] 2 files\n")); tier != "semantic" || err != nil {
		t.Errorf("the index reads as %q, %v", tier, err)
	}
}

func TestAnErrorOfFuseIsNeverAnAnswer(t *testing.T) {
	s := &Session{arm: &proto.Arm{Format: proto.FormatFuse}}
	for name, read := range map[string]func(string) error{
		"index":    func(output string) error { _, err := readFuseIndex([]byte(output)); return err },
		"localize": func(output string) error { _, err := readFuseLocalize(output, nil); return err },
		"review":   func(output string) error { _, err := readFuseReview(output); return err },
		"reduce":   func(output string) error { _, err := s.codeIn(output); return err },
		"check":    func(output string) error { _, err := readVerdict(proto.FormatFuse, output); return err },
	} {
		for output, busy := range map[string]bool{"": false, "  ✖ There is no index.\n": false, "  ✖ index_busy: try later\n": true} {
			if err := read(output); err == nil || errors.Is(err, errBusy) != busy {
				t.Errorf("%s reads %q as %v", name, output, err)
			}
		}
	}
}
