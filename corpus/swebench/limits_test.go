package swebench

import (
	"strings"
	"testing"

	"assay/internal/testenv"
)

func TestTooManyRowsAreRefused(t *testing.T) {
	testenv.Slow(t)
	for _, text := range []string{
		strings.Repeat(`{"instance_id": "a"}`+"\n", maxRows+1),
		"[" + strings.Repeat(`{},`, maxRows) + "{}]",
		"instance_id,repo\n" + strings.Repeat("a,b\n", maxRows+1),
	} {
		_, err := readRows("rows", []byte(text))
		testenv.Refused(t, err, "limit of 100,000 rows")
	}
}
