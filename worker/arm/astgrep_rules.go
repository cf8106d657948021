package arm

import (
	"fmt"
	"slices"
	"strings"

	"assay/proto"
	"assay/worker/attempt"
)

// grammars are the languages that ast-grep knows, with the kinds of node that are names in each.
var grammars = []struct{ language, extensions, kinds string }{
	{"bash", ".sh .bash", "word variable_name"},
	{"c", ".c .h", "identifier field_identifier type_identifier"},
	{"cpp", ".cc .cpp .cxx .hh .hpp .cu", "identifier field_identifier type_identifier namespace_identifier"},
	{"csharp", ".cs", "identifier"},
	{"elixir", ".ex .exs", "identifier alias"},
	{"go", ".go", "identifier field_identifier type_identifier"},
	{"haskell", ".hs", "variable name constructor"},
	{"java", ".java", "identifier type_identifier"},
	{"javascript", ".js .cjs .mjs .jsx", "identifier property_identifier"},
	{"kotlin", ".kt .kts", "simple_identifier type_identifier"},
	{"lua", ".lua", "identifier"},
	{"php", ".php", "name"},
	{"python", ".py .pyi", "identifier"},
	{"ruby", ".rb", "identifier constant"},
	{"rust", ".rs", "identifier field_identifier type_identifier"},
	{"scala", ".scala .sc", "identifier type_identifier"},
	{"swift", ".swift", "simple_identifier type_identifier"},
	{"tsx", ".tsx", "identifier property_identifier type_identifier"},
	{"typescript", ".ts .cts .mts", "identifier property_identifier type_identifier"},
}

const anyLanguage = `"language":"auto"`

// withLanguages turns an inline rule for the language auto into a rule for each language of the repository.
func withLanguages(argv, extensions []string) ([]string, error) {
	at := slices.Index(argv, "--inline-rules") + 1
	if at == 0 || at == len(argv) || !strings.Contains(argv[at], anyLanguage) {
		return argv, nil
	}
	var rules []string
	for _, g := range grammars {
		if slices.ContainsFunc(strings.Fields(g.extensions), func(e string) bool { return slices.Contains(extensions, e) }) {
			rules = append(rules, strings.NewReplacer(
				`"id":"`, `"id":"`+g.language+"-", anyLanguage, fmt.Sprintf(`"language":%q`, g.language),
				`"kind":"identifier"`, `"any":[{"kind":"`+strings.ReplaceAll(g.kinds, " ", `"},{"kind":"`)+`"}]`,
			).Replace(argv[at]))
		}
	}
	if rules == nil {
		return nil, attempt.Skipped(proto.ReasonToolAbsent, "no language of ast-grep is known for %s; give the arm params: {language: NAME}",
			strings.Join(extensions, ", "))
	}
	argv[at] = strings.Join(rules, "\n---\n")
	return argv, nil
}
