// Package page draws scorecards as HTML with inline SVG. What it makes has no script, no style
// attribute and no reference to anything outside, so it works under a strict content security policy.
package page

import (
	"crypto/sha256"
	_ "embed" // the templates and the stylesheet
	"encoding/base64"
	"html/template"
	"io"
	"strings"

	"assay/internal/term"
	"assay/results"
	"assay/results/report"
)

// Stylesheet styles what [Fragment] and [Plot.HTML] return, and no element outside them. It defines
// its colours on :root, by the reader's preference or by data-theme="light" or "dark" on <html>.
//
//go:embed page.css
var Stylesheet string

//go:embed page.html
var markup string

//go:embed chart.svg
var chartMarkup string

// Escaping keeps text from becoming markup; line and lines also keep it from reordering its neighbours.
var templates = template.Must(template.New("").Funcs(template.FuncMap{"line": term.Line, "lines": term.Block}).Parse(markup + chartMarkup))

func render(name string, data any) (template.HTML, error) {
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name, data)
	return template.HTML(text.String()), err
}

// Fragment returns a scorecard without its title, for a page that has its own. Its headings start at <h2>.
func Fragment(card *results.Scorecard) (template.HTML, error) {
	return render("scorecard", viewOf(card))
}

// Write writes a scorecard as one self-contained file.
func Write(w io.Writer, card *results.Scorecard) error {
	digest := sha256.Sum256([]byte(Stylesheet))
	return templates.ExecuteTemplate(w, "file", struct {
		view
		Title  string
		Style  template.CSS
		Digest string
	}{viewOf(card), report.Title(card), template.CSS(Stylesheet), base64.StdEncoding.EncodeToString(digest[:])})
}
