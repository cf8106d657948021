package sweep

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"assay/internal/agentcli"
	"assay/internal/strict"
	"assay/proto"
)

// Treatments are what an agent is given besides its servers. One that is nil is left to the defaults, and one that is empty is off.
type Treatments struct {
	// Instructions and Hooks name files, and Skills and Plugins folders.
	Instructions *string        `yaml:"instructions"`
	SystemPrompt *string        `yaml:"system_prompt"`
	Skills       strict.Strings `yaml:"skills"`
	Plugins      strict.Strings `yaml:"plugins"`
	Hooks        *string        `yaml:"hooks"`
	Effort       *string        `yaml:"effort"`
	RepoSetup    *bool          `yaml:"repo_setup"`
	ToolSearch   *bool          `yaml:"tool_search"`
	Programs     strict.Strings `yaml:"programs"`
}

// SharedKeys are those that a suite with agents takes for all of them.
var SharedKeys = append([]string{proto.KeyAgent, "provider", "model", "prompt", "tools"},
	slices.Sorted(maps.Keys(fieldsOf(&Treatments{})))...)

// AgentDefaults are an entry of a sweep's agents, which applies to all arms under that agent.
type AgentDefaults struct {
	Provider    string         `yaml:"provider"`
	Model       string         `yaml:"model"`
	OtherModels strict.Strings `yaml:"other_models"`
	Prompt      string         `yaml:"prompt"`
	Tools       []string       `yaml:"tools"`
	MaxTurns    int32          `yaml:"max_turns"`
	USD         float64        `yaml:"usd"`
	Stall       time.Duration  `yaml:"stall"`
	Timeout     time.Duration  `yaml:"timeout"`
	Image       string         `yaml:"image"`
	Treatments
}

func (d AgentDefaults) arm() (a Arm) {
	fields := fieldsOf(&a)
	for key, value := range fieldsOf(&d) {
		fields[key].Set(value)
	}
	return a
}

// fieldsOf returns the fields of the struct that is pointed to, by their keys.
func fieldsOf(pointer any) map[string]reflect.Value {
	fields, v := map[string]reflect.Value{}, reflect.ValueOf(pointer).Elem()
	for _, f := range reflect.VisibleFields(v.Type()) {
		if key := f.Tag.Get("yaml"); key != "" {
			fields[key] = v.FieldByIndex(f.Index)
		}
	}
	return fields
}

// IsAgent reports whether a model drives the arm.
func (a Arm) IsAgent() bool { return slices.Contains(proto.AgentKinds, a.Kind) }

// namesAgent reports whether the arm keeps its agent in any suite. The kind claude only says that it is an agent.
func (a Arm) namesAgent() bool { return a.Agent != "" || a.Kind != proto.KindClaude }

// Agent returns an agent with the settings that it leaves out taken from its suite, and then from the defaults.
func (e *Suite) Agent(a, defaults Arm) Arm {
	return a.over(Arm{Provider: e.Provider, Model: e.Model, Prompt: e.Prompt, Tools: e.Tools, Treatments: e.Treatments}).over(defaults)
}

// Under returns an agent arm as a suite with these defaults runs it: with its agent as its kind, a provider, and all its settings.
func (s *Sweep) Under(name string, a Arm, e *Suite, defaults Arm) (Arm, error) {
	if a.namesAgent() {
		a.Kind = cmp.Or(a.Agent, a.Kind)
	} else {
		a.Kind = cmp.Or(cmp.Or(e.Agents...), a.Kind)
	}
	cli, model := agentcli.ByKind[a.Kind], defaults.Model
	speaks := cli.Traits().APIs
	defaults.Model, defaults.Provider = "", proto.ProviderOpenAI
	if slices.Contains(speaks, proto.APIMessages) {
		defaults.Provider = proto.ProviderAnthropic
	}
	a = e.Agent(a.over(s.Agents[a.Kind].arm()), defaults)
	api := s.API(a.Provider)
	if api == proto.APIMessages { // the suites' own models are Anthropic's
		a.Model = cmp.Or(a.Model, model)
	}
	switch {
	case !slices.Contains(speaks, api):
		return a, s.Doc.Errorf(s.PlaceOf(name, a.Kind, e, "provider"), "arm %q: %s speaks only %s, and the provider %s has api: %s; "+
			"give it another, as in agents: {%s: {provider: NAME}}", name, cli.Title(), strings.Join(speaks, " and "), a.Provider, api, a.Kind)
	case a.Model == "" && model != "":
		return a, s.Doc.Errorf(s.PlaceOf(name, a.Kind, e, "provider"), "arm %q needs model:, since %s has no default at %s; "+
			"to give all its arms one, add agents: {%s: {model: NAME}}", name, cli.Title(), a.Provider, a.Kind)
	case a.Provider == proto.ProviderOpenAI && strings.HasPrefix(ModelID(a.Model), "claude-") &&
		priceIn(s.Providers[a.Provider].Prices, ModelID(a.Model)) == nil:
		return a, s.Doc.Errorf(s.PlaceOf(name, a.Kind, e, "model"), "arm %q would ask openai for %s, which is Anthropic's; "+
			"give it another, as in agents: {%s: {model: NAME}}", name, a.Model, a.Kind)
	}
	return a, nil
}

