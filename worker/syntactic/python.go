package syntactic

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/proto"
)

var (
	pyLiteral    = regexp.MustCompile(`(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`)
	pyDefinition = regexp.MustCompile(`^\s*(?:async\s+)?(def|class)\s+(\w+)`)
	pyImport     = regexp.MustCompile(`^\s*(?:from\s+([\w.]+)\s+)?import\s+(.+)`)
	pyCall       = regexp.MustCompile(`(?:^|[^\w.])([A-Za-z_][\w.]*)\(`)
	pyBuiltins   = strings.Fields("abs all any dict enumerate eval filter float getattr int isinstance len list map max min open print " +
		"range set sorted str sum super tuple type zip")
)

// pyModule is what a Python file defines, imports and calls, by dotted name.
type pyModule struct {
	// classes says of each definition whether it is a class.
	classes  map[string]bool
	imported map[string]string
	calls    []pyCallSite
}

type pyCallSite struct{ scope, callee string }

func parsePython(name, text string) *pyModule {
	m := &pyModule{classes: map[string]bool{}, imported: map[string]string{}}
	type block struct {
		name   string
		indent int
	}
	open := []block{{name, -1}}
	for line := range strings.Lines(pyLiteral.ReplaceAllStringFunc(text, blank)) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		open = slices.DeleteFunc(open, func(b block) bool { return b.indent >= indent })
		scope := open[len(open)-1].name
		if d := pyDefinition.FindStringSubmatch(line); d != nil {
			scope, line = scope+"."+d[2], line[len(d[0]):]
			m.classes[scope], open = d[1] == "class", append(open, block{scope, indent})
		} else if i := pyImport.FindStringSubmatch(line); i != nil {
			for item := range strings.SplitSeq(strings.Trim(i[2], "() \r\n"), ",") {
				if words := strings.Fields(item); len(words) > 0 {
					m.imported[words[len(words)-1]] = strings.TrimLeft(i[1]+"."+words[0], ".")
				}
			}
		}
		for _, c := range pyCall.FindAllStringSubmatch(strings.ReplaceAll(line, "(", "( "), -1) {
			m.calls = append(m.calls, pyCallSite{scope, c[1]})
		}
	}
	return m
}

// addCalls adds the calls whose callee is named outright: defined in scope, imported, built in, or a method of self.
func (e *edges) addCalls(file, text string) {
	name := strings.TrimSuffix(strings.ReplaceAll(strings.TrimSuffix(file, path.Ext(file)), "/", "."), ".__init__")
	m := parsePython(name, text)
	for _, c := range m.calls {
		e.add(c.scope, cmp.Or(m.defined(c), m.foreign(c.callee)), proto.EdgeCalls)
	}
}

func (m *pyModule) defined(c pyCallSite) string {
	method, onSelf := strings.CutPrefix(c.callee, "self.")
	for scope := c.scope; scope != ""; scope = scope[:max(0, strings.LastIndexByte(scope, '.'))] {
		name := scope + "." + method
		if m.classes[name] {
			name += ".__init__"
		}
		if _, ok := m.classes[name]; ok && onSelf == m.classes[scope] {
			return name
		}
	}
	return ""
}

func (m *pyModule) foreign(callee string) string {
	for name := callee; name != ""; name = name[:max(0, strings.LastIndexByte(name, '.'))] {
		if full, ok := m.imported[name]; ok {
			return full + callee[len(name):]
		}
	}
	if slices.Contains(pyBuiltins, callee) {
		return "<builtin>." + callee
	}
	return ""
}
