package mask

import (
	"strings"
	"testing"

	"assay/proto"
)

func TestSweep(t *testing.T) {
	for name, sweep := range map[string]string{
		"block":   "# ours\narms:\n  mine:\n    run: [find]\n    env:\n      TOKEN: s3 # the comment\n",
		"flow":    "arms: {mine: {run: [find], env: {TOKEN: s3}}}",
		"JSON":    `{"arms": {"mine": {"run": ["find"], "env": {"TOKEN": "s3"}}}}`,
		"lines":   "arms:\r\n  mine:\r\n    run: [find]\r\n    env:\r\n      TOKEN: |\r\n        s3\r\n        s3\r\n",
		"merged":  "arms:\n  a: {params: &shared {TOKEN: s3}}\n  mine: {run: [find], env: {<<: *shared}}",
		"aliased": "arms:\n  a: {install: &key s3}\n  mine: {run: [find], env: {TOKEN: *key}}",
		"server":  "arms: {mine: {mcp_servers: {x: {run: [find], env: {TOKEN: s3}}}}}",
	} {
		got := Sweep(&proto.Plan{Sweep: sweep})
		if strings.Contains(got, "s3") || strings.Contains(got, "!!") || !strings.Contains(got, "TOKEN") || !strings.Contains(got, "find") {
			t.Errorf("%s:\n%s", name, got)
		}
		if again := Sweep(&proto.Plan{Sweep: got}); again != got {
			t.Errorf("%s changes when it is masked again:\n%s", name, again)
		}
	}
	const plain = "arms:   {mine: {params: {env: prod}}}  # kept as typed\n"
	if got := Sweep(&proto.Plan{Sweep: plain}); got != plain {
		t.Errorf("a sweep without variables became %q", got)
	}
}

func TestText(t *testing.T) {
	m := Of(&proto.Arm{Env: map[string]string{"A": `pass"word<1>`, "B": "1", "C": "dotnet build", "D": "token-123", "E": "token-12345"}}, nil)
	for text, want := range map[string]string{
		`got pass"word<1>.`:               "got ***.",
		`{"A":"pass\"word<1>"}`:           `{"A":"***"}`,
		`"pass\\\"word\\u003c1\\u003e"`:   `"***"`,
		"1 dotnet build with token-12345": "1 dotnet build with ***",
	} {
		if got := m.Text(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
