package trx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// testCase is one execution of a test in JUnit XML.
type testCase struct {
	Class    string    `xml:"classname,attr"`
	Name     string    `xml:"name,attr"`
	Status   string    `xml:"status,attr"`
	Failures []problem `xml:"failure"`
	Errors   []problem `xml:"error"`
	Skipped  []problem `xml:"skipped"`
}

type problem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// parseEither reads TRX or JUnit XML, and passes over other XML, such as a report of coverage.
func (r *Report) parseEither(in io.Reader, names namer) error {
	for decoder := newDecoder(in); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return errors.New("it contains no XML")
		} else if err != nil {
			return err
		}
		if root, ok := token.(xml.StartElement); ok {
			switch root.Name.Local {
			case "TestRun":
				return r.parseTRX(decoder)
			case "testsuites", "testsuite":
				return r.parseJUnit(decoder, root, names)
			}
			return nil
		}
	}
}

// maxDepth bounds the suites around a test.
const maxDepth = 100

// parseJUnit goes by the cases alone, since runners count them in different ways.
func (r *Report) parseJUnit(decoder *xml.Decoder, root xml.Token, names namer) (err error) {
	var suites []string
	for token := root; err == nil; token, err = decoder.Token() {
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "testsuite" {
			suites = suites[:len(suites)-1]
		}
		switch start, _ := token.(xml.StartElement); start.Name.Local {
		case "testsuite":
			suites = append(suites, names.suite(attribute(start, "name")))
			if len(suites) > maxDepth {
				return fmt.Errorf("its suites lie over %d deep", maxDepth)
			}
		case "testcase":
			var one testCase
			if err := decoder.DecodeElement(&one, &start); err != nil {
				return err
			}
			r.addCase(names.origin(suites, one.Class, one.Name), one)
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	r.Files++
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *Report) addCase(origin Origin, one testCase) {
	e := execution{name: origin.String()}
	switch problems, status := slices.Concat(one.Failures, one.Errors), strings.ToLower(one.Status); {
	case len(problems) > 0:
		e.Failed, e.Message = 1, cmp.Or(text(problems[0].Message), text(problems[0].Text))
	case strings.HasPrefix(status, "fail") || status == "error":
		e.Failed = 1
	case len(one.Skipped) > 0 || status == "notrun" || status == "skipped" || status == "disabled":
		e.Skipped, e.expectedFailure = 1, slices.ContainsFunc(one.Skipped, problem.isExpectedFailure)
	default:
		e.Passed = 1
	}
	if r.Origins == nil {
		r.Origins = map[string]Origin{}
	}
	r.Origins[e.name], r.executions = origin, append(r.executions, e)
	r.test(ID{Name: e.name}).add(e.Test)
}

// isExpectedFailure knows the type that pytest gives it, and the message of its older versions.
func (p problem) isExpectedFailure() bool {
	return p.Type == "pytest.xfail" || p.Message == "expected test failure"
}
