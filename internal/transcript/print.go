package transcript

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"assay/internal/term"
)

// How much of a tool's result is shown: lines from each end, and characters of a line.
const (
	shownLines = 4
	shownWidth = 200
)

// Printer writes a transcript for people as it arrives: turns, calls and shortened results.
type Printer struct {
	w     io.Writer
	lines lines
	seen  map[string]bool
	turns int
}

// NewPrinter returns a Printer that writes to w.
func NewPrinter(w io.Writer) *Printer { return &Printer{w: w, seen: map[string]bool{}} }

// Print writes a whole transcript.
func Print(w io.Writer, data []byte) {
	p := NewPrinter(w)
	p.lines.split(data, p.print)
	p.lines.split([]byte("\n"), p.print)
}

// Write takes the next piece of the stream, cut anywhere, and prints the events that it completes.
func (p *Printer) Write(data []byte) (int, error) {
	p.lines.split(data, p.print)
	return len(data), nil
}

func (p *Printer) print(e *event) {
	switch {
	case e.Type == "system" && e.Subtype == "init":
		clear(p.seen)
		line := "Claude Code " + e.Version + ", " + e.Model
		for _, s := range e.Servers {
			line += ", " + s.Name + " " + s.Status
		}
		p.line("", line)
	case e.Type == "system" && e.Subtype == "api_retry":
		p.line("", "Retrying the request: "+e.Error)
	case e.Type == "assistant" && e.Message.Model != synthetic:
		p.message(e)
	case e.Type == "user":
		for _, b := range e.Message.Content {
			if b.Type == "tool_result" {
				p.result(b)
			}
		}
	case e.Type == "result" && e.IsError:
		p.line("", "Stopped: "+cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype))
	case e.Type == "result":
		p.line("", "Ended.")
	}
}

func (p *Printer) message(e *event) {
	if !p.seen[e.Message.ID] {
		p.seen[e.Message.ID] = true
		if e.Parent != "" {
			p.line("", "Subagent")
		} else {
			p.turns++
			p.line("", fmt.Sprint("Turn ", p.turns))
		}
	}
	for _, b := range e.Message.Content {
		switch b.Type {
		case "text":
			for line := range strings.SplitSeq(term.Block(strings.TrimSpace(b.Text)), "\n") {
				fmt.Fprintln(p.w, strings.TrimRight("  "+line, " "))
			}
		case "tool_use":
			c := Call{Input: b.Input}
			p.line("  > ", b.Name+" "+cmp.Or(c.Arg("command"), c.Arg("file_path"), string(b.Input)))
		}
	}
}

// result keeps both ends, since a build's verdict comes last.
func (p *Printer) result(b block) {
	margin := "    | "
	if b.IsError {
		margin = "    ! "
	}
	all := strings.FieldsFunc(b.Content.text(), func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range all {
		switch hidden := len(all) - 2*shownLines; {
		case hidden < 2 || i < shownLines || i >= shownLines+hidden:
			p.line(margin, line)
		case i == shownLines:
			p.line(margin, fmt.Sprintf("… %d more lines", hidden))
		}
	}
}

func (p *Printer) line(margin, text string) { fmt.Fprintln(p.w, margin+term.Brief(text, shownWidth)) }
