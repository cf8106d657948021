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
	stream
	w     io.Writer
	seen  map[string]bool
	turns int
}

// NewPrinter returns a Printer that writes to w.
func NewPrinter(f Format, w io.Writer) *Printer {
	p := &Printer{w: w, seen: map[string]bool{}}
	p.stream = stream{format: f, reader: f.NewReader(), emit: p.print}
	return p
}

// Print writes a whole transcript.
func Print(f Format, w io.Writer, data []byte) {
	p := NewPrinter(f, w)
	_, _ = p.Write(data)
	p.Flush()
}

func (p *Printer) print(event Event) {
	switch e := event.(type) {
	case Start:
		clear(p.seen)
		line := p.format.Title() + " " + e.Version + ", " + e.Model
		for _, s := range e.Servers {
			line += ", " + s.Name + " " + s.Status
		}
		p.line("", line)
	case Retry:
		p.line("", "Retrying the request: "+e.Cause)
	case Hook:
		if e.Event != HooksLoaded {
			p.line("", "Hook "+e.Event)
			p.result(Answer{Result: e.Output, Failed: e.Failed})
		}
	case Message:
		p.message(e)
	case Answer:
		p.result(e)
	case End:
		if e.Failed {
			p.line("", "Stopped: "+e.Text)
		} else {
			p.line("", "Ended.")
		}
	}
}

func (p *Printer) message(m Message) {
	switch {
	case p.seen[m.ID]:
	case m.Subagent:
		p.line("", "Subagent")
	default:
		p.turns++
		p.line("", fmt.Sprint("Turn ", p.turns))
	}
	p.seen[m.ID] = true
	for line := range strings.Lines(term.Block(strings.TrimSpace(m.Text))) {
		fmt.Fprintln(p.w, strings.TrimRight("  "+line, " \n"))
	}
	for _, c := range m.Calls {
		p.line("  > ", c.Tool+" "+cmp.Or(c.Target, string(c.Input)))
	}
}

// result keeps both ends, since a build's verdict comes last.
func (p *Printer) result(a Answer) {
	margin := "    | "
	if a.Failed {
		margin = "    ! "
	}
	all := strings.FieldsFunc(a.Result, func(r rune) bool { return r == '\n' || r == '\r' })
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
