// Package mask hides the values of arms' environment variables, which may be secrets, in what is passed on.
package mask

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"assay/proto"
)

// Mark stands for a value.
const Mark = "***"

// A value is sought in other text only from these lengths on, since a shorter one is as likely an ordinary word or phrase.
const (
	shortestWord   = 8
	shortestPhrase = 16
)

// Mask hides the values of some arms wherever a text repeats them. The zero value hides nothing.
type Mask struct{ replacer *strings.Replacer }

// OfPlan returns the mask for all of a plan's arms.
func OfPlan(p *proto.Plan) Mask { return Of(armsOf(p)...) }

// Of returns the mask for arms.
func Of(arms ...*proto.Arm) Mask {
	forms := map[string]bool{}
	for _, env := range envsOf(arms) {
		for _, value := range env {
			if len(value) < shortestWord || (len(value) < shortestPhrase && strings.Contains(value, " ")) {
				continue
			}
			// A transcript has it as JSON, and a log may quote that once more.
			for _, form := range append(asJSON(value), value) {
				forms[form] = true
				for _, twice := range asJSON(form) {
					forms[twice] = true
				}
			}
		}
	}
	if len(forms) == 0 {
		return Mask{}
	}
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(forms), longestFirst) {
		pairs = append(pairs, form, Mark)
	}
	return Mask{strings.NewReplacer(pairs...)}
}

// asJSON returns the insides of a JSON string with the value, with and without HTML's characters escaped.
func asJSON(value string) (forms []string) {
	for _, html := range []bool{false, true} {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(html)
		_ = encoder.Encode(value) // a string can always be encoded
		forms = append(forms, text.String()[1:text.Len()-2])
	}
	return forms
}

// Empty reports whether the mask leaves every text as it is.
func (m Mask) Empty() bool { return m.replacer == nil }

// Text returns a text without the values.
func (m Mask) Text(text string) string {
	if m.Empty() {
		return text
	}
	return m.replacer.Replace(text)
}

// Plan hides, in place, all values in a plan.
func Plan(p *proto.Plan) {
	p.Sweep = Sweep(p)
	Arms(armsOf(p)...)
}

// Arms hides, in place, all values in arms.
func Arms(arms ...*proto.Arm) {
	for _, env := range envsOf(arms) {
		for name := range env {
			env[name] = Mark
		}
	}
}

// IsHidden reports whether an arm has a value that is hidden already.
func IsHidden(arm *proto.Arm) bool {
	return slices.ContainsFunc(envsOf([]*proto.Arm{arm}), func(env map[string]string) bool {
		return slices.Contains(slices.Collect(maps.Values(env)), Mark)
	})
}

func armsOf(p *proto.Plan) (arms []*proto.Arm) {
	for _, s := range p.GetSuites() {
		arms = append(append(arms, s.Arms...), s.Judge, s.Minimums.GetTool())
	}
	return arms
}

func envsOf(arms []*proto.Arm) (envs []map[string]string) {
	for _, arm := range arms {
		envs = append(envs, arm.GetEnv())
		for _, server := range arm.GetAgent().GetMcpServers() {
			envs = append(envs, server.GetEnv())
		}
	}
	return envs
}
