// Package term writes users' and tools' text to a terminal so that it stays text.
package term

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Line makes text safe to print on one line: control characters, which could move the cursor or
// reorder what follows, are spelled out.
func Line(text string) string { return escape(text, "") }

// Block is [Line] for text that keeps its lines and tabs.
func Block(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func escape(text, keep string) string {
	var b strings.Builder
	for _, r := range text {
		if (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Brief is the text with its white space folded, cut to about n characters.
func Brief(text string, n int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > n {
		runes = append(runes[:n], '…')
	}
	return Line(string(runes))
}

// LastWords returns the last line of a text that is not indented. In a stack trace that is the error, whichever end it is at.
func LastWords(text string) (last string) {
	for line := range strings.Lines(text) {
		if !unicode.IsSpace(rune(line[0])) {
			last = line
		}
	}
	return Brief(last, 300)
}

// Failure is [Brief] for what a program printed as it failed. It keeps the text's [LastWords].
func Failure(text string, n int) string {
	brief, last := Brief(text, n), LastWords(text)
	if strings.Contains(brief, last) || strings.HasPrefix(last, strings.TrimSuffix(brief, "…")) {
		return brief
	}
	return brief + " " + last
}

// Count writes a number of things, as in "1 job" and "2 jobs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Width returns how many columns text takes.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

// Table is rows of cells, printed in aligned columns.
type Table [][]string

// Add appends a row.
func (t *Table) Add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	*t = append(*t, row)
}

// Print writes the table, each line behind indent.
func (t Table) Print(w io.Writer, indent string) {
	var widths []int
	for _, row := range t {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Width(Line(cell)))
		}
	}
	for _, row := range t {
		var line strings.Builder
		for i, cell := range row {
			cell = Line(cell)
			line.WriteString(cell + strings.Repeat(" ", widths[i]-Width(cell)+2))
		}
		fmt.Fprintln(w, strings.TrimRight(indent+line.String(), " "))
	}
}
