package testenv

import (
	"strings"
	"testing"

	"assay/internal/fault"
)

// Refused fails the test unless err is an error in the user's input that says all these things.
func Refused(t testing.TB, err error, says ...string) {
	t.Helper()
	if !fault.IsInput(err) {
		t.Errorf("got %v, want an input error that says %q", err, says)
		return
	}
	for _, text := range says {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error lacks %q: %v", text, err)
		}
	}
}
