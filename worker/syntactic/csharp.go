package syntactic

import (
	"regexp"
	"slices"
	"strings"
)

// csFile is as much of a C# file as patterns can tell.
type csFile struct {
	// code is its text without comments; shape is that without the insides of strings too, at the same offsets.
	code, shape string
	// scopes are its namespace and those that it uses.
	scopes []string
	types  []*csType
}

type csType struct {
	// name is the simple name, full has the namespace and outer types, and generics is as "<T>".
	name, full, generics string
	isClass              bool
	attributes, bases    string
	// parameters are those of all its constructors.
	parameters []string
	// start and end are the offsets of its body.
	start, end int
}

func (t *csType) id() string { return "type:" + t.full + t.generics }

var (
	csLiteral     = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|""".*?"""|@\$?"(?:[^"]|"")*"|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\[^'\n]*|\\')'`)
	csScope       = regexp.MustCompile(`(?m)^\s*(namespace|using)\s+([\pL\w.]+)\s*(?:[;{]|$)`)
	csDeclaration = regexp.MustCompile(
		`((?:\[[^\]]*\]\s*)*)(?:\w+\s+)*?\b(class|interface|struct|record(?:\s+class|\s+struct)?)\s+(\p{Lu}[\pL\w]*)\s*(<[^<>]*>)?\s*`)
	csAttribute = regexp.MustCompile(`\[[^\]]+\]`)
)

func parseCSharp(text string) *csFile {
	f := &csFile{scopes: []string{""}}
	f.code = csLiteral.ReplaceAllStringFunc(text, func(s string) string {
		if s[0] == '/' {
			return blank(s)
		}
		return s
	})
	f.shape = csLiteral.ReplaceAllStringFunc(text, blank)
	for _, m := range csScope.FindAllStringSubmatch(f.shape, -1) {
		if m[1] == "using" {
			f.scopes = append(f.scopes, m[2]+".")
		} else {
			f.scopes[0] = m[2] + "."
		}
	}
	for _, m := range csDeclaration.FindAllStringSubmatchIndex(f.shape, -1) {
		f.declare(m)
	}
	return f
}

func (f *csFile) declare(m []int) {
	t := &csType{name: f.shape[m[6]:m[7]], isClass: f.shape[m[4]:m[5]] == "class", attributes: f.code[m[2]:m[3]]}
	t.full = f.scopes[0] + t.name
	if m[8] >= 0 {
		t.generics = strings.NewReplacer("in ", "", "out ", "").Replace(f.shape[m[8]:m[9]])
	}
	if outer := f.typeAt(m[6]); outer != nil {
		t.full = outer.full + "." + t.name
	}
	at := m[1]
	if strings.HasPrefix(f.shape[at:], "(") {
		t.parameters, at = f.parametersAt(at), closing(f.shape, at)
	}
	if length := strings.IndexAny(f.shape[at:], "{;"); length >= 0 {
		t.bases, t.start, t.end = f.shape[at:at+length], at+length, at+length
		if f.shape[t.start] == '{' {
			t.end = closing(f.shape, t.start)
		}
	}
	for _, c := range regexp.MustCompile(`public\s+`+t.name+`\s*\(`).FindAllStringIndex(f.shape[t.start:t.end], -1) {
		t.parameters = append(t.parameters, f.parametersAt(t.start+c[1]-1)...)
	}
	f.types = append(f.types, t)
}

// typeAt returns the innermost type around an offset, or nil.
func (f *csFile) typeAt(offset int) *csType {
	for _, t := range slices.Backward(f.types) {
		if t.start < offset && offset < t.end {
			return t
		}
	}
	return nil
}

// inside returns the shape between a bracket and the one that closes it.
func (f *csFile) inside(open int) string {
	return f.shape[open+1 : max(open+1, closing(f.shape, open)-1)]
}

// parametersAt returns the types in a list of parameters.
func (f *csFile) parametersAt(open int) (types []string) {
	for _, parameter := range split(csAttribute.ReplaceAllString(f.inside(open), "")) {
		declared, _, _ := strings.Cut(parameter, "=")
		if words := strings.Fields(declared); len(words) > 1 {
			types = append(types, strings.TrimSuffix(strings.Join(words[:len(words)-1], " "), "?"))
		}
	}
	return types
}

// closing returns the offset after the bracket that closes the one at open.
func closing(shape string, open int) int {
	closer, depth := map[byte]byte{'(': ')', '{': '}'}[shape[open]], 0
	for i := open; i < len(shape); i++ {
		switch shape[i] {
		case shape[open]:
			depth++
		case closer:
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(shape)
}

// split cuts a list at the commas outside brackets.
func split(list string) (items []string) {
	depth, start := 0, 0
	for i, r := range list + "," {
		switch {
		case r == '<' || r == '(':
			depth++
		case r == '>' || r == ')':
			depth--
		case r == ',' && depth == 0:
			items, start = append(items, strings.TrimSpace(list[start:i])), i+1
		}
	}
	return items
}
