package trx

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"assay/internal/testenv"
)

func readCommand(t *testing.T, text func(dir string) string) *Report {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"r.xml": text(dir)})
	report, err := Written{dir, []string{"r.xml"}}.Read()
	testenv.Check(t, err)
	return report
}

// inBothFormats has a test that passes and one that fails with the message WHY.
var inBothFormats = []string{
	`<testsuite><testcase classname="N.C" name="Red"><failure>WHY</failure></testcase><testcase classname="N.C" name="Grün"/></testsuite>`,
	`<testsuite><testcase classname="N.C" name="Red"><failure message="WHY"/></testcase><testcase classname="N.C" name="Grün"/></testsuite>`,
	"<TestRun>" + strings.SplitN(strings.Replace(written("net10.0", "Failed", "", "Red=Failed", "Grün=Passed"), "why", "WHY", 1),
		"<TestRun>", 2)[1],
}

func wantBoth(t *testing.T, text, message string) {
	t.Helper()
	report := readCommand(t, func(string) string { return text })
	if want := map[string]Test{"N.C.Grün": {Passed: 1}, "N.C.Red": {Failed: 1, Message: message}}; !maps.Equal(report.ByName(), want) {
		t.Errorf("%q gives %+v (%s)", text, report.ByName(), report.Unreadable)
	}
}

func TestABlemishCostsNoReport(t *testing.T) {
	for _, report := range inBothFormats {
		for blemish, want := range map[string]string{
			"\x1b[31mred\x00": "\uFFFD[31mred\uFFFD", "caf\xe9 \uFFFF": "caf\uFFFD \uFFFD",
			"&#x1B;&#0;&#xD800;&#99999999999;": "\uFFFD\uFFFD\uFFFD\uFFFD",
			"a & b &nbsp; &#x; &lt;&#233;":     "a & b &nbsp; &#x; <é", "1 < 2 ]]> it's": "1 < 2 ]]> it's",
		} {
			wantBoth(t, strings.Replace(report, "WHY", blemish, 1), want)
		}
	}
	wantBoth(t, strings.Replace(inBothFormats[0], "WHY", "<!-- a -- <b> --><![CDATA[<a> & \x01]]]>", 1), "<a> & \uFFFD]")
	for _, report := range inBothFormats {
		for end := range len(report) {
			if got := readCommand(t, func(string) string { return report[:end] }); got.Files > 0 {
				t.Fatalf("%q is taken for whole", report[:end])
			}
		}
	}
}

func TestReportsInAnyEncoding(t *testing.T) {
	same := func(text string) (string, error) { return text, nil }
	for _, c := range []struct {
		label  string
		encode func(string) (string, error)
	}{
		{"utf-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String},
		{"UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String},
		{"windows-1252", charmap.Windows1252.NewEncoder().String}, {"utf-16", same}, {"unknown", same},
	} {
		for _, report := range inBothFormats {
			text, err := c.encode(`<?xml version="1.1" encoding="` + c.label + `"?>` + report)
			testenv.Check(t, err)
			wantBoth(t, text, "WHY")
		}
	}
}

func TestSuitesAreInANameWithoutWhatChangesBetweenRuns(t *testing.T) {
	for suites, want := range map[string]string{
		"cart|when empty": "cart > when empty > m.C.a", "pytest": "m.C.a", "m.C-20240131120000": "m.C.a",
		"HTTP 404|v1.2":   "HTTP 404 > v1.2 > m.C.a",
		"DIR/work/a.js|x": "work/a.js > x > m.C.a", "run 2024-01-31T12:00:01.5Z|x (12ms)": "run > x > m.C.a",
		"at Wed Jan 31 2024 9:15 PM": "at > m.C.a",
	} {
		report := readCommand(t, func(dir string) string {
			opened := `<testsuite name="` + strings.NewReplacer("|", `"><testsuite name="`, "DIR", dir).Replace(suites) + `">`
			closed := strings.Repeat("</testsuite>", strings.Count(suites, "|")+1)
			return "<testsuites>" + opened + `<testcase classname="m.C" name="a"/>` + closed + `<testcase name="z"/></testsuites>`
		})
		if got := report.ByName(); len(got) != 2 || got[want].Passed != 1 || got["z"].Passed != 1 {
			t.Errorf("%s: %q, want %q", suites, slices.Collect(maps.Keys(got)), want)
		}
	}
}
