package messages

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"

	"assay/worker/gateway/dialect"
)

type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Lifetimes  struct {
		Hour int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	Region string `json:"inference_geo"`
}

// update takes a later statement, which may leave out or zero what an earlier one had.
func update(u *dialect.Usage, later usage) {
	u.Input, u.Output = cmp.Or(later.Input, u.Input), cmp.Or(later.Output, u.Output)
	u.CacheRead, u.CacheWrite = cmp.Or(later.CacheRead, u.CacheRead), cmp.Or(later.CacheWrite, u.CacheWrite)
	u.CacheWriteHour, u.Region = cmp.Or(later.Lifetimes.Hour, u.CacheWriteHour), cmp.Or(later.Region, u.Region)
}

// Read takes every event but a ping for a sign of life.
func (Dialect) Read(r *dialect.Reading, data []byte) (alive bool) {
	var e struct {
		Type    string
		Usage   *usage
		Message struct{ Usage usage }
		Delta   struct {
			Text, Thinking string
			PartialJSON    string `json:"partial_json"`
			Hidden         int64  `json:"estimated_tokens"`
			Stop           string `json:"stop_reason"`
		}
	}
	if json.Unmarshal(data, &e) != nil {
		return false
	}
	switch e.Type {
	case "message_start":
		update(&r.Usage, e.Message.Usage)
	case "content_block_delta":
		r.Streamed += int64(len(e.Delta.Text) + len(e.Delta.Thinking) + len(e.Delta.PartialJSON))
		r.Hidden += e.Delta.Hidden
		r.Text = append(r.Text, e.Delta.Text...)
	case "message_delta", "message":
		if e.Usage != nil {
			update(&r.Usage, *e.Usage)
			r.Final = e.Usage.Output > 0 || r.Streamed == 0
		}
		r.Ended, r.Stop = e.Type == "message", cmp.Or(e.Delta.Stop, r.Stop)
		r.Finished = r.Stop == "end_turn"
	case "message_stop":
		r.Ended = true
	case "error":
		r.Failure, r.Status = bytes.Clone(data), cmp.Or(statuses[errorIn(data).Type], http.StatusInternalServerError)
	}
	return e.Type != "ping"
}
