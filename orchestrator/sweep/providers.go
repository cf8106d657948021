package sweep

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/internal/strict"
	"assay/proto"
)

// Provider is who serves models. Its address and key are a worker's settings, and never a sweep's.
type Provider struct {
	API    string           `yaml:"api"`
	Prices map[string]Price `yaml:"prices"`
}

var (
	apis = []string{proto.APIMessages, proto.APIResponses, proto.APIChat}
	// builtinAPIs are those that each built-in provider has, with its default first.
	builtinAPIs = map[string][]string{
		proto.ProviderAnthropic: {proto.APIMessages}, proto.ProviderOpenAI: {proto.APIResponses, proto.APIChat},
	}
	providerName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
	// workersOwn has the keys that are likely tries at a worker's variables, by the end of the variable's name.
	workersOwn = map[string]*regexp.Regexp{
		"URL": regexp.MustCompile(`(?i)url|endpoint|address|host|base`), "KEY": regexp.MustCompile(`(?i)key|token|secret|auth`),
	}
)

// API returns the one by which a provider is called, or nothing for a provider that is unknown.
func (s *Sweep) API(provider string) string {
	return cmp.Or(s.Providers[provider].API, cmp.Or(builtinAPIs[provider]...))
}

// refuseCredentials comes before the file is decoded, which would only call such a key unknown.
func (s *Sweep) refuseCredentials() error {
	for _, name := range s.Doc.Keys(strict.Place{"providers"}) {
		at, variable := strict.Place{"providers", name}, strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if builtinAPIs[name] == nil {
			variable = "PROVIDER_" + variable
		}
		for _, key := range s.Doc.Keys(at) {
			for _, end := range slices.Sorted(maps.Keys(workersOwn)) {
				if workersOwn[end].MatchString(key) {
					return s.Doc.Errorf(at.In(key), "a sweep is stored and shared, so it has no address or key; "+
						"remove %s, and set ASSAY_%s_%s where the worker runs", key, variable, end)
				}
			}
		}
	}
	return nil
}

func (s *Sweep) checkProviders() error {
	for _, name := range slices.Sorted(maps.Keys(s.Providers)) {
		at, api := strict.Place{"providers", name}, s.API(name)
		switch builtin := builtinAPIs[name]; {
		case !providerName.MatchString(name):
			return s.Doc.Errorf(at, "%q cannot name a provider; use lower-case letters, digits and -", name)
		case api == "":
			return s.Doc.Errorf(at, "provider %s needs api: with one of %s; most servers have chat", name, strings.Join(apis, ", "))
		case !slices.Contains(apis, api):
			return s.Doc.Errorf(at.In("api"), "unknown api %q; %s", api, strict.Suggest(api, apis))
		case builtin != nil && !slices.Contains(builtin, api):
			return s.Doc.Errorf(at.In("api"), "%s is called by %s; for a server with %s, declare a provider under another name",
				name, strings.Join(builtin, " or "), api)
		}
		if err := s.checkPrices(s.Providers[name].Prices, at.In("prices")); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sweep) checkProvider(name string, at strict.Place) error {
	if name == "" || s.API(name) != "" {
		return nil
	}
	known := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(builtinAPIs)), maps.Keys(s.Providers)))))
	return s.Doc.Errorf(at.In("provider"), "unknown provider %q; declare it under providers:, or check the name: %s",
		name, strict.Suggest(name, known))
}
