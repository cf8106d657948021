package responses

import (
	"cmp"
	"encoding/json"
	"strings"

	"assay/worker/gateway/dialect"
	"assay/worker/gateway/openai"
)

// Read takes every event but a keep-alive for a sign of life. Only the last one states any usage.
func (Dialect) Read(r *dialect.Reading, data []byte) (alive bool) {
	var e dialect.Object
	if json.Unmarshal(data, &e) != nil {
		return false
	}
	switch kind := e.String("type"); {
	case kind == "keepalive" || kind == "ping":
		return false
	case kind == "response.completed" || kind == "response.incomplete" || kind == "response.failed":
		end(r, e.Object("response"), strings.TrimPrefix(kind, "response."))
	case e.String("object") == "response": // one that was not streamed
		end(r, e, e.String("status"))
	case e.Has("error"):
		openai.Fail(r, e["error"])
	case kind == "error":
		openai.Fail(r, data)
	default:
		delta := e.String("delta")
		r.Begun, r.Streamed = true, r.Streamed+int64(len(delta))
		if kind == "response.output_text.delta" {
			r.Text = append(r.Text, delta...)
		}
	}
	return true
}

// end takes an incomplete response for a whole answer, since it is billed as one and the client decides what follows.
func end(r *dialect.Reading, response dialect.Object, status string) {
	var usage openai.Usage
	_ = json.Unmarshal(response["usage"], &usage) // without it, the answer is not Final
	r.Usage = usage.Priced()
	r.Final = r.Usage.Prompt() > 0 && (r.Usage.Output > 0 || r.Streamed == 0)
	if status == "failed" {
		openai.Fail(r, response["error"])
		return
	}
	r.Ended, r.Finished = true, status == "completed"
	r.Stop = cmp.Or(response.Object("incomplete_details").String("reason"), status)
}
