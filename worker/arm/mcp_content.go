package arm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/proto"
)

// content is what the result of one MCP call says.
type content struct {
	// texts are all of it. listing is what may be a path a line: a file's name stands for its contents,
	// and of structured content only the names of files count.
	texts, listing []string
	// unread describes the parts that are not text.
	unread []string
}

func (c *content) add(text, listed string) {
	if text != "" {
		c.texts, c.listing = append(c.texts, text), append(c.listing, listed)
	}
}

func (s *Session) contentOf(result *mcp.CallToolResult) content {
	var c content
	structured := result.StructuredContent
	for _, part := range result.Content {
		switch part := part.(type) {
		case *mcp.TextContent:
			if isJSONOf(part.Text, structured) {
				c.add(part.Text, s.listed(structured, part.Text))
				structured = nil
			} else {
				c.add(part.Text, part.Text)
			}
		case *mcp.ResourceLink:
			c.add(part.URI, part.URI)
		case *mcp.EmbeddedResource:
			s.addResource(&c, part.Resource)
		case *mcp.ImageContent:
			c.unread = append(c.unread, "an image")
		case *mcp.AudioContent:
			c.unread = append(c.unread, "a sound")
		default:
			c.unread = append(c.unread, fmt.Sprintf("content of the type %T", part))
		}
	}
	// Most servers repeat their text as structured content. A built-in reader knows its tool's text, and nothing else.
	said := strings.Join(c.texts, "\n")
	adds := slices.ContainsFunc(leaves(structured), func(leaf string) bool { return !strings.Contains(said, leaf) })
	if structured != nil && (said == "" || (adds && s.arm.Format == "")) {
		text := s.structuredText(structured)
		c.add(text, s.listed(structured, text))
	}
	return c
}

func (s *Session) addResource(c *content, r *mcp.ResourceContents) {
	if r == nil {
		c.unread = append(c.unread, "a resource without contents")
		return
	}
	text := r.Text
	isText := utf8.Valid(r.Blob) && !bytes.Contains(r.Blob, []byte{0})
	if isText {
		text += string(r.Blob)
	}
	switch {
	case s.isFileName(r.URI):
		c.add(r.URI+"\n"+text, r.URI)
	case isText:
		c.add(text, text)
	default:
		c.unread = append(c.unread, "the binary resource "+r.URI)
	}
}

// isFileName reports whether a text is a file of the tree, or would be a source file if it were there.
func (s *Session) isFileName(text string) bool {
	p, inTree := s.resolve(text)
	return inTree || (pathLike.MatchString(p) && proto.HasExtension(p, s.tree.extensions))
}

// listed returns the files that structured content names, one a line. If it names none, that is an empty list
// only if it has no list of anything else: otherwise its text is returned, and is read as other text is.
func (s *Session) listed(structured any, text string) string {
	var names []string
	for _, leaf := range leaves(structured) {
		for line := range strings.Lines(leaf) {
			line = strings.TrimSpace(line)
			if line != "" && s.isFileName(line) {
				names = append(names, line)
			}
		}
	}
	if len(names) == 0 && s.mayContainAnswer(structured) {
		return text
	}
	return strings.Join(names, "\n")
}

// mayContainAnswer reports whether a JSON value has a list that is not empty, or a text or key that mentions a file.
func (s *Session) mayContainAnswer(value any) bool {
	switch v := value.(type) {
	case []any:
		return len(v) > 0
	case string:
		return s.namesFile(v)
	case map[string]any:
		for key, inner := range v {
			if s.namesFile(key) || s.mayContainAnswer(inner) {
				return true
			}
		}
	}
	return false
}

// lineBreaks keeps the n of an escaped line break from becoming part of the path after it.
var lineBreaks = strings.NewReplacer(`\\`, `\\`, `\n`, "\n", `\r`, "", `\t`, "\t")

func (s *Session) structuredText(structured any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(structured) // it was decoded from JSON
	if s.arm.Extract != "" {
		return lineBreaks.Replace(text.String())
	}
	return text.String()
}

func isJSONOf(text string, structured any) bool {
	var parsed any
	return structured != nil && json.Unmarshal([]byte(text), &parsed) == nil && reflect.DeepEqual(parsed, structured)
}

// leaves returns the texts and numbers in a JSON value.
func leaves(value any) (found []string) {
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			found = append(found, leaves(v[key])...)
		}
	case []any:
		for _, inner := range v {
			found = append(found, leaves(inner)...)
		}
	case string, float64:
		found = append(found, fmt.Sprint(v))
	}
	return found
}
