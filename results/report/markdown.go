package report

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"

	"assay/internal/term"
	"assay/results"
)

// Markdown writes a scorecard for a pull request: conclusions, gates and headline metrics, with the
// accounts folded away. In full it has all metrics and breakdowns too.
func Markdown(out io.Writer, card *results.Scorecard, full bool) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "## %s\n", MarkdownText(Title(card)))
	MarkdownWarnings(w, Warnings(card))
	if len(card.Gates) > 0 {
		fmt.Fprint(w, "\n### Gates\n\n")
	}
	for _, g := range card.Gates {
		fmt.Fprintf(w, "- **%s** · %s. %s\n", strings.ToUpper(string(g.Verdict)), MarkdownText(GateTitle(g)), MarkdownText(g.Sentence))
	}
	for _, s := range card.Suites {
		markdownSuite(w, s, full, card.Rehearsal)
	}
	MarkdownList(w, Notes(card))
	Folded(w, "To repeat this run", func() {
		facts := Section{Rows: term.Table{{"what", "value"}}}
		for _, fact := range Facts(card) {
			facts.Rows.Add(fact.Name, fact.Value)
		}
		MarkdownSection(w, facts)
		if card.Sweep != "" {
			fence := "```"
			for _, run := range backticks.FindAllString(card.Sweep, -1) {
				fence = max(fence, run+"`")
			}
			fmt.Fprintf(w, "\n%syaml\n%s\n%[1]s\n", fence, strings.TrimRight(term.Block(card.Sweep), "\n"))
		}
	})
	return w.Flush()
}

func markdownSuite(w io.Writer, s results.Suite, full, rehearsal bool) {
	fmt.Fprintf(w, "\n### %s%s\n\n%s\n", MarkdownText(s.Name), rehearsalMark(rehearsal), MarkdownText(Scope(s)))
	var sentences []string
	for _, c := range Conclusions(s) {
		sentences = append(sentences, Verdict(c))
	}
	MarkdownList(w, sentences)
	sections := []Section{Accounts(s)}
	if headlines := Headlines(s); len(headlines) > 0 {
		MarkdownSection(w, metricSection("", s, headlines))
	} else {
		MarkdownSection(w, sections[0])
		sections = nil
	}
	for _, note := range SuiteNotes(s) {
		fmt.Fprintf(w, "\n> %s\n", MarkdownText(note))
	}
	sections = slices.Concat(sections, Why(s), Use(s, full))
	if full {
		sections = append(sections, Details(s)...)
	}
	for _, section := range sections {
		Folded(w, section.Title, func() { MarkdownSection(w, section) })
	}
}

// MarkdownWarnings writes each warning as an alert.
func MarkdownWarnings(w io.Writer, warnings []Warning) {
	for _, warning := range warnings {
		fmt.Fprintf(w, "\n> [!WARNING]\n> **%s.** %s\n", warning.Label, MarkdownText(warning.Text))
	}
}

// Folded writes a part that the reader must open. It escapes its title as HTML, since Markdown does not apply there.
func Folded(w io.Writer, title string, body func()) {
	fmt.Fprintf(w, "\n<details><summary>%s</summary>\n", html.EscapeString(autolink.ReplaceAllString(term.Line(title), "$0\u2060")))
	body()
	fmt.Fprint(w, "\n</details>\n")
}

// MarkdownSection writes a table and its remarks, without its title.
func MarkdownSection(w io.Writer, t Section) {
	fmt.Fprintln(w)
	for i, row := range t.Rows {
		for _, cell := range row {
			fmt.Fprintf(w, "| %s ", MarkdownText(cell))
		}
		fmt.Fprintln(w, "|")
		if i == 0 {
			fmt.Fprintln(w, strings.Repeat("|---", len(row))+"|")
		}
	}
	for _, remark := range t.Remarks {
		fmt.Fprintf(w, "\n%s\n", MarkdownText(remark))
	}
}

// MarkdownList writes a bullet for each item.
func MarkdownList(w io.Writer, items []string) {
	if len(items) > 0 {
		fmt.Fprintln(w)
	}
	for _, item := range items {
		fmt.Fprintf(w, "- %s\n", MarkdownText(item))
	}
}

var (
	backticks = regexp.MustCompile("`{3,}")
	// An underscore inside a word is no markup, and metrics' names are easier to read without a backslash.
	inlineMarkup = regexp.MustCompile("[\\\\`*\\[\\]<>&|~#$]|\\B_+\\b|\\b_+")
	blockMarkup  = regexp.MustCompile(`^(\d*)([-+.)])( |-|$)`)
	// A code host turns these into links and notifications, even when they are escaped, unless a word joiner follows.
	autolink = regexp.MustCompile(`\B@|#|:/|\bwww\b`)
)

// MarkdownText makes text safe within a line, a cell or a heading.
func MarkdownText(text string) string {
	text = inlineMarkup.ReplaceAllStringFunc(strings.TrimSpace(term.Line(text)),
		func(s string) string { return strings.Repeat(`\`+s[:1], len(s)) })
	return autolink.ReplaceAllString(blockMarkup.ReplaceAllString(text, `$1\$2$3`), "$0&#8288;")
}
