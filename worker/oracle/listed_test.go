package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/corpus/swebench"
	"assay/internal/testenv"
	"assay/proto"
	"assay/worker/dotnet"
	"assay/worker/trx"
)

func TestListedNamesFindTheirTests(t *testing.T) {
	reported := []string{"tests.test_a.TestC.test_x[1]", "tests.test_a.TestC.test_x[a b]", "tests.test_a.test_y", "more.tests.test_a.test_y",
		"example.com/m.TestGo", "example.com/m.TestGo/sub", "N.Outer+Inner.Theory", "app.tests.Case.test_z", "com.x.CTest.adds()",
		"tests.test_b.test_path[/tmp/run/a.py]", "tests.test_b.test_click[MouseButton.LEFT-a  b]"}
	for listed, want := range map[string][]int{
		"tests/test_a.py::TestC::test_x[1]": {0}, "tests/test_a.py::TestC::test_x[a": {1}, "tests/test_a.py::TestC::test_x": {0, 1},
		"tests/test_a.py::TestC::test_x[2]": nil, "tests/test_a.py::test_y": {2}, "tests/test_a.py::test_y[1]": nil, "test_y": {2, 3}, "y": nil,
		"TestGo": {4}, "TestGo/sub": {5}, "N.Outer.Inner.Theory(x: 1.5)": {6}, "Other.Inner.Theory": nil,
		"test_z (app.tests.Case)": {7}, "test_z (app.tests.Case.test_z)": {7}, "com.x.CTest#adds": {8},
		"tests/test_b.py::test_path[/a.py]": {9}, "tests/test_b.py::test_click[1-a": {10}, "tests/test_a.py::TestC::()::test_x[1]": {0},
		"tests/test_b.py::test_click[MouseButton.LEFT-a b]": {10}, "test_w (app.tests.Case) ... test_z (app.tests.Case)": {7}, "[100%]": nil,
	} {
		var got []int
		for _, name := range newCatalog(reported, nil, nil).find(listed) {
			got = append(got, slices.Index(reported, name))
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s stands for %v, want %v", listed, got, want)
		}
	}
}

// ranThrice is a side whose command wrote this JUnit XML each time. RUN stands for the number of the run.
func ranThrice(t *testing.T, cases string) *side {
	s := &side{Build: new(dotnet.Build)}
	for _, run := range []string{"one", "two", "three"} {
		s.add(junitRun(t, strings.ReplaceAll(cases, "RUN", run)))
	}
	return s
}

var shortCase = regexp.MustCompile(`(\S+)=(pass|fail|skip|xfail)`)

// junitRun takes "name=pass" for a case.
func junitRun(t *testing.T, cases string) trx.Run {
	inner := map[string]string{"fail": "<failure/>", "skip": "<skipped/>", "xfail": `<skipped type="pytest.xfail"/>`}
	dir, text := t.TempDir(), shortCase.ReplaceAllStringFunc(cases, func(one string) string {
		name, status, _ := strings.Cut(one, "=")
		return fmt.Sprintf(`<testcase classname="m" name="%s">%s</testcase>`, name, inner[status])
	})
	testenv.Write(t, dir, map[string]string{"r.xml": "<testsuites>" + text + "</testsuites>"})
	report, err := trx.Written{Trusted: dir, Patterns: []string{"r.xml"}}.Read()
	testenv.Check(t, err)
	return trx.Run{Platform: trx.Command, Report: report}
}

func TestWhatAnInstanceRequiresOfAnEdit(t *testing.T) {
	const base = "fix=fail"
	for name, c := range map[string]struct {
		gold, red, green string
		// rejected says that the instance is not valid. Otherwise each of the edits passes or not.
		rejected bool
		edits    map[string]bool
		leftOut  string
	}{
		"a progress mark":          {gold: "fix=pass", green: "[100%]", leftOut: "[100%]", edits: map[string]bool{"fix=pass": true, base: false}},
		"an unknown docstring":     {gold: "fix=pass", green: "f() works (#1)", leftOut: "f() works (#1)"},
		"that as fail-to-pass":     {gold: "fix=pass", red: "f() works (#1)", rejected: true},
		"an absent test":           {gold: "fix=pass", green: "m.gone(a: 1)", rejected: true},
		"a failing test":           {gold: "fix=pass a=fail", green: "a", rejected: true},
		"a skipped fail-to-pass":   {gold: "fix=pass a=skip", red: "a", rejected: true},
		"the bug's case is broken": {gold: "fix=pass a[1]=pass a[2]=fail", red: "a", rejected: true},
		"another case is broken":   {gold: "fix=pass a[1]=pass a[2]=fail", green: "a", leftOut: "m.a[2]"},
		"a passing test": {gold: "fix=pass a=pass unlisted=pass", green: "a",
			edits: map[string]bool{"fix=pass a=pass unlisted=fail": true, "fix=pass a=skip": false, "fix=pass a=xfail": false}},
		"a skipped test": {gold: "fix=pass a=skip", green: "a",
			edits: map[string]bool{"fix=pass a=skip": true, "fix=pass a=pass": true, "fix=pass a=fail": false, "fix=pass": false}},
		"an expected failure": {gold: "fix=pass a=xfail", red: "a", edits: map[string]bool{"fix=pass a=xfail": true, "fix=pass a=skip": false}},
		"a title with its suite": {gold: `fix=pass <testsuite name="x y"> a=pass </testsuite><testsuite name="z"> a=fail </testsuite>`,
			green: "x y > a", edits: map[string]bool{
				`fix=pass <testsuite name="x y"> a=pass </testsuite>`: true, `fix=pass <testsuite name="z"> a=pass </testsuite>`: false}},
	} {
		instance := &proto.Instance{FailToPass: []string{"fix", cmp.Or(c.red, "fix")}, PassToPass: []string{cmp.Or(c.green, "fix")}}
		gold := []*side{ranThrice(t, c.gold)}
		gold[0].keepListed(instance, nil)
		found, _ := compare([]pair{{ranThrice(t, base+" a[1]=pass"), gold[0]}})
		if why := cmp.Or(unmet(instance, gold, nil), unproven(instance, gold, found)); (why != nil) != c.rejected {
			t.Errorf("%s: rejected as %v", name, why)
		}
		if c.rejected {
			continue
		}
		got := ""
		for _, o := range leftOut(instance, gold) {
			got += o.Name
		}
		if got != c.leftOut {
			t.Errorf("%s: %q is left out", name, got)
		}
		wantVerdicts(t, name, found, c.edits)
	}
}

