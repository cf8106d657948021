package oracle

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// docstrings knows the first line of the docstring of each test in Python's sources. It goes by their indentation, and runs nothing.
// It has the classes by their own name. The functions of a module are a class with the module's name.
type docstrings map[string][]*pythonClass

type pythonClass struct {
	module string
	bases  []string
	// methods has an empty line for a test without a docstring.
	methods map[string]string
}

// readDocstrings returns nil unless the instance lists a name that could be one.
func (c *change) readDocstrings(ctx context.Context) (docstrings, error) {
	if !slices.ContainsFunc(c.instance().Listed(), func(name string) bool { return !namesCode(name) }) {
		return nil, nil
	}
	d := docstrings{}
	return d, c.sdk.Read(ctx, c.head, func(file string) bool { return strings.HasSuffix(file, ".py") }, d.add)
}

var (
	classHeader = regexp.MustCompile(`^class\s+(\w+)\s*(?:\(([^)]*)\))?`)
	// testHeader reaches into the docstring, if there is one.
	testHeader = regexp.MustCompile(`^(?:async\s+)?def\s+(test\w*)\s*\((?s:.*?)\)\s*(?:->[^:\n]*)?:\s*(?:#.*\s*)*(?:([rRuU]?)("""|'''|"|'))?`)
	escapes    = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, "\\\n", "", `\n`, "\n", `\t`, "\t")
)

func (d docstrings) add(file, text string) {
	type scope struct {
		depth int
		class *pythonClass
	}
	module := strings.TrimSuffix(strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", "."), ".__init__")
	scopes := []scope{{-1, d.newClass(module[strings.LastIndexByte(module, '.')+1:], module, "")}}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for rest := text; rest != ""; rest = nextLine(rest) {
		code := strings.TrimLeft(rest, " \t")
		if !strings.HasPrefix(code, "class ") && !strings.HasPrefix(code, "def ") && !strings.HasPrefix(code, "async def ") {
			continue
		}
		depth := len(rest) - len(code)
		for scopes[len(scopes)-1].depth >= depth {
			scopes = scopes[:len(scopes)-1]
		}
		owner, inner := scopes[len(scopes)-1].class, (*pythonClass)(nil)
		if m := classHeader.FindStringSubmatch(code); m != nil {
			inner = d.newClass(m[1], module, m[2])
		} else if m := testHeader.FindStringSubmatch(code); m != nil && owner != nil {
			owner.methods[m[1]] = firstLine(code[len(m[0]):], m[3], strings.EqualFold(m[2], "r"))
		}
		scopes = append(scopes, scope{depth, inner})
	}
}

func (d docstrings) newClass(name, module, bases string) *pythonClass {
	class := &pythonClass{module: module, methods: map[string]string{}}
	for base := range strings.SplitSeq(bases, ",") {
		class.bases = append(class.bases, strings.TrimSpace(base[strings.LastIndexByte(base, '.')+1:]))
	}
	d[name] = append(d[name], class)
	return class
}

// nextLine returns a text from its next line that does not start within a string.
func nextLine(text string) string {
	for {
		at := strings.IndexAny(text, "\n#\"'")
		if at < 0 {
			return ""
		} else if text[at] == '\n' || text[at] == '#' {
			_, next, _ := strings.Cut(text[at:], "\n")
			return next
		}
		quote := text[at : at+1]
		if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[at:], triple) {
			quote = triple
		}
		text = text[at+len(quote):]
		text = strings.TrimPrefix(text[len(quoted(text, quote)):], quote)
	}
}

// quoted returns the rest of a string literal, from after its opening quote.
func quoted(text, quote string) string {
	end := 0
	for end < len(text) && !strings.HasPrefix(text[end:], quote) && (len(quote) > 1 || text[end] != '\n') {
		if text[end] == '\\' {
			end++
		}
		end++
	}
	return text[:min(end, len(text))]
}

// firstLine returns that of the string which starts a text, after its opening quote. Without a quote there is none.
func firstLine(text, quote string, raw bool) string {
	text = quoted(text, quote)
	if !raw {
		text = escapes.Replace(text)
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(line)
}

// of returns the first line of the docstring of module.Class.method, which may be inherited.
// It returns several where classes of one name cannot be told apart.
func (d docstrings) of(dotted string) []string {
	parts := strings.Split(dotted, ".")
	if len(parts) < 2 {
		return nil
	}
	n := len(parts)
	lines := d.lookUp(parts[n-2], strings.Join(parts[:n-2], "."), parts[n-1], map[*pythonClass]bool{})
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// lookUp prefers a class of the module given, and takes the first base that has the method.
func (d docstrings) lookUp(name, module, method string, seen map[*pythonClass]bool) (lines []string) {
	classes := slices.DeleteFunc(slices.Clone(d[name]), func(c *pythonClass) bool { return seen[c] })
	elsewhere := func(c *pythonClass) bool { return !strings.HasSuffix("."+c.module, "."+module) }
	if near := slices.DeleteFunc(slices.Clone(classes), elsewhere); len(near) > 0 {
		classes = near
	}
	for _, class := range classes {
		seen[class] = true
		if line, own := class.methods[method]; own {
			lines = append(lines, line)
			continue
		}
		for _, base := range class.bases {
			if inherited := d.lookUp(base, class.module, method, seen); len(inherited) > 0 {
				lines = append(lines, inherited...)
				break
			}
		}
	}
	return lines
}
