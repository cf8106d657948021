package trx

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// newDecoder reads XML as test runners write it: they copy whatever a test printed into its message. Text is repaired,
// but elements must still nest and end, so that a report which was cut off is never taken for a whole one.
func newDecoder(in io.Reader) *xml.Decoder {
	raw := bufio.NewReader(in)
	start, _ := raw.Peek(200) // reading gives the error again
	decoded := transform.NewReader(raw, utf.BOMOverride(declared(start).NewDecoder()))
	return xml.NewDecoder(&sanitizer{in: bufio.NewReader(decoded)})
}

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

// declared returns the encoding of a file that has no byte order mark.
func declared(start []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(start, []byte("<\x00")):
		return utf.UTF16(utf.LittleEndian, utf.IgnoreBOM)
	case bytes.HasPrefix(start, []byte("\x00<")):
		return utf.UTF16(utf.BigEndian, utf.IgnoreBOM)
	}
	// A declaration of UTF-16 that can be read as ASCII is untrue. .NET's StringWriter writes it.
	if m := declaration.FindSubmatch(start); m != nil && !strings.HasPrefix(strings.ToLower(string(m[1])), "utf") {
		if named, err := htmlindex.Get(string(m[1])); err == nil {
			return named
		}
	}
	return utf.UTF8
}

// sanitizer replaces the characters that XML forbids and escapes those that a runner did not.
// It drops comments and declarations, which say nothing of a test.
type sanitizer struct {
	in  *bufio.Reader
	out bytes.Buffer
	// inTag and quote say where in the markup it is.
	inTag bool
	quote rune
	// until ends the comment, declaration or CDATA section that it is in.
	until string
}

const cdataEnd = "]]>"

func (m *sanitizer) Read(p []byte) (int, error) {
	for m.out.Len() < len(p) {
		c, _, err := m.in.ReadRune()
		if err != nil && m.out.Len() == 0 {
			return 0, err
		} else if err != nil {
			break
		}
		m.take(c)
	}
	return m.out.Read(p)
}

func (m *sanitizer) take(c rune) {
	if !allowed(c) {
		c = utf8.RuneError
	}
	switch {
	case m.until != "":
		m.takeInSection(c)
	case c == '&':
		m.takeReference()
	case c == '<' && !m.inTag:
		m.takeOpening()
	case c == '<':
		m.out.WriteString("&lt;")
	case c == '>' && (!m.inTag || m.quote != 0):
		m.out.WriteString("&gt;")
	default:
		switch {
		case c == '>':
			m.inTag = false
		case c == m.quote:
			m.quote = 0
		case m.inTag && m.quote == 0 && (c == '"' || c == '\''):
			m.quote = c
		}
		m.out.WriteRune(c)
	}
}

func allowed(c rune) bool {
	return c == '\t' || c == '\n' || c == '\r' || (c >= ' ' && utf8.ValidRune(c) && c != 0xFFFE && c != 0xFFFF)
}

// skip passes over a text if that comes next.
func (m *sanitizer) skip(text string) bool {
	next, _ := m.in.Peek(len(text))
	if string(next) != text {
		return false
	}
	_, _ = m.in.Discard(len(text))
	return true
}

func (m *sanitizer) takeInSection(c rune) {
	kept := m.until == cdataEnd
	if kept {
		m.out.WriteRune(c)
	}
	ends := c == rune(m.until[0]) && m.skip(m.until[1:])
	if ends && kept {
		m.out.WriteString(cdataEnd[1:])
	}
	if ends {
		m.until = ""
	}
}

func (m *sanitizer) takeOpening() {
	next, _ := m.in.Peek(utf8.UTFMax)
	switch c, _ := utf8.DecodeRune(next); {
	case m.skip("![CDATA["):
		m.until = cdataEnd
		m.out.WriteString("<![CDATA[")
	case m.skip("!--"):
		m.until = "-->"
	case m.skip("?"):
		m.until = "?>"
	case c == '/' || c == '!' || c == '_' || unicode.IsLetter(c):
		m.inTag = true
		m.out.WriteByte('<')
	default:
		m.out.WriteString("&lt;")
	}
}

var reference = regexp.MustCompile(`^(?:lt|gt|amp|quot|apos|#(\d+)|#x([[:xdigit:]]+));`)

func (m *sanitizer) takeReference() {
	next, _ := m.in.Peek(16)
	found := reference.FindSubmatch(next)
	if found == nil {
		m.out.WriteString("&amp;")
		return
	}
	digits, base := found[1], 10
	if digits == nil {
		digits, base = found[2], 16
	}
	if c, err := strconv.ParseInt(string(digits), base, 32); digits != nil && (err != nil || !allowed(rune(c))) {
		m.out.WriteRune(utf8.RuneError)
	} else {
		m.out.WriteString("&" + string(found[0]))
	}
	_, _ = m.in.Discard(len(found[0]))
}
