package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"assay/corpus/swebench"
	"assay/internal/fault"
	"assay/internal/strict"
)

// input is a file or folder that a corpus is read from.
type input struct {
	path   string
	folder bool
	// text is a file's, as UTF-8.
	text []byte
	// parse reads the text as YAML or JSON, once. A format that is neither has no use for it.
	parse func() (*strict.Doc, error)
}

func openInput(path string) (in *input, err error) {
	in = &input{path: path}
	in.parse = sync.OnceValues(func() (*strict.Doc, error) { return strict.ParseFile(path, in.text) })
	if name, builtin := strings.CutPrefix(path, BuiltinPrefix); builtin {
		in.text, err = manifests.ReadFile("manifests/" + name + ".yaml")
		if err != nil {
			return nil, fault.Inputf("no corpus %q ships with Assay; %s", path, strict.Suggest(path, Builtins()))
		}
	} else if isFolder(path) {
		in.folder = true
	} else {
		in.text, err = strict.ReadText(path, strict.MaxInput)
	}
	return in, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func hasFile(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// has reports whether a file has a value at a place.
func has(doc *strict.Doc, place ...any) bool { return doc.Has(place) }

// stage orders the inputs, so that one may name the repositories of another wherever that stands.
type stage int

const (
	stageRepos stage = iota
	stageChanges
	stageTasks
)

// reader is one format of corpus.
type reader struct {
	stage stage
	// knows looks only at the shape, so that add can say what is wrong with a faulty file.
	knows func(*input) bool
	add   func(*Corpus, *input) error
}

// docReader makes the reader of a format in YAML or JSON.
func docReader(s stage, knows func(*strict.Doc) bool, add func(*Corpus, *strict.Doc) error) reader {
	return reader{
		stage: s,
		knows: func(in *input) bool {
			doc, err := in.parse()
			return !in.folder && err == nil && knows(doc)
		},
		add: func(c *Corpus, in *input) error {
			doc, _ := in.parse()
			return add(c, doc)
		},
	}
}

// readers are asked in order: first the formats that have a mark of their own, then those that take
// any list, any file of tasks, and at last any mapping.
var readers = []reader{
	{stage: stageTasks, knows: func(in *input) bool { return swebench.Knows(in.text) }, add: (*Corpus).addInstances},
	docReader(stageTasks, isQueryFile, (*Corpus).addQueries),
	docReader(stageTasks, isNeedleFile, (*Corpus).addNeedles),
	{stage: stageTasks, knows: isQuestionRows, add: (*Corpus).addQuestionRows},
	{stage: stageTasks, knows: isQuestionFolder, add: (*Corpus).addQuestionFolders},
	docReader(stageRepos, isCaseTruth, func(c *Corpus, doc *strict.Doc) error { return c.addCase(doc, "") }),
	{stage: stageRepos, knows: isCaseFolder, add: (*Corpus).addCases},

	docReader(stageChanges, func(doc *strict.Doc) bool { return doc.Root.Kind == yaml.SequenceNode }, (*Corpus).addFuseChanges),
	docReader(stageTasks, isFuseTasks, (*Corpus).addFuseTasks),
	docReader(stageRepos, isFuseManifest, (*Corpus).addFuseManifest),
	docReader(stageRepos, func(*strict.Doc) bool { return true }, (*Corpus).addManifest),
}

func readerOf(in *input) (reader, error) {
	for _, r := range readers {
		if r.knows(in) {
			return r, nil
		}
	}
	if in.folder {
		return reader{}, fault.Inputf("%s is a folder with no cases that Assay knows; "+
			"to use it as a repo, give it as the url: of one in a manifest", in.path)
	}
	_, err := in.parse()
	return reader{}, err
}
