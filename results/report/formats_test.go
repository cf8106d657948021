package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"assay/internal/ledger"
	"assay/internal/testenv"
	"assay/proto"
	"assay/results"
	"assay/results/gate"
	"assay/results/page"
	"assay/results/report"
	"assay/results/score"
)

var formats = map[string]func(io.Writer, *results.Scorecard) error{
	"html":     page.Write,
	"markdown": func(w io.Writer, c *results.Scorecard) error { return report.Markdown(w, c, true) },
	"csv":      func(w io.Writer, c *results.Scorecard) error { return report.CSV(w, c, true) },
	"tasks":    report.TasksCSV,
	"junit":    report.JUnit,
	"text": func(w io.Writer, c *results.Scorecard) error {
		var text bytes.Buffer
		report.Text(&text, c, true)
		report.Repeat(&text, c, true)
		_, err := text.WriteTo(w)
		return err
	},
}

const awkward = "=1+1 | \"a\", <b>x</b></summary> ]]> &amp; *y* _z_ `c` [l](u) @all #1 \\| \x1b[2J\x00\u202e\uffff\xff\r\n# h\n```\n"

// cardWith returns an unfinished rehearsal that has the text wherever a user or a tool has a say.
func cardWith(text string) *results.Scorecard {
	scorer, _ := score.For(&proto.Suite{Suite: "loop", Rollouts: 1})
	metrics := func(v, low, high float64) map[string]results.Value {
		return map[string]results.Value{"pass_at_1": {Value: v, Low: &low, High: &high, N: 4, P: new(0.5)}}
	}
	arms := []results.Arm{
		{Arm: text + "a", Version: text, Image: text, Driven: &results.Driven{Model: text}, Metrics: metrics(0.5, 0.25, 0.75),
			Jobs: results.Jobs{Planned: 5, Scored: 4, Lost: 1}, Failures: []results.Failure{{Reason: text, Rollouts: 2}},
			Reasons: []results.Reason{{Class: "lost", Reason: "crash", Jobs: 1, Detail: text}}},
		{Arm: text + "b", Version: "v-77", Image: "image-77", Driven: &results.Driven{Model: "model-77"}, Metrics: metrics(0.25, 0.1, 0.5)},
	}
	differences := []results.Difference{{Arm: text + "b", Baseline: text + "a", Metrics: metrics(-0.25, -0.6, 0.1),
		Conclusion: &results.Conclusion{Metric: "pass_at_1", Verdict: results.NotDecided, Sentence: text}}}
	groups := []results.Group{{Value: text, Arms: arms, Differences: differences}, {Value: text + "2", Arms: arms, Differences: differences}}
	row := &results.Row{Task: text, Repo: text, Title: text, Labels: map[string]string{text: text}, Cells: []results.Cell{
		{Arm: text + "a", Jobs: []results.CellJob{{Job: 1, Status: "lost", Reason: text}}},
		{Arm: text + "b", Jobs: []results.CellJob{{Job: 2, Status: "scored", Value: new(0.0)}, {Job: 3, Status: "skipped"}}},
	}}
	return &results.Scorecard{
		Format: results.Format, Run: "r", Name: text, State: ledger.RunPaused, Detail: text, Seed: -7007, CorpusHash: "hash-77",
		Assay: "assay-77",
		Sweep: "name: sweep-77 # " + text, Rehearsal: true, Notes: []string{results.RehearsalNote, text},
		Gates: []gate.Result{{Name: text, Verdict: gate.Pass, Sentence: text}, {Name: "f", Verdict: gate.Fail, Sentence: text},
			{Name: "i", Verdict: gate.Inconclusive, Sentence: text}},
		Suites: []results.Suite{
			{Suite: "loop", Name: text, Scorer: scorer, Arms: arms, Differences: differences, Notes: []string{text}, Rows: []*results.Row{row},
				WorthReading: []results.Reading{{Task: text, Arm: text + "b", Baseline: text + "a", Sentence: text}},
				Breakdowns:   []results.Breakdown{{By: "repo", Groups: groups}, {By: text, Groups: groups}}},
			{Suite: proto.SuiteVerify, Name: "v", Verified: &results.Verified{
				Tasks: []*results.Verification{{Task: text, Title: text, Status: results.StatusRejected, Detail: text}},
			}},
			{Suite: proto.SuiteHealth, Name: "h", Health: []results.RepoHealth{{Repo: text, Check: results.Check{Status: "skipped", Detail: text}}}},
		},
	}
}

