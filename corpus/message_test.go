package corpus_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/git"
	"assay/internal/testenv"
)

func TestThinTexts(t *testing.T) {
	for text, thin := range map[string]bool{
		"Security improvements": true, "Added more nullability.": true, "Fixing changes related to merge conflicts": true,
		"Address review comments.": true, "Fixes #2288": true, "Merge branch 'null-keys' into develop": true,
		"Fix tests\n\nMore tests": true,
		"Trim keys":               false, "Fix #123: null keys": false, "修复空引用": false,
		"Security improvements\n\nLimit the depth of nesting.": false,
	} {
		if corpus.IsThin(text) != thin {
			t.Errorf("%q is thin: %v", text, !thin)
		}
	}
}

func TestMessages(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"A.cs": ""})
	files := 0
	commit := func(message string) string {
		files++
		return r.Commit(message, map[string]string{fmt.Sprint(files, ".cs"): ""})
	}
	merge := func(message string, branch ...string) string {
		r.Git("checkout", "-B", "topic")
		for _, m := range branch {
			commit(m)
		}
		r.Git("checkout", "-")
		r.Git("merge", "--no-ff", "--cleanup=verbatim", "-m", message, "topic")
		return strings.TrimSpace(r.Git("rev-parse", "HEAD"))
	}
	const trailers = "\n\n---------\n\nSigned-off-by: A <a@example.com>\nCo-Authored-By: B <b@example.com>\n" +
		"(cherry picked from commit 1234567)"
	source := &corpus.Source{Git: git.Repo(r.Dir)}
	for _, c := range [][2]string{
		{commit("Fixes #12\n\nKeys are trimmed.\r\n\r\nNote: values are not." + trailers),
			"Fixes #12\n\nKeys are trimmed.\n\nNote: values are not."},
		{commit("Fixes #13" + trailers), "Fixes #13"},
		{merge("Merge pull request #7 from a/b\n\nRound prices down", "Try rounding"), "Round prices down"},
		{merge("Merged PR 8: Sort the basket\n\nBy price.\n\nRelated work items: #4", "Try sorting"), "Sort the basket\n\nBy price."},
		{merge("Merge branch 'develop'\n\n# Conflicts:\n#\tsrc/Cart.cs", "Reject empty keys"+trailers, "wip",
			"Name the key\n\nIn the error."),
			"Reject empty keys\n\nName the key\n\nIn the error."},
		{merge("Merge pull request #9 from a/c\n\nSecurity improvements\n\nConflicts:\n\tsrc/Cart.cs", "Limit nesting"),
			"Security improvements\n\nLimit nesting"},
		{merge("Merge branch 'dev'", "wip", "fix"), "Merge branch 'dev'"},
	} {
		got, err := source.Message(t.Context(), c[0])
		testenv.Check(t, err)
		if got != c[1] {
			t.Errorf("got %q, want %q", got, c[1])
		}
	}
}

func TestAnnotationsSurviveMiningAndWriting(t *testing.T) {
	r, dir := testenv.NewRepo(t), t.TempDir()
	r.Commit("Start", map[string]string{"A.cs": ""})
	r.Commit("Trim keys", map[string]string{"A.cs": "1", "B.cs": "1"})
	r.Git("tag", "trim")
	const statement = "Keys: \"trimmed\" # always\n\n    Get(\" a\")\n\t{{query}} --- ü"
	manifest := func(keys string) string {
		text := fmt.Sprintf("statement_by: model\nrepos:\n- name: r\n  url: %q\n  changes:\n  - {commit: trim, %s}", r.Dir, keys)
		testenv.Write(t, dir, map[string]string{"corpus.yaml": text})
		return filepath.Join(dir, "corpus.yaml")
	}
	c, err := corpus.Load(manifest(fmt.Sprintf("kind: Bug, verify_seconds: 4.5, statement: %q", statement+"\n")))
	testenv.Check(t, err)
	source, err := corpus.Locator{}.Open(t.Context(), c.Repos[0])
	testenv.Check(t, err)
	c.Repos[0].Changes, err = source.Mine(t.Context(), corpus.DefaultRules)
	testenv.Check(t, err)
	var text strings.Builder
	testenv.Check(t, c.WriteManifest(&text, dir, true))
	c, err = loadText(t, map[string]string{"again.yaml": text.String()}, "again.yaml")
	testenv.Check(t, err)
	want := corpus.Annotations{Kind: "bug", VerifySeconds: 4.5, Statement: statement, StatementBy: "model"}
	if got := c.Repos[0].Changes[0].Annotations; got != want || !strings.Contains(text.String(), "# Trim keys") {
		t.Errorf("got %+v from\n%s", got, &text)
	}
	for keys, says := range map[string]string{
		"kind: newapi": `:6: unknown kind "newapi"`, "verify_seconds: -1": ":6: verify_seconds is a time",
	} {
		_, err := corpus.Load(manifest(keys))
		testenv.Refused(t, err, says)
	}
}
