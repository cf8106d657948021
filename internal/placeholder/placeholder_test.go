package placeholder

import "testing"

func TestFillIsOnePass(t *testing.T) {
	values := Values{"query": "{{arm}} $1", "arm": "{{query}}"}
	if got, want := values.Fill(`{"q":{{ query }}}{{arm}}{{other}}`), `{"q":{{arm}} $1}{{query}}{{other}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
