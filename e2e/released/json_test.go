package released

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"assay/internal/testenv"
)

// outputs are JSON documents, by the command or the query that gave them.
type outputs map[string]any

// value is a number, a text or another leaf of a document.
type value struct {
	path, text string
	isText     bool
}

// naming are the fields that tell the objects of a list apart.
var naming = []string{"run", "name", "suite", "arm", "baseline", "repo", "task", "id", "label", "type", "reason", "metric"}

// flatten lists a document's values. An element of a list is found by its names, so that others may be added around it.
func flatten(path string, node any) (values []value) {
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			values = append(values, flatten(path+"."+key, child)...)
		}
	case []any:
		seen := map[string]int{}
		for i, child := range node {
			name := nameOf(child)
			seen[name]++
			row, isObject := child.(map[string]any)
			switch {
			case strings.HasPrefix(path, "view ") && row["metric"] != nil: // an import computes these rows anew
				name = fmt.Sprintf("%v,%v,%v,%v,%v,%v", row["run"], row["suite"], row["job"], row["baseline"], row["arm"], row["metric"])
			case strings.HasSuffix(path, ": "): // the rows of a listing
				name = fmt.Sprint(i)
			case isObject && (strings.HasSuffix(path, ".suites") || strings.HasSuffix(path, ".arms")): // scripts take these by position
				name = fmt.Sprint(i, ":", name)
			case isObject && seen[name] > 1:
				name = fmt.Sprint(name, "#", seen[name])
			}
			values = append(values, flatten(path+"["+name+"]", child)...)
		}
	case float64: // processors differ in the last digits
		return []value{{path: path, text: strconv.FormatFloat(node, 'g', 9, 64)}}
	case string:
		return []value{{path: path, text: node, isText: true}}
	default:
		return []value{{path: path, text: fmt.Sprint(node)}}
	}
	return values
}

// nameOf takes the first two names only, so that a field which is added later seldom renames an element.
func nameOf(element any) string {
	object, _ := element.(map[string]any)
	var names []string
	for _, field := range naming {
		if name, ok := object[field].(string); ok && len(names) < 2 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// lines gives the values of all documents, after the corrections, and counts the uses of each correction.
func (o outputs) lines(corrections []correction, uses []int) (lines []string) {
	var values []value
	for name, document := range o {
		values = append(values, flatten(name+": ", document)...)
	}
	for n, c := range corrections {
		path := regexp.MustCompile(c.path)
		applies := func(v value) bool {
			return (c.was == "" || v.text == c.was || v.isText && strings.Contains(v.text, c.was)) && path.MatchString(v.path)
		}
		var kept []value
		for _, v := range values {
			if applies(v) {
				uses[n]++
				if c.now == "" {
					continue
				}
				v.text = strings.ReplaceAll(v.text, c.was, c.now)
			}
			kept = append(kept, v)
		}
		values = kept
	}
	for _, v := range values {
		if v.isText {
			v.text = strconv.Quote(v.text)
		}
		lines = append(lines, v.path+" = "+v.text)
	}
	return lines
}

func loadOutputs(t *testing.T, name string) (o outputs) {
	testenv.Check(t, json.Unmarshal(load(t, name), &o))
	return o
}

// wantOutputs fails for each field or value of the release's outputs that today's lack.
func wantOutputs(t *testing.T, name string, today outputs) {
	t.Helper()
	if *record {
		data, err := json.MarshalIndent(today, "", " ")
		testenv.Check(t, err)
		save(t, name, data)
	}
	wantAll(t, loadOutputs(t, name).lines(corrections, make([]int, len(corrections))), today.lines(nil, nil))
}

func TestEachCorrectionHasAReasonAndAUse(t *testing.T) {
	if *record {
		t.Skip("the fixtures are being written")
	}
	uses := make([]int, len(corrections))
	for _, name := range []string{databaseOutputs, archiveOutputs} {
		if len(loadOutputs(t, name).lines(corrections, uses)) == 0 {
			t.Errorf("nothing is left of %s", name)
		}
	}
	for i, c := range corrections {
		if c.reason == "" || (c.was == "" && c.now != "") || uses[i] == 0 {
			t.Errorf("this row of changes_test.go needs a reason, and a released value to correct: %+v", c)
		}
	}
}
