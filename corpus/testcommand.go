package corpus

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"assay/internal/placeholder"
	"assay/internal/strict"
	"assay/proto"
)

// checkTest refuses a test command whose reports could never be found.
func (r *Recipe) checkTest(doc *strict.Doc, at strict.Place) error {
	known := []string{proto.PlaceholderResults, proto.PlaceholderTestFiles}
	var used []string
	for _, word := range r.Test {
		for _, name := range placeholder.Names(word) {
			used = append(used, name)
			if !slices.Contains(known, name) {
				return doc.Errorf(at.In("test"), "{{%s}} has no value in test; %s", name, strict.Suggest(name, known))
			} else if name == proto.PlaceholderTestFiles && (word != "{{"+name+"}}" || word == r.Test[0]) {
				return doc.Errorf(at.In("test"), "{{%s}} stands for several arguments, so it must be one by itself", name)
			}
		}
	}
	if toResults := slices.Contains(used, proto.PlaceholderResults); len(r.Test) > 0 && toResults == (len(r.Reports) > 0) {
		return doc.Errorf(at.In("test"), "say in one way where the command writes its TRX or JUnit XML: "+
			`pass it the folder {{results}}, as in "--junitxml={{results}}/tests.xml", or give reports: with the files' paths`)
	}
	for key, patterns := range map[string][]string{"reports": r.Reports, "test_files": r.TestFiles} {
		for i, given := range patterns {
			patterns[i] = proto.CleanPath(given)
			if _, err := path.Match(patterns[i], ""); len(r.Test) == 0 {
				return doc.Errorf(at.In(key), "%s belongs to a test command; add test:, or remove it", key)
			} else if err != nil || !fs.ValidPath(patterns[i]) || patterns[i] == "." || strings.Contains(given, "**") {
				return doc.Errorf(at.In(key, i), "%s takes paths from the repository's root, with * for any part of one name; %q is none", key, given)
			}
		}
	}
	return nil
}

func (r *Recipe) testCommand() *proto.TestCommand {
	if len(r.Test) == 0 {
		return nil
	}
	return &proto.TestCommand{Argv: r.Test, Reports: r.Reports, Files: r.TestFiles}
}
