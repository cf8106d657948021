package dialect

import "strings"

// Digest makes a [Turn] of a request's parts, which it is given in order.
type Digest struct {
	// Hides may be nil.
	Hides func(tool string) bool

	turn  Turn
	texts []string
	// changes counts how often the history passed to the model or back, so it is odd while the model has the word.
	changes int
}

// Hidden reports whether the model must not learn of a tool.
func (d *Digest) Hidden(tool string) bool { return d.Hides != nil && d.Hides(tool) }

// Offer notes a tool, and reports whether it stays in the request.
func (d *Digest) Offer(name, description string, deferred bool) bool {
	switch {
	case d.Hidden(name):
		return false
	case deferred:
		d.turn.Deferred = append(d.turn.Deferred, name)
	default:
		d.turn.Tools = append(d.turn.Tools, name)
		d.Tell(description)
	}
	return true
}

// Tell notes text that the model reads.
func (d *Digest) Tell(text string) {
	if text != "" {
		d.texts = append(d.texts, text)
	}
}

// Next notes who wrote the next part of the history.
func (d *Digest) Next(byModel bool) {
	if byModel != (d.changes%2 == 1) {
		d.changes++
	}
	if byModel {
		d.turn.Answered = nil
	}
}

// Answer notes the result of a tool call.
func (d *Digest) Answer(id string) { d.turn.Answered = append(d.turn.Answered, id) }

// Request returns the request whose parts were noted.
func (d *Digest) Request(body Object, effort string) Request {
	d.turn.Messages, d.turn.Text, d.turn.Effort = d.changes+1, strings.Join(d.texts, "\n"), effort
	return Request{Model: body.String("model"), Turn: d.turn, Body: Encode(body)}
}
