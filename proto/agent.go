package proto

import (
	"cmp"
	"strings"
)

// DefaultEndpoint is the address of Anthropic's own API.
const DefaultEndpoint = "https://api.anthropic.com"

// OpenAIEndpoint is the address of OpenAI's own API.
const OpenAIEndpoint = "https://api.openai.com"

// The providers that a sweep need not declare.
const (
	ProviderAnthropic = "anthropic"
	ProviderOpenAI    = "openai"
)

// The APIs by which a model is called.
const (
	APIMessages  = "messages"
	APIResponses = "responses"
	APIChat      = "chat"
)

// ProviderName returns who serves the agent's models.
func (a *Agent) ProviderName() string { return cmp.Or(a.GetProvider(), ProviderAnthropic) }

// APIName returns the API by which the agent's models are called.
func (a *Agent) APIName() string { return cmp.Or(a.GetApi(), APIMessages) }

// PriceName returns the name under which a budget has the price of one of the agent's models.
func (a *Agent) PriceName(model string) string {
	if a.GetProvider() == "" {
		return model
	}
	return model + " at " + a.Provider
}

// USFactor is what a request that is served in the US only costs, as a multiple of the price.
const USFactor = 1.1

// AsksIfDone ends the default prompts of the loop suite, as they stand in an arm's settings and so in its rollouts' keys.
const AsksIfDone = "and then say whether the change is done."

// statusRequest follows [AsksIfDone]. It is kept out of the keys, so that rollouts billed without it stay reusable.
const statusRequest = " End with a line that is only STATUS: DONE or only STATUS: NOT DONE."

// Template returns the template of the prompt that is sent.
func (a *Agent) Template() string {
	if strings.HasSuffix(a.Prompt, AsksIfDone) {
		return a.Prompt + statusRequest
	}
	return cmp.Or(a.Prompt, "{{query}}")
}

// The limits that can end a rollout.
const (
	LimitTurns = "turns"
	LimitTime  = "time"
	LimitUSD   = "usd"
	// LimitOutput is the limit on what any subject may print in one attempt, or on the model's tokens in one answer.
	LimitOutput = "output"
	// LimitContext is the model's context window.
	LimitContext = "context"
	// LimitRefusal stands for a model that refuses to go on.
	LimitRefusal = "refusal"
)

// Paid reports whether the toolset's jobs call the real model.
func (t *Toolset) Paid() bool { return t.GetArm().GetAgent() != nil && !t.Rehearsal }

// Models returns the models that the agent may call.
func (a *Agent) Models() []string { return append([]string{a.Model}, a.OtherModels...) }

// Tokens returns all the tokens that the request read and wrote.
func (s *Spend) Tokens() int64 { return s.Input + s.Output + s.CacheRead + s.CacheWrite }

// PaidArm returns an arm of the plan that calls the real model, or nil.
func (p *Plan) PaidArm() *Arm {
	for _, s := range p.Suites {
		if agents := s.Agents(); len(agents) > 0 && !p.Rehearsal {
			return agents[0]
		}
	}
	return nil
}

// AgentVersion is the tool version of an arm of kind claude: the CLI's, and that of the arm's own tool if it has one.
func AgentVersion(cli, tool string) string {
	return strings.TrimSuffix("Claude Code "+cli+"; "+tool, "; ")
}

// CLI returns the version of the agent's CLI that the probe found, without the CLI's name.
func (p *Probe) CLI() string {
	cli, _, _ := strings.Cut(p.Version, ";")
	return cli[strings.LastIndexByte(cli, ' ')+1:]
}

// PiecesOf returns what an artifact of the checkpoint is made of.
func (c *Checkpoint) PiecesOf(artifact string) *Pieces {
	if pieces, ok := c.GetPieces()[artifact]; ok {
		return pieces
	}
	return &Pieces{Blobs: []string{c.GetArtifacts()[artifact]}}
}
