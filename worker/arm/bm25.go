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

// newBM25 ranks the files of an index. The terms of a file's path count path_weight times.
func newBM25(x *termIndex, arm *proto.Arm) (ranker, error) {
	p := maps.Clone(proto.BM25Defaults)
	for name, text := range arm.Params {
		var err error
		p[name], err = strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, err
		}
	}
	k1, b, pathWeight := p["k1"], p["b"], p["path_weight"]
	weigh := func(p posting) float64 { return float64(p.inText) + pathWeight*float64(p.inPath) }
	var total float64
	for _, length := range x.lengths {
		total += weigh(length)
	}
	return func(_ context.Context, query string) (map[string]float64, error) {
		var terms []string
		eachTerm(query, func(term string) { terms = append(terms, term) })
		slices.Sort(terms)
		scores, files := map[string]float64{}, float64(len(x.paths))
		for _, term := range slices.Compact(terms) {
			hits := slices.DeleteFunc(slices.Clone(x.postings[term]), func(hit posting) bool { return weigh(hit) == 0 })
			having := float64(len(hits))
			idf := math.Log(1 + (files-having+0.5)/(having+0.5))
			for _, hit := range hits {
				count := weigh(hit)
				scores[x.paths[hit.file]] += idf * count * (k1 + 1) / (count + k1*(1-b+b*weigh(x.lengths[hit.file])*files/total))
			}
		}
		return scores, nil
	}, nil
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
