package sweep

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"assay/corpus"
	"assay/internal/strict"
	"assay/proto"
)

// Arm is an entry of a sweep's arms.
type Arm struct {
	Kind string `yaml:"kind"`
	// Extends names a built-in arm whose settings are this one's defaults.
	Extends      string            `yaml:"extends"`
	Run          corpus.Argv       `yaml:"run"`
	Calls        []Call            `yaml:"calls"`
	Files        strict.Strings    `yaml:"files"`
	Setup        corpus.Commands   `yaml:"setup"`
	Index        corpus.Commands   `yaml:"index"`
	Version      Version           `yaml:"version"`
	Env          map[string]string `yaml:"env"`
	Params       map[string]string `yaml:"params"`
	Timeout      time.Duration     `yaml:"timeout"`
	IndexTimeout time.Duration     `yaml:"index_timeout"`
	OKExit       []int32           `yaml:"ok_exit"`
	Extract      string            `yaml:"extract"`
	Format       string            `yaml:"format"`
	Session      *bool             `yaml:"session"`
	Install      string            `yaml:"install"`
	Image        string            `yaml:"image"`
	// Operations are for the performance suite, by name.
	Operations map[string]Operation `yaml:"operations"`

	// Agent names the CLI, whatever the suite's is.
	Agent       string            `yaml:"agent"`
	Provider    string            `yaml:"provider"`
	Model       string            `yaml:"model"`
	OtherModels strict.Strings    `yaml:"other_models"`
	Prompt      string            `yaml:"prompt"`
	Tools       []string          `yaml:"tools"`
	Servers     map[string]Server `yaml:"mcp_servers"`
	MaxTurns    int32             `yaml:"max_turns"`
	USD         float64           `yaml:"usd"`
	Stall       time.Duration     `yaml:"stall"`
	Busy        string            `yaml:"busy"`
	WarmUp      time.Duration     `yaml:"warm_up"`
	Verifies    []Verifier        `yaml:"verifies"`
	Edits       []Editor          `yaml:"edits"`
	Error       string            `yaml:"error"`
	Treatments

	// Varied are the keys of the settings that a matrix, an ablation or a suite has changed, and Without those that it has taken away.
	Varied, Without []string
}

// Call is one tool call of an mcp arm.
type Call struct {
	Tool      string         `yaml:"tool"`
	Arguments map[string]any `yaml:"arguments"`
}

// Version is a tool's version as text, or a command that prints it.
type Version struct {
	Text    string
	Command corpus.Argv
}

// DecodeStrict implements [strict.Decoder].
func (v *Version) DecodeStrict(node *yaml.Node, decode func(any) error) error {
	if node.Kind == yaml.ScalarNode {
		return decode(&v.Text)
	}
	return decode(&v.Command)
}

// over returns the arm with the settings that it leaves out taken from base. Maps are merged by key.
func (a Arm) over(base Arm) Arm {
	if a.Operations != nil {
		merged := map[string]Operation{}
		maps.Copy(merged, base.Operations)
		maps.Copy(merged, a.Operations)
		a.Operations = merged
	}
	inherited := fieldsOf(&base)
	for key, own := range fieldsOf(&a) {
		if own.IsZero() {
			own.Set(inherited[key])
		} else if given, ok := own.Interface().(map[string]string); ok {
			merged := map[string]string{}
			maps.Copy(merged, inherited[key].Interface().(map[string]string))
			maps.Copy(merged, given)
			own.Set(reflect.ValueOf(merged))
		}
	}
	return a
}

// Builtins returns the built-in arms of the [ArmSet] with a name.
func Builtins(question string) (map[string]Arm, error) {
	set, path := armSets[question], "arms/"+question+".yaml"
	if set == nil {
		return nil, fmt.Errorf("no suite has the built-in arms %q", question)
	}
	text, err := fs.ReadFile(set.Files, path)
	if err != nil {
		return nil, err
	}
	doc, err := strict.Parse(path, text)
	if err != nil {
		return nil, err
	}
	var arms map[string]Arm
	return arms, doc.Decode(&arms)
}

// Arm returns the settings of the arm that is named at a place in the file: the sweep's own entry,
// or the built-in arm for the kind of question. An entry without a kind adjusts the built-in arm of its name.
func (s *Sweep) Arm(name, question string, namedAt strict.Place) (Arm, error) {
	builtins, err := Builtins(question)
	if err != nil {
		return Arm{}, err
	}
	arm, own := s.Arms[name]
	at := strict.Place{"arms", name}
	base := arm.Extends
	if _, isBuiltin := builtins[name]; base == "" && arm.Kind == "" && isBuiltin {
		base = name
	}
	if _, ok := builtins[base]; ok {
		arm = arm.over(builtins[base])
		arm.Extends = base
	} else if base != "" {
		return Arm{}, s.Doc.Errorf(at.In("extends"), "no built-in arm %q for this suite; %s",
			base, strict.Suggest(base, slices.Collect(maps.Keys(builtins))))
	} else if !own {
		known := slices.AppendSeq(slices.Collect(maps.Keys(builtins)), maps.Keys(s.Arms))
		return Arm{}, s.Doc.Errorf(namedAt, "unknown arm %q for this suite; %s", name, strict.Suggest(name, known))
	}
	if err := s.checkArm(name, arm, question, at); err != nil {
		return arm, err
	}
	return s.without(name, arm)
}

// Proto returns the arm as a plan stores it, without the settings of an agent.
func (a Arm) Proto(name string) (*proto.Arm, error) {
	arm := &proto.Arm{
		Name: name, Kind: a.Kind, Run: a.Run.Proto(), Setup: a.Setup.Proto(), Index: a.Index.Proto(),
		Version: a.Version.Text, VersionCommand: a.Version.Command.Proto(), Env: a.Env, Params: a.Params,
		TimeoutMs: a.Timeout.Milliseconds(), IndexTimeoutMs: a.IndexTimeout.Milliseconds(), OkExit: a.OKExit,
		Extract: a.Extract, Format: a.Format, Session: a.Session != nil && *a.Session, Install: a.Install, Image: a.Image,
	}
	for _, call := range a.Calls {
		arguments, err := json.Marshal(call.Arguments)
		if err != nil {
			return nil, err
		}
		arm.Calls = append(arm.Calls, &proto.Call{Tool: call.Tool, Arguments: string(arguments)})
	}
	return arm, nil
}
