package swebench

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"assay/internal/fault"
	"assay/internal/testenv"
)

const (
	object = `{"repo": "o/n", "instance_id": "o__n-1", "base_commit": "abcdef12", ` +
		`"patch": "a\n+b\r\n", "test_patch": "t \"q\"\n", "problem_statement": "Fix\nit",` +
		` "version": 1.5, "FAIL_TO_PASS": ["N.C.A", "N.C.B(1, 2)"], "PASS_TO_PASS": []}`
	header = "repo,instance_id,base_commit,patch,test_patch,problem_statement,FAIL_TO_PASS,PASS_TO_PASS\n"
	line   = "o/n,o__n-1,abcdef12,\"a\n+b\r\n\",\"t \"\"q\"\"\n\",\"Fix\nit\",\"['N.C.A', 'N.C.B(1, 2)']\",[]\n"
)

func TestEveryFormGivesTheSameInstance(t *testing.T) {
	want := Instance{
		ID: "o__n-1", Repo: "o/n", Base: "abcdef12", Statement: "Fix\nit", Patch: "a\n+b\r\n", TestPatch: "t \"q\"\n",
		FailToPass: []string{"N.C.A", "N.C.B(1, 2)"},
	}
	for name, c := range map[string]struct {
		text string
		line int
	}{
		"lines":           {"\r\n" + object + "\r\n\r\n", 2},
		"list":            {"[\n\n" + object + "\n]", 3},
		"by id":           {`{"o__n-1":` + "\n" + object + "}", 2},
		"wrapped":         {`{"name": "set", "instances": [` + "\n" + object + "]}", 2},
		"encoded list":    {strings.Replace(object, `["N.C.A", "N.C.B(1, 2)"]`, `"[\"N.C.A\", \"N.C.B(1, 2)\"]"`, 1), 1},
		"no repo":         {strings.Replace(object, `"repo": "o/n", `, "", 1), 1},
		"csv":             {header + line, 2},
		"csv with extras": {"Our tasks\n\n," + strings.ToUpper(header) + "0," + line + ",,,,,,,,\n", 4},
		"semicolons":      {strings.ReplaceAll(header, ",", ";") + strings.NewReplacer(", ", ", ", ",", ";").Replace(line), 2},
	} {
		got, err := Instances("f", []byte(c.text))
		if err != nil || len(got) != 1 || !Knows([]byte(c.text)) {
			t.Errorf("%s: %v, %v", name, got, err)
			continue
		}
		want.Place, want.PassToPass = (Place{"f", c.line}), got[0].PassToPass
		if !reflect.DeepEqual(*got[0], want) || len(want.PassToPass) > 0 {
			t.Errorf("%s: %#v", name, *got[0])
		}
	}
}

func TestWhatIsATable(t *testing.T) {
	if Knows([]byte("# For rows of repo, instance_id, patch\nrepos: []\n")) {
		t.Error("a manifest's comment is taken for a header")
	}
	if got, err := Instances("f", []byte(strings.ReplaceAll(header+line+line, "\n", "\r"))); err != nil || len(got) != 2 {
		t.Errorf("with CR alone: %v, %v", got, err)
	}
}

func TestLists(t *testing.T) {
	for text, want := range map[string][]string{
		`['a', "it's", 'b\'\\\xe9[\d]',]`: {"a", `b'\é[\d]`, "it's"},
		"['a' 'b'\n 'c']":                 {"a", "b", "c"},
		"b[1, 2], a, a":                   {"a", "b[1, 2]"},
		"a, b\r\nc\n":                     {"a, b", "c"},
		"":                                nil,
	} {
		if got, err := testList(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: %q, %v", text, got, err)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for want, text := range map[string]string{
		"f:2: not valid JSON":                    object + "\n" + object[:90],
		"f:3: not valid JSON":                    "[" + object + ",\n" + object + "\n" + object + "]",
		"f:2: expected an object":                "[" + object + ",\n7]",
		"f:1: an instance needs PASS_TO_PASS":    strings.Replace(object, "PASS_TO_PASS", "other", 1),
		"f:1: the base_commit of o__n-1":         strings.Replace(object, "abcdef12", "--main", 1),
		"f:1: these are predictions":             `{"instance_id": "a", "model_patch": ""}`,
		"f:2: the FAIL_TO_PASS of o__n-1 is not": header + strings.Replace(line, "']", "", 1),
		"f:2: this row has 2 values":             header + "o/n,o__n-1\n",
		"f:7: not valid CSV":                     header + line + line[:25],
		"f:1: the file has no rows":              header,
	} {
		if _, err := Instances("f", []byte(text)); !fault.IsInput(err) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPredictions(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"lines": `{"instance_id": "a", "model_patch": null}{"instance_id": "a", "model_patch": "p"}` + "\n" +
			`{"instance_id": "b", "model_patch": null}`,
		"by-id": `{"c": {"model_patch": "q"}}`, "instances": object,
	})
	lines := filepath.Join(dir, "lines")
	if got, err := Predictions(lines, filepath.Join(dir, "by-id")); err != nil ||
		!maps.Equal(got, map[string]string{"a": "p", "b": "", "c": "q"}) {
		t.Errorf("got %v, %v", got, err)
	}
	for want, other := range map[string]string{"a has a prediction at": "lines", "a prediction needs model_patch": "instances"} {
		if _, err := Predictions(lines, filepath.Join(dir, other)); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
