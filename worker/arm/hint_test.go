package arm

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"assay/internal/git"
)

func TestAMisreadAnswerGetsAHintThatWorks(t *testing.T) {
	const cart = "src/Shop/Cart.cs"
	shop := &tree{files: []git.Entry{{Path: cart}}, byPath: map[string]git.Entry{cart: {Path: cart}}}
	advice := regexp.MustCompile(`extract: '(.*)'$`)
	for _, c := range []struct{ pattern, output, want string }{
		{`^\S+$`, cart + "\nnowhere.cs", ""},
		{`^\S+$`, " \n", ""},
		{`^(\S+\.cs)$`, "1. " + cart + " (class Cart)", "matches nothing"},
		{`^(\S+\.cs)$`, "No results.", "names no such file"},
		{`^(\S+\.cs)$`, "found /app/" + cart, "prefix /app/"},
		{`^\S+$`, "/app/" + cart, "prefix /app/"},
		{`^\S+$`, cart + ":12", "names 1 file of the repository, such as " + cart},
		{`^\S+$`, "Shop/Cart.cs", "may stand for " + cart},
	} {
		paths, _ := extract(c.pattern, c.output)
		hint := shop.hint(c.pattern, paths, c.output)
		if !strings.Contains(hint, c.want) || (hint == "") != (c.want == "") {
			t.Errorf("%q: got %q, want %q", c.output, hint, c.want)
		}
		if advised := advice.FindStringSubmatch(hint); advised != nil {
			if paths, _ := extract(advised[1], c.output); !slices.Equal(paths, []string{cart}) {
				t.Errorf("%q: the advised %s finds %q", c.output, advised[1], paths)
			}
		}
	}
}
