package corpus

import (
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/fault"
	"assay/internal/git"
	"assay/internal/testenv"
)

func instanceLine(id, base, patch string) string {
	line, _ := json.Marshal(map[string]any{"repo": "Owner/Shop", "instance_id": id, "base_commit": base, "problem_statement": "Count to two",
		"patch":      patch,
		"test_patch": "--- /dev/null\n+++ b/Check.cs\n@@ -0,0 +1 @@\n+check\n", "FAIL_TO_PASS": []string{"A"}, "PASS_TO_PASS": nil})
	return string(line) + "\n"
}

func TestInstancesBecomeTheSameCommitsAndLeaveTheCloneAlone(t *testing.T) {
	t.Parallel()
	repo, dir := testenv.NewRepo(t), t.TempDir()
	base := repo.Commit("Start", map[string]string{"A.cs": "zero\r\none\r\nend\r\n"})
	const fix = "--- a/A.cs\n+++ b/A.cs\n@@ -1,3 +1,3 @@\n zero\n-one\n+two\n end" // without its returns and its last line break
	testenv.Write(t, dir, map[string]string{
		"corpus.yaml": "repos: [{name: shop, url: " + repo.Dir + "}, {name: other, url: nowhere}]",
		"i.jsonl": instanceLine("good", base, fix) + instanceLine("bad", base, strings.Replace(fix, "one", "six", 1)) +
			instanceLine("far", "abcdef123456", fix),
	})
	c, err := Load(filepath.Join(dir, "i.jsonl"), filepath.Join(dir, "corpus.yaml"))
	testenv.Check(t, err)
	if len(c.Repos) != 2 || c.Repos[1].Changes == nil || !fault.IsInput(c.WriteManifest(io.Discard, "", false)) {
		t.Errorf("the repos are %v; none may be mined, or written as a manifest", c.Names())
	}
	before, mirrors := repo.Git("count-objects", "-v")+repo.Git("for-each-ref"), git.MirrorsIn(t.TempDir())
	var heads []string
	for _, mirrors := range []git.Mirrors{mirrors, mirrors, git.MirrorsIn(t.TempDir())} {
		source, err := Locator{Mirrors: mirrors}.Open(t.Context(), c.Repos[0])
		testenv.Check(t, err)
		changes, err := source.Changes(t.Context())
		testenv.Check(t, err)
		good, bad, far := changes[0], changes[1], changes[2]
		if good.ID != "good" || good.Base != base || len(good.Files) != 2 || !slices.Equal(good.Instance.TestFiles, []string{"Check.cs"}) {
			t.Errorf("got %+v", good)
		}
		if !bad.Faulty || !strings.Contains(bad.Absent, "patch does not apply") || far.Faulty || !strings.Contains(far.Absent, "lacks commit") {
			t.Errorf("got %q and %q", bad.Absent, far.Absent)
		}
		heads = append(heads, good.Head)
	}
	if len(slices.Compact(heads)) != 1 || before != repo.Git("count-objects", "-v")+repo.Git("for-each-ref") {
		t.Errorf("the heads %v differ, or the clone was written to", heads)
	}
}

func TestInstancesAndTestCommandsAreChecked(t *testing.T) {
	dir, line := t.TempDir(), instanceLine("a", "abcdef12", "")
	load := func(text string) (*Corpus, error) {
		testenv.Write(t, dir, map[string]string{"file": text})
		return Load(filepath.Join(dir, "file"))
	}
	if c, err := load(line); err != nil || c.Repos[0].URL != "https://github.com/Owner/Shop.git" {
		t.Errorf("without a manifest: %v, %v", c, err)
	}
	recipe := func(text string) string { return "repos: [{name: a, url: b, recipe: {" + text + "}}]" }
	for want, text := range map[string]string{
		"file:2: instance a stands at":   line + line,
		"not GitHub's owner/name":        strings.Replace(line, "Owner/", "", 1),
		"say in one way where":           recipe("test: [pytest]"),
		"{{result}} has no value":        recipe(`test: [pytest, "{{result}}"]`),
		"must be one by itself":          recipe(`test: [pytest, "{{results}}", "-k={{test_files}}"]`),
		"reports takes paths":            recipe("test: [mvn], reports: ../out"),
		"test_files belongs to a test c": recipe("test_files: tests"),
	} {
		if _, err := load(text); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
