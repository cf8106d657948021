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

func verdictReading(format, output string) string {
	v, err := readVerdict(format, output)
	if err != nil {
		return "unreadable"
	}
	return strings.Join(strings.Fields(fmt.Sprint(v.Word, " ", v.Grade, " ", strings.Join(v.Ids, ","), " ", v.Repair.GetFrom(), " ",
		v.Repair.GetTo())), " ")
}

func TestReadVerdict(t *testing.T) {
	for _, c := range [][3]string{
		{"", "\uFEFFVerdict: CLEAN\r\ngrade: Oracle\r\n", "clean oracle"},
		{"", "a.cs(1,2): error CS2: x\nwarning CS9: see error CS8\nerror CS1\n\x1b[31mverdict: broken\x1b[0m\nerror CS2\nrepair: Totl -> " +
			"Total\r\n", "broken CS1,CS2 Totl Total"},
		{"", "verdict: abstain, no project\ngrade: build\nerror NU1101\n", "abstain"},
		{"", "verdict: clean\nverdict: broken\n", "unreadable"},
		{"", "verdict: cleaning\n", "unreadable"},
		{"", "", "unreadable"},
		{proto.FormatFuse, "verification grade: oracle (x)\r\nclean: fine\r\n", "clean oracle"},
		{proto.FormatFuse, "verification grade: oracle (x)\ndiagnostics for a.cs: 2\n  Error CS1 at line 1: x\n  Warning CS2 at line 1: y\n",
			"broken oracle CS1"},
		{proto.FormatFuse, "verification grade: build (x)\n", "unreadable"},
	} {
		if got := verdictReading(c[0], c[1]); got != c[2] {
			t.Errorf("%q reads as %q, want %q", c[1], got, c[2])
		}
	}
}

func TestReadRecordedFuseVerdicts(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "fuse", "mcp", "check.jsonl"))
	testenv.Check(t, err)
	var got []string
	for line := range strings.Lines(string(data)) {
		var m struct {
			Recv struct {
				Result struct{ Content []struct{ Text string } }
			}
		}
		testenv.Check(t, json.Unmarshal([]byte(line), &m))
		for _, content := range m.Recv.Result.Content {
			got = append(got, verdictReading(proto.FormatFuse, content.Text))
		}
	}
	want := []string{"clean build", "broken build CS1061 Totl Total", "broken build CS0246 CartLin CartLine", "broken build CS0117 Aply Apply",
		"broken build CS7036", "broken build CS0029", "broken build CS1002", "clean build", "clean build", "abstain", "unreadable", "abstain"}
	if !slices.Equal(got, want) {
		t.Errorf("read %q, want %q", got, want)
	}
}
