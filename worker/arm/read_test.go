package arm

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/internal/git"
	"assay/internal/testenv"
	"assay/proto"
)

func TestReadCodeGraph(t *testing.T) {
	own := "**Exploration: x**\n- Cart (Named.cs:3)\n\n**Source Code**\n\n**`B`1.cs`** — B(class)\n```\n1\t**`Quoted.cs`**\n```\n" +
		"**`A.cs`** — A(class)\n\n**Not shown above**\n- Hidden.cs: H:1\n"
	check := func(t *testing.T, output string, want ...string) {
		found, err := readCodeGraph(output, nil)
		if err != nil || !slices.Equal(found.Paths, want) {
			t.Errorf("read %v, %v; want %q", found, err, want)
		}
	}
	check(t, own, "B`1.cs", "A.cs")
	check(t, "No relevant code found for \"x\"\n")
	for _, failure := range []string{"", "CodeGraph is not initialized\n"} {
		if _, err := readCodeGraph(failure, nil); err == nil {
			t.Errorf("%q passed for an answer", failure)
		}
	}
	for name, want := range map[string][]string{
		"explore-hits.txt": {"src/GuardClauses/GuardAgainstStringLengthExtensions.cs",
			"src/GuardClauses/ThirdParty/JetBrains.Annotations.cs"},
		"explore-no-results.txt": nil,
	} {
		t.Run(name, func(t *testing.T) {
			output, err := os.ReadFile(testenv.Shared(t, "codegraph", name))
			testenv.Check(t, err)
			check(t, string(output), want...)
		})
	}
}

func TestAstGrepRanksByDistinctWords(t *testing.T) {
	job := &proto.Job{Task: &proto.Task{Query: "Cart price"}, Settings: &proto.Settings{Candidates: 2}}
	output := strings.Repeat(`{"file":"./B.cs","text":"Cart"}`+"\n", 3) +
		`{"file":"C.cs","text":"CartPrice"}` + "\n" + `{"file":"A.cs","text":"price"}`
	if found, err := readAstGrep(output, job); err != nil || !slices.Equal(found.Paths, []string{"C.cs", "A.cs"}) {
		t.Errorf("%v, %v", found, err)
	}
	if _, err := readAstGrep("Error: bad rule", job); err == nil {
		t.Error("a message passed for an answer")
	}
}

func TestBM25(t *testing.T) {
	var terms []string
	eachTerm("HTTPClient2 a_cart", func(term string) { terms = append(terms, term) })
	if strings.Join(terms, " ") != "httpclient2 http client2 cart" {
		t.Errorf("terms %q", terms)
	}
	repo := testenv.NewRepo(t)
	commit := repo.Commit("One", map[string]string{"A.cs": "cart cart price", "B.cs": "price"})
	files, err := readTree(t.Context(), git.Repo(repo.Dir), &proto.Task{Commit: commit, Repo: &proto.Repo{Extensions: []string{".cs"}}})
	testenv.Check(t, err)
	index, err := sharedTermIndex(t.Context(), files)
	testenv.Check(t, err)
	if again, _ := sharedTermIndex(t.Context(), files); again != index {
		t.Error("the tree was indexed twice")
	}
	rank, err := newBM25(index, &proto.Arm{Params: map[string]string{"path_weight": "0"}})
	testenv.Check(t, err)
	scores, err := rank(t.Context(), "Cart cart")
	// One of two files has the term, twice, and is 1.5 times the mean length.
	if want := math.Ln2 * 2 * 2.2 / (2 + 1.2*(0.25+0.75*1.5)); err != nil || len(scores) != 1 || math.Abs(scores["A.cs"]-want) > 1e-12 {
		t.Errorf("scores %v, want %v; %v", scores, want, err)
	}
}
