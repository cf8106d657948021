package arm

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/proto"
)

// posting counts a term in one file.
type posting struct{ file, inText, inPath int32 }

// termIndex has each source file of a tree as one document. No parameter of bm25 shapes it, so all bm25 arms share it.
type termIndex struct {
	key   string
	paths []string
	// lengths counts all the terms of each file.
	lengths  []posting
	postings map[string][]posting
	// bytes is about how much memory it takes, and elapsed how long it took to build.
	bytes   int
	elapsed time.Duration
}

func buildTermIndex(ctx context.Context, t *tree, key string) (*termIndex, error) {
	began, x := time.Now(), &termIndex{key: key, postings: map[string][]posting{}}
	err := t.eachSource(ctx, func(path, text string) {
		length := posting{file: int32(len(x.paths))}
		of := func(term string) *posting {
			list := x.postings[term]
			if len(list) == 0 {
				x.bytes += 80
			}
			if len(list) == 0 || list[len(list)-1].file != length.file {
				list, x.bytes = append(list, posting{file: length.file}), x.bytes+16
				x.postings[strings.Clone(term)] = list // or the key would keep the file's whole text
			}
			return &list[len(list)-1]
		}
		eachTerm(text, func(term string) { of(term).inText++; length.inText++ })
		eachTerm(path, func(term string) { of(term).inPath++; length.inPath++ })
		x.paths, x.lengths = append(x.paths, path), append(x.lengths, length)
	})
	x.elapsed = time.Since(began)
	return x, err
}

// maxIndexBytes bounds the indexes that a worker remembers.
const maxIndexBytes = 256 << 20

// termIndexes are the latest indexes, oldest first.
var termIndexes struct {
	sync.Mutex
	kept []*termIndex
	// building has the arms of one task wait for the first of them.
	building turns
}

// sharedTermIndex returns the tree's index, and builds it unless this worker remembers it.
func sharedTermIndex(ctx context.Context, t *tree) (*termIndex, error) {
	parts := slices.Clone(t.extensions)
	for _, e := range t.files {
		parts = append(parts, e.Path, e.Mode, e.ID)
	}
	key, all := proto.Hash(parts...), &termIndexes
	end, err := all.building.take(ctx, key)
	if err != nil {
		return nil, err
	}
	defer end()
	all.Lock()
	kept := slices.Clone(all.kept)
	all.Unlock()
	if i := slices.IndexFunc(kept, func(k *termIndex) bool { return k.key == key }); i >= 0 {
		return kept[i], nil
	}
	x, err := buildTermIndex(ctx, t, key)
	if err != nil {
		return nil, err
	}
	all.Lock()
	defer all.Unlock()
	bytes := x.bytes
	for i, k := range slices.Backward(all.kept) {
		bytes += k.bytes
		if bytes > maxIndexBytes {
			all.kept = slices.Delete(all.kept, 0, i+1)
			break
		}
	}
	all.kept = append(all.kept, x)
	return x, nil
}
