package agent

import "testing"

func TestALineOfTheInstructionsIsMissedOnlyIfACLIWouldSendIt(t *testing.T) {
	const file = "---\npaths: src\n---\n<!-- for\npeople -->\n# Rules\n\n  Be brief.  \nSee @docs/style\nUse tabs.\n"
	for request, want := range map[string]string{
		"# Rules\n  Be brief.\nUse tabs.": "",
		"# Rules\n  Be brief.\n[cut]":     "Use tabs.",
		"":                                "# Rules",
	} {
		if got := missingLine(file, request); got != want {
			t.Errorf("%q lacks %q, want %q", request, got, want)
		}
	}
}
