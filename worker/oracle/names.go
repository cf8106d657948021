package oracle

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"assay/worker/trx"
)

var (
	// unittestName is "test_x (module.Class)". Since Python 3.11 the method stands in the brackets too.
	unittestName = regexp.MustCompile(`^(\w+) \(([\w.]+)\)$`)
	separators   = strings.NewReplacer(".py::", ".", "::", ".", "/", ".", "#", ".", "+", ".", "$", ".")
)

// namesCode reports whether a listed name is plainly a test's. A docstring has spaces outside any brackets,
// and a stray piece of a log, such as "[100%]", does not start as a name does.
func namesCode(name string) bool {
	if first, _, _ := strings.Cut(name, " "); strings.Contains(first, "::") || unittestName.MatchString(name) {
		return true
	}
	depth := 0
	for i, c := range name {
		switch {
		case (i == 0 && !unicode.IsLetter(c) && c != '_') || (depth == 0 && unicode.IsSpace(c)):
			return false
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		}
	}
	return true
}

// spelling splits a test's name, as a runner or an instance writes it, into its dotted path and its arguments.
func spelling(name string) (dotted, arguments string) {
	if m := unittestName.FindStringSubmatch(name); m != nil {
		return strings.TrimSuffix(m[2], "."+m[1]) + "." + m[1], ""
	}
	name = strings.ReplaceAll(name, "::()::", "::")
	if i := strings.IndexAny(name, "(["); i > 0 {
		name, arguments = name[:i], name[i:]
	}
	return separators.Replace(strings.TrimSpace(strings.TrimPrefix(name, "./"))), arguments
}

// reportedTest is a test that a run reported.
type reportedTest struct {
	name, arguments string
	// whole says that it is filed under all of its path, and not under an end of it.
	whole bool
}

// catalog finds reported tests by the names that instances give them.
type catalog struct {
	byEnd map[string][]reportedTest
	// byTitle has each test under its suites and its name, as JavaScript's runners print them.
	byTitle map[string][]string
	// byDocstring has Python's tests under the first line of theirs, which unittest prints in place of the name.
	byDocstring map[string][]string
}

// newCatalog files the reported tests. origins has those that come from JUnit XML. python may be nil.
func newCatalog(reported []string, origins map[string]trx.Origin, python docstrings) catalog {
	c := catalog{map[string][]reportedTest{}, map[string][]string{}, map[string][]string{}}
	for _, name := range reported {
		plain := name
		if o, ok := origins[name]; ok {
			plain = o.Plain()
			for i := range o.Suites {
				for _, rest := range [][]string{{o.Name}, {o.Class, o.Name}} {
					key := title(strings.Join(slices.Concat(o.Suites[i:], rest), " "))
					c.byTitle[key] = append(c.byTitle[key], name)
				}
			}
		}
		dotted, arguments := spelling(plain)
		for end, more := dotted, true; more; _, end, more = strings.Cut(end, ".") {
			c.byEnd[end] = append(c.byEnd[end], reportedTest{name, arguments, end == dotted})
		}
		for _, line := range python.of(dotted) {
			c.byDocstring[line] = append(c.byDocstring[line], name)
		}
	}
	return c
}

var titleSeparators = regexp.MustCompile(`\s+[->›»]\s+|::|[\s./#]+`)

func title(name string) string { return titleSeparators.ReplaceAllString(name, " ") }

// find returns the reported tests that a listed name stands for.
func (c catalog) find(name string) []string {
	found := slices.Concat(c.byPath(name), c.byDocstring[name], c.byTitle[title(name)])
	// Django ends no line after a test whose subtests fail, so the next test's name follows on it.
	if _, next, joined := strings.Cut(name, " ... "); joined && len(found) == 0 {
		return c.find(next)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// byPath takes a name without arguments for all its cases, and one that is only the end of a path, for every test that ends so.
func (c catalog) byPath(name string) (found []string) {
	dotted, arguments := spelling(name)
	candidates := c.byEnd[dotted]
	whole := slices.ContainsFunc(candidates, func(t reportedTest) bool { return t.whole })
	for _, t := range candidates {
		if t.whole == whole && sameCase(arguments, t.arguments) {
			found = append(found, t.name)
		}
	}
	return found
}

// mouseButtons are how SWE-bench lists some of Matplotlib's arguments.
var mouseButtons = strings.NewReplacer("MouseButton.LEFT", "1", "MouseButton.RIGHT", "3")

func sameCase(listed, reported string) bool {
	switch {
	case listed == "" || listed == reported:
		return true
	case reported == "": // TRX names a theory without its rows, all of which must then pass
		return listed[0] == '('
	case strings.HasPrefix(listed, "[/") && strings.HasPrefix(reported, "[/") && strings.HasSuffix(reported, listed[1:]):
		return true // SWE-bench keeps only the last part of a path
	}
	// It also cuts a name at its first space, or makes one space of several.
	reported = strings.Join(strings.Fields(reported), " ")
	return strings.HasPrefix(reported+" ", listed+" ") || strings.HasPrefix(mouseButtons.Replace(reported)+" ", listed+" ")
}
