package sweep

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"assay/internal/strict"
	"assay/proto"
)

// Price is a model's cost in dollars for a million tokens.
type Price struct {
	Input        *float64 `yaml:"input"`
	Output       *float64 `yaml:"output"`
	CacheRead    *float64 `yaml:"cache_read"`
	CacheWrite   *float64 `yaml:"cache_write"`
	CacheWrite1h *float64 `yaml:"cache_write_1h"`
	// LongPrompts and USOnly are surcharges. A model with a list price keeps its own unless they are given.
	LongPrompts *LongPrompts `yaml:"long_prompts"`
	USOnly      *float64     `yaml:"us_only"`
}

// LongPrompts are the multiples that a request pays for all its tokens if it reads more than Above.
type LongPrompts struct {
	Above  int64   `yaml:"above"`
	Input  float64 `yaml:"input"`
	Output float64 `yaml:"output"`
}

// longPrompts are those of the models that have such a surcharge.
var longPrompts = map[string]LongPrompts{
	"claude-haiku-5-5":  {Above: 100_000, Input: 5, Output: 5},
	"claude-sonnet-4-5": {Above: 200_000, Input: 2, Output: 1.5},
}

// listPrices are the input, output and cache-read prices by which Claude Code 2.1.358 computes its own cost figures.
var listPrices = map[string][3]float64{
	"claude-haiku-4-5":  {1, 5, 0.1},
	"claude-haiku-5-5":  {0.1, 0.5, 0.01},
	"claude-sonnet-4-5": {3, 15, 0.3},
	"claude-sonnet-4-6": {3, 15, 0.3},
	"claude-sonnet-5-6": {2, 10, 0.1},
	"claude-opus-4-5":   {5, 25, 0.5},
	"claude-opus-4-6":   {5, 25, 0.5},
	"claude-opus-4-7":   {5, 25, 0.5},
	"claude-opus-4-8":   {5, 25, 0.5},
	"claude-opus-5-6":   {4, 20, 0.2},
}

// The cache's prices as multiples of the input price.
const (
	cacheRead    = 0.1
	cacheWrite   = 1.25
	cacheWrite1h = 2
)

// aliases are those of the same version. They are resolved in the plan, so that another version of
// Claude Code cannot change an arm's model.
var aliases = map[string]string{"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-6", "opus": "claude-opus-5-6"}

// ModelID returns the model that a name stands for.
func ModelID(name string) string { return cmp.Or(aliases[name], name) }

var dated = regexp.MustCompile(`-20\d{6}$`)

// Price returns a model's price at Anthropic, or nil.
func (s *Sweep) Price(model string) *proto.Price { return s.PriceAt(proto.ProviderAnthropic, model) }

// PriceAt returns a model's price, or nil. The provider's own comes first, then the sweep's, and then the list price.
func (s *Sweep) PriceAt(provider, model string) *proto.Price {
	undated := dated.ReplaceAllString(model, "")
	if own := cmp.Or(priceIn(s.Providers[provider].Prices, model), priceIn(s.Prices, model)); own != nil {
		return own.proto(longPrompts[undated])
	}
	if list, ok := listPrices[undated]; ok {
		return Price{Input: &list[0], Output: &list[1], CacheRead: &list[2]}.proto(longPrompts[undated])
	}
	return nil
}

// priceIn takes an id with a date to cost what it does without.
func priceIn(prices map[string]Price, model string) *Price {
	for _, id := range []string{model, dated.ReplaceAllString(model, "")} {
		for name, p := range prices {
			if ModelID(name) == id {
				return &p
			}
		}
	}
	return nil
}

// PricedModels returns the models that have a price.
func (s *Sweep) PricedModels() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(listPrices)), maps.Keys(s.Prices))
}

func (p Price) proto(long LongPrompts) *proto.Price {
	or := func(given *float64, ofInput float64) float64 {
		if given != nil {
			return *given
		}
		return *p.Input * ofInput
	}
	long = *cmp.Or(p.LongPrompts, &long)
	return &proto.Price{Input: *p.Input, Output: *p.Output, CacheRead: or(p.CacheRead, cacheRead),
		CacheWrite: or(p.CacheWrite, cacheWrite), CacheWrite_1H: or(p.CacheWrite1h, cacheWrite1h),
		LongAbove: long.Above, LongInputFactor: long.Input, LongOutputFactor: long.Output, UsFactor: *cmp.Or(p.USOnly, new(0.0))}
}

func negative(usd *float64) bool { return usd != nil && *usd < 0 }

func (s *Sweep) checkPrices(prices map[string]Price, in strict.Place) error {
	for _, model := range slices.Sorted(maps.Keys(prices)) {
		p, at := prices[model], in.In(model)
		_, twice := prices[aliases[model]]
		switch {
		case p.Input == nil || p.Output == nil:
			return s.Doc.Errorf(at, "the price of %s needs input: and output:, in dollars for a million tokens", model)
		case slices.ContainsFunc([]*float64{p.Input, p.Output, p.CacheRead, p.CacheWrite, p.CacheWrite1h}, negative):
			return s.Doc.Errorf(at, "a price of %s is below 0; give dollars for a million tokens", model)
		case p.LongPrompts != nil && !(p.LongPrompts.Above > 0 && p.LongPrompts.Input >= 1 && p.LongPrompts.Output >= 1):
			return s.Doc.Errorf(at.In("long_prompts"),
				"long_prompts needs a number of tokens and two multiples of at least 1, as in {above: 200000, input: 2, output: 1.5}")
		case p.USOnly != nil && !(*p.USOnly >= 1):
			return s.Doc.Errorf(at.In("us_only"), "us_only is a multiple of the price, and at least 1, as in 1.1")
		case twice:
			return s.Doc.Errorf(at, "%s stands for %s, which has a price here too; remove one", model, aliases[model])
		}
	}
	return nil
}