func wantVerdicts(t *testing.T, name string, found *proto.Verification, edits map[string]bool) {
	t.Helper()
	for edit, want := range edits {
		if grade := junitRun(t, edit).Grade(found.Projects[0]); grade.Passed != want {
			t.Errorf("%s: %s gets %v, against %v", name, edit, grade, found)
		}
	}
}

func TestDocstringsFindTheirTests(t *testing.T) {
	python := docstrings{}
	python.add("tests/shop/base.py", `
class Shared:
    def test_total(self):
        """
        The total is "right".
        It is also rounded.
        """
        class Local:
            def test_plain(self):
                """Not a test."""

    def test_plain(self):
        pass
`)
	python.add("tests/shop/tests.py", strings.ReplaceAll(`
class Cart(
    base.Shared, TestCase
):
    source = '''
class InAString:
'''  # it's no class
    @override(A=1)
    async def test_wide(
        self, a=(1, 2),
    ) -> None:  # remark
        # another
        'add() doesn\'t fail (#12)'

class Own(Shared):
    def test_total(self): pass

def test_free():
    r"""Matches \n."""
`, "\n", "\r\n"))
	reported := []string{"shop.tests.Cart.test_total", "shop.tests.Cart.test_plain", "shop.tests.Cart.test_wide", "shop.tests.Own.test_total",
		"tests.shop.tests.test_free[1]"}
	for listed, want := range map[string][]string{
		`The total is "right".`: reported[:1], "add() doesn't fail (#12)": reported[2:3], `Matches \n.`: reported[4:],
		"It is also rounded.": nil, "Not a test.": nil,
	} {
		if got := newCatalog(reported, nil, python).find(listed); !slices.Equal(got, want) {
			t.Errorf("%q stands for %q, want %q", listed, got, want)
		}
	}
}

// Each name is given the report that its runner would write, but for those that are no test's name.
func TestPublishedNamesAreResolvedOrStray(t *testing.T) {
	text, err := os.ReadFile(testenv.Shared(t, "swebench", "verified-100.jsonl"))
	testenv.Check(t, err)
	instances, err := swebench.Instances("verified", text)
	testenv.Check(t, err)
	withStrays := map[string]int{}
	for _, in := range instances {
		reportedAs := map[string]string{}
		listed := slices.Concat(in.FailToPass, in.PassToPass)
		for _, name := range listed {
			if file, rest, ok := strings.Cut(name, ".py::"); ok {
				path, arguments, hasArguments := strings.Cut(rest, "[")
				reportedAs[name] = strings.ReplaceAll(file, "/", ".") + "." + strings.ReplaceAll(path, "::", ".")
				if hasArguments && !strings.HasSuffix(arguments, "]") {
					arguments += " and more]"
				}
				if hasArguments {
					reportedAs[name] += "[" + arguments
				}
			} else if method, class, ok := strings.Cut(name, " ("); ok && strings.HasPrefix(name, "test") {
				reportedAs[name] = strings.TrimSuffix(strings.TrimSuffix(class, ")"), "."+method) + "." + method
			} else if in.Repo == "sympy/sympy" {
				reportedAs[name] = "sympy.tests.test_a." + name
			}
		}
		tests := newCatalog(slices.Collect(maps.Values(reportedAs)), nil, nil)
		for _, name := range listed {
			if want, ok := reportedAs[name]; ok != namesCode(name) || (ok && !slices.Contains(tests.find(name), want)) {
				t.Errorf("%s: %q stands for %q, want %q", in.ID, name, tests.find(name), want)
			}
		}
		if len(reportedAs) < len(listed) {
			withStrays[in.Repo]++
		}
	}
	if want := map[string]int{"django/django": 28, "pytest-dev/pytest": 1}; !maps.Equal(withStrays, want) {
		t.Errorf("instances with other names: %v, want %v", withStrays, want)
	}
}

func TestOnlyAnInstancesOwnTestFilesAreGold(t *testing.T) {
	instance := &proto.Instance{TestFiles: []string{"tests/test_new.py"}}
	c := &change{task: &proto.Task{Repo: &proto.Repo{Recipe: &proto.Recipe{Test: &proto.TestCommand{Argv: []string{"pytest"}}}},
		Change: &proto.Change{Instance: instance}}}
	for file, want := range map[string]bool{"tests/test_new.py": true, "conftest.py": true,
		"web/test/client.py": false, "web/test_utils.py": false} {
		if c.isGold(file) != want {
			t.Errorf("%s is gold: %v", file, !want)
		}
	}
	for name, file := range map[string]string{
		"tests/test_a.py::test_x": "tests/test_a.py", "test_x (shop.tests.Case)": "tests/shop/tests.py",
		"x.CartTest#adds": "src/test/x/CartTest.java",
	} {
		if !namesFile(name, file) || namesFile(name, "web/test/shop.py") {
			t.Errorf("%s does not name just %s", name, file)
		}
	}
}
