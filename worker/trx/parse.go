package trx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"assay/proto"
)

// row is one execution of a test.
type row struct {
	TestID      string `xml:"testId,attr"`
	ExecutionID string `xml:"executionId,attr"`
	Outcome     string `xml:"outcome,attr"`
	Message     string `xml:"Output>ErrorInfo>Message"`
	// Older versions of MSTest nest the cases of a method in one row.
	Inner []row `xml:"InnerResults>UnitTestResult"`
}

type definition struct {
	ID        string `xml:"id,attr"`
	Execution struct {
		ID string `xml:"id,attr"`
	}
	TestMethod struct {
		CodeBase string `xml:"codeBase,attr"`
		Class    string `xml:"className,attr"`
		Name     string `xml:"name,attr"`
	}
}

type summary struct {
	Outcome string `xml:"outcome,attr"`
	Infos   []struct {
		Outcome string `xml:"outcome,attr"`
		Text    string
	} `xml:"RunInfos>RunInfo"`
}

// document is what is kept of one file. Rows come before the definitions that name them.
type document struct {
	rows                []row
	byTest, byExecution map[string]ID
	summary             *summary
}

func (r *Report) parse(in io.Reader) error { return r.parseTRX(newDecoder(in)) }

func (r *Report) parseTRX(decoder *xml.Decoder) error {
	doc := document{byTest: map[string]ID{}, byExecution: map[string]ID{}}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return r.add(&doc)
		}
		if start, ok := token.(xml.StartElement); ok {
			err = doc.element(decoder, &start)
		}
		if err != nil {
			return err
		}
	}
}

func (doc *document) element(decoder *xml.Decoder, start *xml.StartElement) (err error) {
	switch start.Name.Local {
	case "TestRun", "Results", "TestDefinitions":
	case "UnitTestResult":
		var one row
		err = decoder.DecodeElement(&one, start)
		doc.addRow(one)
	case "UnitTest":
		var d definition
		err = decoder.DecodeElement(&d, start)
		id := d.id()
		doc.byTest[d.ID], doc.byExecution[d.Execution.ID+d.ID] = id, id
	case "ResultSummary":
		doc.summary = new(summary)
		err = decoder.DecodeElement(doc.summary, start)
	default:
		err = decoder.Skip()
	}
	return err
}

func (doc *document) addRow(one row) {
	for _, inner := range one.Inner {
		inner.TestID = one.TestID
		doc.addRow(inner)
	}
	if len(one.Inner) == 0 || one.Outcome != "Passed" {
		doc.rows = append(doc.rows, row{one.TestID, one.ExecutionID, one.Outcome, text(one.Message), nil})
	}
}

// frameworkFolder also matches the artifacts layout's "debug_net8.0".
var frameworkFolder = regexp.MustCompile(`^.*[/_](net(?:coreapp)?\d[\d.]*(?:-[a-z\d.]+)?)[/_]`)

func (d *definition) id() ID {
	codeBase := strings.ReplaceAll(d.TestMethod.CodeBase, `\`, "/")
	method, _, _ := strings.Cut(d.TestMethod.Name, "(")
	// NUnit puts a fixture's arguments in its class, and those can change from run to run too.
	class, _, _ := strings.Cut(d.TestMethod.Class, "(")
	id := ID{Assembly: path.Base(codeBase), Name: text(strings.TrimSpace(class) + "." + strings.TrimSpace(method))}
	if match := frameworkFolder.FindStringSubmatch(codeBase); match != nil {
		id.Framework = match[1]
	}
	return id
}

// abortMessage tells a run that stopped early from an ordinary failure, which is a run-level error too.
// VSTest exits 1 for both and has no other sign of it, which is why [Env] asks for English.
var abortMessage = regexp.MustCompile(
	`(?i)^(the active test run was aborted|aborting test run|test ?host process|\[xunit\.net [\d:.]+\][^\[]*catastrophic (failure|error))`)

func (r *Report) add(doc *document) error {
	if doc.summary == nil {
		return errors.New("not a whole TRX report: it has no summary")
	}
	for _, one := range doc.rows {
		id, ok := doc.byExecution[one.ExecutionID+one.TestID]
		if !ok {
			id, ok = doc.byTest[one.TestID]
			if !ok {
				return fmt.Errorf("a result belongs to no test: %q", one.TestID)
			}
		}
		switch t := r.test(id); one.Outcome {
		case "Passed":
			t.Passed++
		case "NotExecuted", "Inconclusive", "NotRunnable":
			t.Skipped++
		default:
			t.Failed++
			t.Message = cmp.Or(t.Message, one.Message)
		}
	}
	switch doc.summary.Outcome {
	case "Completed", "Passed":
	case "Failed":
		r.Failed = true
	default:
		r.Failed, r.Aborted = true, text("the run ended as "+doc.summary.Outcome)
	}
	for _, info := range doc.summary.Infos {
		if said := text(info.Text); info.Outcome == "Error" && abortMessage.MatchString(said) {
			r.Aborted = said
		}
	}
	r.Files++
	return nil
}

func (r *Report) test(id ID) *Test {
	if r.Tests[id] == nil {
		r.Tests[id] = new(Test)
	}
	return r.Tests[id]
}

// text bounds a name or message, and makes it fit to store.
func text(s string) string { return proto.Text(fmt.Sprintf("%.1000s", strings.TrimSpace(s))) }
