package arm

import (
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"assay/proto"
)

type posting struct {
	file  int
	count float64
}

// newBM25 indexes each source file as one document. The terms of its path count path_weight times.
func newBM25(ctx context.Context, t *tree, arm *proto.Arm) (ranker, error) {
	p := maps.Clone(proto.BM25Defaults)
	for name, text := range arm.Params {
		var err error
		if p[name], err = strconv.ParseFloat(text, 64); err != nil {
			return nil, err
		}
	}
	k1, b, pathWeight := p["k1"], p["b"], p["path_weight"]
	var paths []string
	var lengths []float64
	var total float64
	index := map[string][]posting{}
	err := t.eachSource(ctx, func(path, text string) {
		counts, length := map[string]float64{}, 0.0
		eachTerm(text, func(term string) { counts[term]++; length++ })
		eachTerm(path, func(term string) { counts[term] += pathWeight; length += pathWeight })
		for term, count := range counts {
			if count > 0 {
				index[term] = append(index[term], posting{len(paths), count})
			}
		}
		paths, lengths, total = append(paths, path), append(lengths, length), total+length
	})
	return func(_ context.Context, query string) (map[string]float64, error) {
		var terms []string
		eachTerm(query, func(term string) { terms = append(terms, term) })
		slices.Sort(terms)
		scores, files := map[string]float64{}, float64(len(paths))
		for _, term := range slices.Compact(terms) {
			having := float64(len(index[term]))
			idf := math.Log(1 + (files-having+0.5)/(having+0.5))
			for _, hit := range index[term] {
				scores[paths[hit.file]] += idf * hit.count * (k1 + 1) / (hit.count + k1*(1-b+b*lengths[hit.file]*files/total))
			}
		}
		return scores, nil
	}, err
}

// eachTerm yields each identifier in lower case and, if it has several, its parts: HTTPClient2 gives
// httpclient2, http and client2. Single characters are dropped.
func eachTerm(text string, yield func(string)) {
	emit := func(term string) {
		if len(term) > 1 {
			yield(strings.ToLower(term))
		}
	}
	for word := range strings.FieldsFuncSeq(text, isNotAlphanumeric) {
		emit(word)
		start, previous, previousAt := 0, rune(0), 0
		for i, r := range word {
			switch {
			case i > 0 && unicode.IsUpper(r) && !unicode.IsUpper(previous):
				emit(word[start:i])
				start = i
			case unicode.IsLower(r) && unicode.IsUpper(previous) && previousAt > start:
				emit(word[start:previousAt])
				start = previousAt
			}
			previous, previousAt = r, i
		}
		if start > 0 {
			emit(word[start:])
		}
	}
}

func isNotAlphanumeric(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
