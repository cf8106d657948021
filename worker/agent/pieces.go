package agent

import (
	"bytes"
	"hash/crc32"
	"slices"

	"assay/proto"
)

// grown returns the pieces of a file that has grown from before, which is stored as those, and the blobs that are new.
func grown(data, before []byte, stored *proto.Pieces) (*proto.Pieces, [][]byte) {
	pieces := new(proto.Pieces)
	if stored != nil && bytes.HasPrefix(data, before) {
		pieces.Blobs, data = slices.Clone(stored.Blobs), data[len(before):]
	}
	if len(data) == 0 {
		return pieces, nil
	}
	pieces.Blobs = append(pieces.Blobs, proto.BlobID(data))
	return pieces, [][]byte{data}
}

const (
	// A patch's piece ends at about one line in cutLines, once it has leastPiece bytes.
	cutLines   = 64
	leastPiece = 8 << 10
)

// cut returns the pieces of a patch, and those of its blobs that are not among the stored ones. The cuts depend
// only on the lines around them, so a turn that changes one place leaves the pieces elsewhere as they were.
func cut(patch []byte, stored *proto.Pieces) (*proto.Pieces, [][]byte) {
	pieces, start, end := new(proto.Pieces), 0, 0
	var blobs [][]byte
	add := func() {
		id := proto.BlobID(patch[start:end])
		pieces.Blobs = append(pieces.Blobs, id)
		if !slices.Contains(stored.GetBlobs(), id) {
			blobs = append(blobs, patch[start:end])
		}
		start = end
	}
	for line := range bytes.Lines(patch) {
		if end-start >= leastPiece && (bytes.HasPrefix(line, []byte("diff --git ")) || crc32.ChecksumIEEE(line)%cutLines == 0) {
			add()
		}
		end += len(line)
	}
	if end > start {
		add()
	}
	return pieces, blobs
}
