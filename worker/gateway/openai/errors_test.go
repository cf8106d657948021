package openai_test

import (
	"testing"

	"assay/worker/gateway/dialect"
	"assay/worker/gateway/responses"
)

func TestErrorsInAStream(t *testing.T) {
	type verdict struct {
		status  int
		limited bool
		cause   dialect.Cause
	}
	for event, want := range map[string]verdict{
		`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded"}}}`: {400, false, 0},
		`{"type":"response.failed","response":{"error":{"code":"server_is_overloaded"}}}`:    {429, true, 0},
		`{"type":"response.failed","response":{}}`:                                           {500, false, 0},
		`{"type":"error","code":"rate_limit_exceeded"}`:                                      {429, true, 0},
		`{"type":"error","code":"rate_limit_exceeded","message":"Request too large for m"}`:  {429, false, dialect.NoCredit},
		`{"type":"error","error":{"type":"insufficient_quota","code":null}}`:                 {429, false, dialect.NoCredit},
		`{"error":{"code":402}}`:             {402, false, dialect.NoCredit},
		`{"error":"the server's own words"}`: {500, false, 0},
	} {
		var d responses.Dialect
		var r dialect.Reading
		d.Read(&r, []byte(event))
		p := d.Problem(r.Status, r.Failure)
		if got := (verdict{r.Status, p.RateLimited, p.Cause}); got != want || r.Ended || r.Begun {
			t.Errorf("%s: %+v, from %+v", event, got, r)
		}
	}
}
