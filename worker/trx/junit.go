package trx

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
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
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func newDecoder(in io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(in), nil
	}
	return decoder
}

// parseEither reads TRX or JUnit XML, and passes over other XML, such as a report of coverage.
func (r *Report) parseEither(in io.Reader) error {
	for decoder := newDecoder(in); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return errors.New("it holds no XML")
		} else if err != nil {
			return err
		}
		if root, ok := token.(xml.StartElement); ok {
			switch root.Name.Local {
			case "TestRun":
				return r.parseTRX(decoder)
			case "testsuites", "testsuite":
				return r.parseJUnit(decoder)
			}
			return nil
		}
	}
}

// parseJUnit goes by the cases alone, since runners count them in different ways.
func (r *Report) parseJUnit(decoder *xml.Decoder) error {
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			r.Files++
			return nil
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
			var one testCase
			err = decoder.DecodeElement(&one, &start)
			r.addCase(one)
		}
		if err != nil {
			return err
		}
	}
}

func (r *Report) addCase(one testCase) {
	t := r.test(ID{Name: text(strings.TrimPrefix(strings.TrimSpace(one.Class)+"."+strings.TrimSpace(one.Name), "."))})
	switch problems, status := slices.Concat(one.Failures, one.Errors), strings.ToLower(one.Status); {
	case len(problems) > 0:
		t.Failed++
		t.Message = cmp.Or(t.Message, text(problems[0].Message), text(problems[0].Text))
	case strings.HasPrefix(status, "fail") || status == "error":
		t.Failed++
	case len(one.Skipped) > 0 || status == "notrun" || status == "skipped" || status == "disabled":
		t.Skipped++
	default:
		t.Passed++
	}
}