func written(t *testing.T, format string, card *results.Scorecard) string {
	t.Helper()
	var text strings.Builder
	testenv.Check(t, formats[format](&text, card))
	return text.String()
}

func TestNoFormatCarriesControlCharacters(t *testing.T) {
	for format := range formats {
		if text := written(t, format, cardWith(awkward)); strings.ContainsAny(text, "\x1b\x00\r\u202e") || strings.ToValidUTF8(text, "") != text {
			t.Errorf("%s: %q", format, text)
		}
	}
}

// Whatever the text, a document has the markup that it has with a plain word. Of each pair of
// patterns, the first matches what is escaped or fenced, and the second markup.
func TestTextAddsNoMarkup(t *testing.T) {
	for format, pattern := range map[string][2]string{
		"html":     {`^$`, `</?\w*|[>"]`},
		"junit":    {`^$`, `</?\w*|[>"]`},
		"markdown": {"(?s)\n````?yaml.*\n````?\n|<summary>[^<\n]*</summary>|\\\\.(&#8288;)?|@&#8288;", "[\n|*`<>\\[\\]#&@]|\\b_|_\\b"},
	} {
		markup := func(text string) []string {
			bare := regexp.MustCompile(pattern[0]).ReplaceAllString(written(t, format, cardWith(text)), "x")
			return regexp.MustCompile(pattern[1]).FindAllString(bare, -1)
		}
		if plain := markup("word"); len(plain) < 100 || !slices.Equal(plain, markup(awkward)) {
			t.Errorf("%s:\n%s", format, written(t, format, cardWith(awkward)))
		}
	}
	if text := written(t, "markdown", cardWith(awkward)); !strings.Contains(text, "\n````yaml\n") {
		t.Errorf("the sweep can close its own fence:\n%s", text)
	}
	for _, start := range []string{"- a", "+ a", "1. a", "---"} {
		if text := written(t, "markdown", cardWith(start)); strings.Contains(text, "\n> "+start) {
			t.Errorf("%q starts a block:\n%s", start, text)
		}
	}
}

func TestCSVHasNumbersAndNoFormulas(t *testing.T) {
	for _, text := range []string{awkward, "+1", "-1", "@a", " =1", "\t=1", "\r=1", "＝1"} {
		for _, format := range []string{"csv", "tasks"} {
			rows, err := csv.NewReader(strings.NewReader(written(t, format, cardWith(text)))).ReadAll()
			testenv.Check(t, err)
			for _, row := range rows {
				for i, cell := range row {
					if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝") == 0 && !slices.Contains([]string{"value", "low", "seed"}, rows[0][i]) {
						t.Errorf("%s: %s is %q", format, rows[0][i], cell)
					}
				}
			}
		}
	}
	if text := written(t, "csv", cardWith("x")); !strings.Contains(text,
		"\nr,paused,true,x,,,xb,xa,pass_at_1,-0.25,-0.6,0.1,4,,,0.5,,not_decided,") || !strings.Contains(text, ",,fail,") {
		t.Errorf("the row of the difference or of a gate is missing:\n%s", text)
	}
}