// PlaceOf returns where an arm under an agent gets a setting from. If the file does not have it, that is where it gets the agent from.
func (s *Sweep) PlaceOf(arm, agent string, e *Suite, key string) strict.Place {
	own, shared := strict.Place{"arms", arm}, strict.Place{"agents", agent}
	places := []strict.Place{own.In(key), shared.In(key), e.Place.In(key), own.In(proto.KeyAgent), e.Place.In(proto.KeyAgent), own}
	for _, at := range places {
		if s.Doc.Has(at) {
			return at
		}
	}
	return e.Place.In("arms")
}

func (s *Sweep) checkAgentName(name string, at strict.Place) error {
	if !slices.Contains(proto.AgentKinds, name) {
		return s.Doc.Errorf(at, "unknown agent %q; %s", name, strict.Suggest(name, proto.AgentKinds))
	}
	return nil
}

func (s *Sweep) checkAgents() error {
	for _, name := range slices.Sorted(maps.Keys(s.Agents)) {
		at := strict.Place{"agents", name}
		if err := cmp.Or(s.checkAgentName(name, at), s.checkAgent(s.Agents[name].arm(), at)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sweep) checkSuiteAgents(e *Suite) error {
	at := e.Place.In(proto.KeyAgent)
	if len(e.Agents) == 0 && s.Doc.Has(at) {
		return s.Doc.Errorf(at, "agent names nothing; leave it out for Claude Code")
	}
	for i, name := range e.Agents {
		if err := s.checkAgentName(name, at.In(i)); err != nil {
			return err
		} else if slices.Contains(e.Agents[:i], name) {
			return s.Doc.Errorf(at.In(i), "%q is listed twice; remove one", name)
		}
	}
	return s.checkShared(e.Agent(Arm{}, Arm{}), e.Place)
}

var programName = regexp.MustCompile(`^\w[\w.@+-]*$`)

// checkShared checks the settings that a suite may have too.
func (s *Sweep) checkShared(a Arm, at strict.Place) error {
	for i, program := range a.Programs {
		if !programName.MatchString(program) {
			return s.Doc.Errorf(at.In("programs", i), "%q cannot name a program; give its name on the PATH alone", program)
		}
	}
	if a.Effort != nil && *a.Effort != "" && !toolName.MatchString(*a.Effort) {
		return s.Doc.Errorf(at.In("effort"), "%q cannot name an effort; give one such as low or high", *a.Effort)
	}
	return cmp.Or(s.checkModelAndPrompt(a.Model, a.Prompt, at), s.checkProvider(a.Provider, at))
}

// inferKind makes an agent of an entry that has a key which only agents take. One with a built-in arm's name adjusts that arm, and
// one with nearly such a name that no suite lists is taken for a slip, which would leave that arm as it is.
func (s *Sweep) inferKind(name string, e *Entry) error {
	fields := fieldsOf(&e.Arm)
	onlyForAgents := func(key string) bool {
		return !slices.Contains(processKeys, key) && key != "format" && (!fields[key].IsZero() || len(e.settings[key]) > 0)
	}
	if e.Kind != "" || e.Extends != "" || len(e.Run) > 0 || !slices.ContainsFunc(agentKeys, onlyForAgents) {
		return nil
	}
	var builtins []string
	for _, set := range armSets {
		if set.Files != nil {
			arms, _ := Builtins(set.Name) // a suite that uses a faulty set reports that
			builtins = slices.AppendSeq(builtins, maps.Keys(arms))
		}
	}
	if slices.Contains(builtins, name) {
		return nil
	}
	builtins = slices.Compact(slices.Sorted(slices.Values(builtins)))
	lists := func(e Suite) bool {
		return slices.ContainsFunc(e.Arms, func(ref ArmRef) bool { return ref.Arm == name })
	}
	for _, builtin := range builtins {
		near := strict.Suggest(name, []string{builtin})
		if strings.HasSuffix(near, "?") && len(name) > 3 && !slices.ContainsFunc(s.Suites, lists) { // any two short names are near
			return s.Doc.Errorf(strict.Place{"arms", name}, "arm %q needs kind: or extends:, since no suite lists it; %s", name, near)
		}
	}
	e.Kind = proto.KindClaude
	return nil
}
