package gateway

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"strings"

	"assay/internal/fault"
	"assay/proto"
)

// The only places that Anthropic's credential and address come from. Each other [Provider] has variables like the first three.
const (
	KeyVariable     = "ASSAY_ANTHROPIC_KEY"
	KeyFileVariable = "ASSAY_ANTHROPIC_KEY_FILE"
	URLVariable     = "ASSAY_ANTHROPIC_URL"
	// WorkspaceVariable is for a key that belongs to several workspaces.
	WorkspaceVariable = "ASSAY_ANTHROPIC_WORKSPACE"
)

// Provider is the name of who serves a model. A sweep gives only the name: the address and the key are the worker's.
type Provider string

// Anthropic is the provider of an agent that names none.
const Anthropic Provider = proto.ProviderAnthropic

// ProviderOf returns who serves an agent's models.
func ProviderOf(agent *proto.Agent) Provider { return Provider(agent.ProviderName()) }

// builtIn has the addresses of the providers that need no declaring. They need a key, and any other needs an address.
var builtIn = map[Provider]string{Anthropic: proto.DefaultEndpoint, proto.ProviderOpenAI: proto.OpenAIEndpoint}

// variable returns the name of the provider's KEY, KEY_FILE or URL.
func (p Provider) variable(setting string) string {
	name := strings.ToUpper(strings.ReplaceAll(string(p), "-", "_"))
	if builtIn[p] == "" {
		name = "PROVIDER_" + name
	}
	return "ASSAY_" + name + "_" + setting
}

// Missing says what a machine without the provider's upstream lacks, and which variable to set.
func (p Provider) Missing() string {
	if builtIn[p] == "" {
		return "no address for the provider " + string(p) + "; set " + p.variable("URL")
	}
	return "no key; set " + p.variable("KEY") + " or " + p.variable("KEY_FILE")
}

var (
	ownVariable = regexp.MustCompile(`^ASSAY_(ANTHROPIC|OPENAI|PROVIDER)_`)
	declaredURL = regexp.MustCompile(`^ASSAY_PROVIDER_([A-Z0-9_]+)_URL$`)
	// withdrawn has the variables that Withdraw took.
	withdrawn = map[string]string{}
)

// variables returns those of all providers, withdrawn or not.
func variables() map[string]string {
	all := inEnvironment()
	for name, value := range withdrawn {
		all[name] = cmp.Or(value, all[name])
	}
	return all
}

func inEnvironment() map[string]string {
	found := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); ownVariable.MatchString(name) {
			found[name] = strings.TrimSpace(value)
		}
	}
	return found
}

// Withdraw takes the variables of all providers out of the environment, so that no program which this one starts
// inherits them. [FromEnvironment] still finds them. Call it first in main.
func Withdraw() {
	withdrawn = inEnvironment()
	for name := range withdrawn {
		_ = os.Unsetenv(name)
	}
}

func (p Provider) address() string { return cmp.Or(variables()[p.variable("URL")], builtIn[p]) }

// Endpoint returns the address that this machine's requests go to, or would go to with a key, as outcomes record it.
// It is empty for a provider without an address.
func (p Provider) Endpoint() (string, error) {
	if p.address() == "" {
		return "", nil
	}
	u, err := p.newUpstream(p.address(), "")
	if err != nil {
		return "", err
	}
	return u.Endpoint(), nil
}

// key returns the provider's key, if it has one, and says where that is.
func (p Provider) key() (key, source string, err error) {
	direct, inFile := p.variable("KEY"), p.variable("KEY_FILE")
	key, file := variables()[direct], variables()[inFile]
	switch {
	case key != "":
		return key, "in " + direct, nil
	case file == "":
		return "", "none", nil
	}
	data, err := os.ReadFile(file)
	key = strings.TrimSpace(strings.TrimPrefix(string(data), "\uFEFF"))
	if err != nil || key == "" {
		return "", "", fault.Inputf("%s must name a file that contains the key: %w", inFile, cmp.Or(err, errors.New("it is empty")))
	}
	return key, "in the file that " + inFile + " names", nil
}

// fromEnvironment returns nil if what [Provider.Missing] names is missing.
func (p Provider) fromEnvironment() (*Upstream, error) {
	key, source, err := p.key()
	if err != nil || p.address() == "" || (key == "" && builtIn[p] != "") {
		return nil, err
	}
	u, err := p.newUpstream(p.address(), key)
	if err != nil {
		return nil, err
	}
	u.Source = source
	if p == Anthropic {
		u.workspace = variables()[WorkspaceVariable]
	}
	if strings.ContainsFunc(u.workspace, isUnusual) {
		return nil, fault.Inputf("%s has a space or an unusual character in it; give the workspace's id, such as wrkspc_01", WorkspaceVariable)
	}
	if u.workspace != "" {
		u.Source += ", for the workspace " + u.workspace
	}
	if u.Endpoint() != builtIn[p] {
		u.Source += ", for the API at " + u.Endpoint()
	}
	return u, nil
}

// FromEnvironment returns Anthropic's upstream as the variables describe it, or nil if they give no credential.
func FromEnvironment() (*Upstream, error) { return Anthropic.fromEnvironment() }

// OthersFromEnvironment returns the upstreams of the other providers that the variables describe.
func OthersFromEnvironment() (map[Provider]*Upstream, error) {
	providers := []Provider{proto.ProviderOpenAI}
	for name := range variables() {
		found := declaredURL.FindStringSubmatch(name)
		if found == nil {
			continue
		}
		p := Provider(strings.ToLower(strings.ReplaceAll(found[1], "_", "-")))
		if builtIn[p] != "" {
			return nil, fault.Inputf("%s is not read, since that provider is built in; set %s instead", name, p.variable("URL"))
		}
		providers = append(providers, p)
	}
	others := map[Provider]*Upstream{}
	for _, p := range providers {
		u, err := p.fromEnvironment()
		if err != nil {
			return nil, err
		}
		if u != nil {
			others[p] = u
		}
	}
	return others, nil
}
