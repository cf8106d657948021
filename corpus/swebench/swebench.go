// Package swebench reads SWE-bench's files, of instances and of predictions, as JSON, JSON Lines or CSV.
package swebench

import (
	"maps"
	"regexp"
	"strings"

	"assay/internal/git"
	"assay/internal/strict"
	"assay/proto"
)

// Instance is a task with its real change.
type Instance struct {
	Place
	// Repo is as a rule GitHub's owner/name.
	ID, Repo, Base, Statement string
	Patch, TestPatch          string
	FailToPass, PassToPass    []string
}

// idField cannot match inside a JSON string, where quotes are escaped.
var idField = regexp.MustCompile(`(?i)[{,]\s*"instance_id"\s*:`)

// Knows reports whether a file is meant as one of instances. It may be faulty.
func Knows(text []byte) bool {
	if isJSON(text) {
		return idField.Match(text)
	}
	_, _, comma := findHeader(text)
	return comma != 0
}

var repoInID = regexp.MustCompile(`^([\w.-]+?)__([\w.-]+)-\d+$`)

// Instances reads the text of a file of instances.
func Instances(path string, text []byte) ([]*Instance, error) {
	rows, err := readRows(path, text)
	if err != nil {
		return nil, err
	}
	instances := make([]*Instance, len(rows))
	for i, r := range rows {
		instances[i], err = r.instance()
		if err != nil {
			return nil, err
		}
	}
	return instances, nil
}

func (r row) word(key string) string { return proto.Text(strings.TrimSpace(r.value(key))) }

func (r row) instance() (in *Instance, err error) {
	if r.require("", "model_patch") == nil && r.value("base_commit") == "" {
		return nil, r.Errorf("these are predictions, not instances; give the file to an arm, as {kind: predictions, files: [FILE]}")
	}
	keys := []string{idKey, "base_commit", "problem_statement", "patch", "test_patch", "FAIL_TO_PASS", "PASS_TO_PASS"}
	if err := r.require("an instance", keys...); err != nil {
		return nil, err
	}
	in = &Instance{Place: r.Place, ID: r.word(idKey), Repo: r.word("repo"), Base: r.word("base_commit"),
		Statement: strings.ReplaceAll(r.word("problem_statement"), "\r\n", "\n"), Patch: r.value("patch"), TestPatch: r.value("test_patch")}
	if m := repoInID.FindStringSubmatch(in.ID); in.Repo == "" && m != nil {
		in.Repo = m[1] + "/" + m[2]
	}
	switch {
	case in.Repo == "":
		return nil, r.Errorf("instance %s has no repo; give it as owner/name", in.ID)
	case !git.IsID(in.Base):
		return nil, r.Errorf("the base_commit of %s is %.60q; give a commit's id", in.ID, in.Base)
	}
	in.FailToPass, err = r.tests("FAIL_TO_PASS")
	if err == nil {
		in.PassToPass, err = r.tests("PASS_TO_PASS")
	}
	return in, err
}

func (r row) tests(key string) ([]string, error) {
	names, err := testList(r.value(key))
	if err != nil {
		return nil, r.Errorf(`the %s of %s is not a list of tests: %w; write it as ["first", "second"]`, key, r.word(idKey), err)
	}
	return names, nil
}

// Predictions reads files of predictions, and returns their patches by instance.
func Predictions(paths ...string) (map[string]string, error) {
	p, err := ReadPredictions(paths...)
	if err != nil {
		return nil, err
	}
	return p.Patches, nil
}

// Predicted is what files of predictions say.
type Predicted struct {
	// Patches are by instance.
	Patches map[string]string
	// Repeated has the instances that a file has more than once. As in SWE-bench, the last one counts.
	Repeated map[string]bool
}

// ReadPredictions reads files of predictions, of which no two may have the same instance.
func ReadPredictions(paths ...string) (*Predicted, error) {
	p, earlier := &Predicted{map[string]string{}, map[string]bool{}}, map[string]Place{}
	for _, path := range paths {
		text, err := strict.ReadText(path, strict.MaxInput)
		if err != nil {
			return nil, err
		}
		rows, err := readRows(path, text)
		if err != nil {
			return nil, err
		}
		here := map[string]Place{}
		for _, r := range rows {
			if err := r.require("a prediction", idKey, "model_patch"); err != nil {
				return nil, err
			}
			id := r.word(idKey)
			if first, twice := earlier[id]; twice {
				return nil, r.Errorf("%s has a prediction at %s too; keep one, or give each model an arm and a file of its own", id, first)
			}
			if _, twice := here[id]; twice {
				p.Repeated[id] = true
			}
			p.Patches[id], here[id] = r.value("model_patch"), r.Place
		}
		maps.Copy(earlier, here)
	}
	return p, nil
}