func TestJUnitCountsGatesAndTasks(t *testing.T) {
	type counts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	var run struct {
		Suites []counts `xml:"testsuite"`
	}
	testenv.Check(t, xml.Unmarshal([]byte(written(t, "junit", cardWith(awkward))), &run))
	// The run, the gates, two arms, verify and health.
	if want := []counts{{1, 0, 1, 0}, {3, 1, 1, 0}, {1, 0, 1, 0}, {1, 1, 0, 0}, {1, 1, 0, 0}, {1, 0, 0, 1}}; !slices.Equal(run.Suites, want) {
		t.Errorf("got %v, want %v", run.Suites, want)
	}
}

func TestEveryFormatIsLabelledAndRepeatsTheRun(t *testing.T) {
	for format := range formats {
		label := "REHEARSAL"
		if format == "csv" || format == "tasks" {
			label = ",paused,true,"
		}
		text := written(t, format, cardWith("x"))
		for _, want := range []string{label, "paused", "-7007", "hash-77", "assay-77", "sweep-77", "v-77", "image-77", "model-77"} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
	}
}

func TestAChartIsLabelledAndKeepsTextAsText(t *testing.T) {
	elements := func(text string) (names []string) {
		var image strings.Builder
		testenv.Check(t, page.ChartOf(cardWith(text)).Write(&image))
		for _, want := range []string{"REHEARSAL", "UNFINISHED", "−25.0", "not decided"} {
			if !strings.Contains(image.String(), want) {
				t.Errorf("the chart lacks %q", want)
			}
		}
		for decoder := xml.NewDecoder(strings.NewReader(image.String())); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				return names
			}
			testenv.Check(t, err)
			if start, ok := token.(xml.StartElement); ok {
				names = append(names, start.Name.Local)
			}
		}
	}
	if plain := elements("word"); !slices.Equal(plain, elements(awkward)) || !slices.Equal(plain, elements("\uffff\x00\xff<a>")) {
		t.Errorf("got %v, and with a plain word %v", elements(awkward), plain)
	}
}

func TestARolloutsCellsAreNoFormulas(t *testing.T) {
	var text strings.Builder
	testenv.Check(t, report.RolloutsCSV(&text, "r", false, []results.RolloutRow{
		{Suite: "=s", Repo: "+r", Task: "-t", Arm: "@a", Rollout: 1, Job: 7, Result: results.Result{USD: new(0.5), Tools: []string{"=x", "y"}}},
	}))
	if !strings.HasSuffix(text.String(), "\nr,false,'=s,'+r,'-t,'@a,1,,,,,0.5,,,\"'=x, y\",7\n") {
		t.Error(text.String())
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAFailedWriteIsAnError(t *testing.T) {
	for format, write := range formats {
		if err := write(fullDisk{}, cardWith("x")); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestThePublishedSchemaIsCurrentAndFitsARecordedRun(t *testing.T) {
	var derived bytes.Buffer
	testenv.Check(t, report.Schema(&derived))
	published, err := os.ReadFile("../../docs/scorecard.schema.json")
	testenv.Check(t, err)
	if !bytes.Equal(published, derived.Bytes()) {
		t.Error("the schema is stale: go run ./cmd/assay report --schema -o docs/scorecard.schema.json")
	}
	var schema jsonschema.Schema
	testenv.Check(t, json.Unmarshal(derived.Bytes(), &schema))
	resolved, err := schema.Resolve(nil)
	testenv.Check(t, err)
	recorded, err := os.ReadFile("../recorded/peers.json")
	testenv.Check(t, err)
	// The recording leaves out its breakdowns, for their size.
	recorded = bytes.ReplaceAll(recorded, []byte(`"differences":`), []byte(`"breakdowns": [], "differences":`))
	for from, to := range map[string]string{"": "", `"planned"`: `"plan"`, `"format": 1`: `"format": 2`, `"low": `: `"low": "0", "was": `} {
		var card any
		testenv.Check(t, json.Unmarshal(bytes.Replace(recorded, []byte(from), []byte(to), 1), &card))
		if err := resolved.Validate(card); (err == nil) != (from == "") {
			t.Errorf("with %q for %q: %v", to, from, err)
		}
	}
}
