package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
)

// IndexFile is what an index file lists.
type IndexFile struct {
	// Paths of a sparse index include whole folders, which end in a slash.
	Paths []string
	// Shared names the file in the same folder that has the other paths of a split index. Some of those may have been removed since.
	Shared string
}

// The sizes and flags of an index file, as gitformat-index(5) gives them for SHA-1.
const (
	idSize       = 20
	headerSize   = 12
	flagsAt      = 40 + idSize
	flagExtended = 0x4000
)

// maxPathBytes bounds all paths together: in version 4 a small file can spell out many long ones.
const maxPathBytes = 128 << 20

var errIndexFile = errors.New("not a whole index file")

// ParseIndex reads an index file of version 2, 3 or 4 without git, so the file may be anybody's.
// It refuses one with more paths than the limit.
func ParseIndex(data []byte, limit int) (*IndexFile, error) {
	if len(data) < headerSize+idSize || string(data[:4]) != "DIRC" {
		return nil, errIndexFile
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 || int64(count) > int64(limit) {
		return nil, errIndexFile
	}
	index, rest, name := new(IndexFile), data[headerSize:len(data)-idSize], ""
	room := maxPathBytes
	for range count {
		var size int
		name, size = indexEntry(rest, version, name)
		room -= len(name)
		if size == 0 || size > len(rest) || room < 0 {
			return nil, errIndexFile
		}
		index.Paths, rest = append(index.Paths, name), rest[size:]
	}
	if len(rest) >= 8+idSize && string(rest[:4]) == "link" { // git writes this extension first
		index.Shared = "sharedindex." + hex.EncodeToString(rest[8:8+idSize])
	}
	return index, nil
}

// indexEntry returns the path of the entry that data starts with, and its size, which is 0 if it is not whole.
func indexEntry(data []byte, version uint32, previous string) (name string, size int) {
	at := flagsAt + 2
	if len(data) >= at && binary.BigEndian.Uint16(data[flagsAt:])&flagExtended != 0 {
		at += 2
	}
	if version == 4 { // the path starts as the previous one does, but for a number of bytes at its end
		dropped, more := -1, true
		for ; more; at++ {
			if at >= len(data) || dropped > len(previous) {
				return "", 0
			}
			dropped, more = (dropped+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0
		}
		if dropped > len(previous) {
			return "", 0
		}
		name = previous[:len(previous)-dropped]
	}
	end, _, whole := bytes.Cut(data[min(at, len(data)):], []byte{0})
	if !whole {
		return "", 0
	}
	size = at + len(end) + 1
	if version < 4 {
		size = (size + 7) &^ 7
	}
	return name + string(end), size
}
