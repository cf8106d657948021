package dialect

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// IsTurn reports whether a request is the agent's own, rather than a subagent's or one that summarizes the history.
// Each CLI has its own headers for that, whichever API it calls.
func IsTurn(h http.Header) bool {
	var codex struct {
		Kind  string `json:"request_kind"`
		Agent string `json:"agent_name"`
	}
	_ = json.Unmarshal([]byte(h.Get("X-Codex-Turn-Metadata")), &codex)
	subagent := h.Get("X-Claude-Code-Agent-Id") + h.Get("X-Openai-Subagent") + h.Get("X-Parent-Session-Id")
	return subagent == "" && (codex.Kind == "" || codex.Kind == "turn") && (codex.Agent == "" || codex.Agent == "/root") &&
		slices.Contains([]string{"", "conversation-user", "conversation-agent"}, h.Get("X-Interaction-Type"))
}

// CopyHeaders copies those with these canonical names. A name that ends in a hyphen stands for all that start with it.
func CopyHeaders(to, from http.Header, names ...string) {
	for name, values := range from {
		if slices.ContainsFunc(names, func(n string) bool { return n == name || (strings.HasSuffix(n, "-") && strings.HasPrefix(name, n)) }) {
			to[name] = values
		}
	}
}
