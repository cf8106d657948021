package agent

import (
	"bytes"
	"hash/crc32"
	"slices"

	"assay/proto"
)

// additions is what a turn added to the files that only grow. It is stored as one blob, because the transcript and
// the session say much the same, and compress together to little more than one of them.
type additions struct {
	blob  []byte
	parts map[*proto.Pieces]*proto.Extent
}

// grow returns the pieces of a file that was before, and was stored as those. They are whole after [additions.seal].
func (a *additions) grow(data, before []byte, stored *proto.Pieces) *proto.Pieces {
	pieces := new(proto.Pieces)
	if stored != nil && bytes.HasPrefix(data, before) {
		pieces, data = proto.Clone(stored), data[len(before):]
	}
	if len(data) > 0 {
		if a.parts == nil {
			a.parts = map[*proto.Pieces]*proto.Extent{}
		}
		a.parts[pieces] = &proto.Extent{Start: int64(len(a.blob)), End: int64(len(a.blob) + len(data))}
		a.blob = append(a.blob, data...)
	}
	return pieces
}

// seal returns the blob, and adds it to the files that have a part in it.
func (a *additions) seal() []byte {
	id := proto.BlobID(a.blob)
	for pieces, part := range a.parts {
		pieces.Blobs, pieces.Parts = append(pieces.Blobs, id), append(pieces.Parts, part)
	}
	return a.blob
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
