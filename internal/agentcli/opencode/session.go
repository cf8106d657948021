package opencode

import (
	"bytes"
	"encoding/binary"
)

const (
	database = ".local/share/opencode/opencode.db"
	log      = database + "-wal"
)

// Session is the SQLite database with its write-ahead log. A request is made from the database, so that has the calls' results.
func (CLI) Session(files map[string][]byte, _ string, _ []string) (map[string][]byte, bool) {
	return map[string][]byte{database: files[database], log: current(files[log])}, len(files[database]) > 0
}

// current cuts off the frames that SQLite has not yet overwritten since it began the log anew. What is left only
// grows from turn to turn, and so is stored once. A frame is current if it has the header's salt.
func current(wal []byte) []byte {
	const header, frameHeader = 32, 24
	if len(wal) < header {
		return nil
	}
	end, frame, salt := header, frameHeader+int(binary.BigEndian.Uint32(wal[8:])), wal[16:24]
	for end+frame <= len(wal) && bytes.Equal(wal[end+8:end+16], salt) {
		end += frame
	}
	return wal[:end]
}
