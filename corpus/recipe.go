package corpus

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"assay/internal/strict"
	"assay/proto"
)

// Recipe overrides how a repository is restored, built and tested. See [proto.Recipe].
type Recipe struct {
	Projects   strict.Strings    `yaml:"projects,omitempty"`
	Solution   string            `yaml:"solution,omitempty"`
	Framework  string            `yaml:"framework,omitempty"`
	Properties map[string]string `yaml:"properties,omitempty"`
	Env        map[string]string `yaml:"env,omitempty"`
	Setup      Commands          `yaml:"setup,flow,omitempty"`
	Timeout    time.Duration     `yaml:"timeout,omitempty"`
	Test       Argv              `yaml:"test,flow,omitempty"`
	Reports    strict.Strings    `yaml:"reports,omitempty"`
	TestFiles  strict.Strings    `yaml:"test_files,omitempty"`
}

var (
	// EnvName matches the name of an environment variable.
	EnvName      = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	propertyName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)
	framework    = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9.-]*)?$`)
)

func (r *Recipe) check(doc *strict.Doc, at strict.Place) error {
	if r == nil {
		return nil
	}
	const outside = "%q is not a path inside the repository; give it from the repository's root"
	for i, project := range r.Projects {
		r.Projects[i] = proto.CleanPath(project)
		if !filepath.IsLocal(r.Projects[i]) || r.Projects[i] == "." {
			return doc.Errorf(at.In("projects", i), outside, project)
		}
	}
	if given := r.Solution; given != "" {
		r.Solution = proto.CleanPath(given)
		if !filepath.IsLocal(r.Solution) {
			return doc.Errorf(at.In("solution"), outside, given)
		}
	}
	if !framework.MatchString(r.Framework) {
		return doc.Errorf(at.In("framework"), "%q is not a target framework; give one, such as net8.0", r.Framework)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Properties)) {
		if !propertyName.MatchString(name) {
			return doc.Errorf(at.In("properties", name), "%q cannot name an MSBuild property", name)
		}
	}
	if err := CheckEnv(doc, at, r.Env); err != nil {
		return err
	}
	return r.checkTest(doc, at)
}

func (r *Recipe) proto() *proto.Recipe {
	if r == nil {
		return nil
	}
	return &proto.Recipe{Projects: r.Projects, Solution: r.Solution, Framework: r.Framework,
		Properties: r.Properties, Env: r.Env, Setup: r.Setup.Proto(), TimeoutMs: r.Timeout.Milliseconds(), Test: r.testCommand()}
}

// Argv is a program and its arguments. No shell reads them.
type Argv []string

// DecodeStrict implements [strict.Decoder].
func (a *Argv) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind == yaml.ScalarNode || len(node.Content) == 0 {
		return errors.New(`give a list of the program and its arguments, such as [mytool, --flag]; no shell splits a line`)
	}
	return decode((*[]string)(a))
}

// Proto returns the command, or nil for none.
func (a Argv) Proto() *proto.Command {
	if len(a) == 0 {
		return nil
	}
	return &proto.Command{Argv: a}
}

// Commands is one command, or a list of them.
type Commands []Argv

// DecodeStrict implements [strict.Decoder].
func (c *Commands) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind == yaml.SequenceNode && (len(node.Content) == 0 || node.Content[0].Kind == yaml.SequenceNode) {
		return decode((*[]Argv)(c))
	}
	*c = make(Commands, 1)
	return decode(&(*c)[0])
}

// Proto returns the commands.
func (c Commands) Proto() []*proto.Command {
	var all []*proto.Command
	for _, argv := range c {
		all = append(all, argv.Proto())
	}
	return all
}

// maxEnv is the most variables in an env. A shell takes time with their square to start, and every command has them all.
const maxEnv = 1000

// CheckEnv checks the env of the entry at a place.
func CheckEnv(doc *strict.Doc, at strict.Place, env map[string]string) error {
	if len(env) > maxEnv {
		return doc.Errorf(at.In("env"), "env has %d variables, and the limit is %d; put such settings in a file", len(env), maxEnv)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !EnvName.MatchString(name) {
			return doc.Errorf(at.In("env", name), "%q cannot name an environment variable", name)
		}
	}
	return nil
}
