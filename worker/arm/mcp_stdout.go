package arm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"sync"

	"assay/worker/sandbox"
)

// strays are the lines on a server's standard output that are no messages of the protocol.
type strays struct {
	mu    sync.Mutex
	count int
	first string
	// answer is one that looks like a damaged answer.
	answer string
}

var answerLike = regexp.MustCompile(`"(result|error)"\s*:|^\s*"jsonrpc"`)

func (s *strays) add(line []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	start := string(line[:min(len(line), 300)])
	s.count++
	if s.count == 1 {
		s.first = start
	}
	if answerLike.Match(line) {
		s.answer = start
	}
}

// take returns what has come since the last call.
func (s *strays) take() (count int, first, answer string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	count, first, answer = s.count, s.first, s.answer
	s.count, s.first, s.answer = 0, "", ""
	return count, first, answer
}

// copyMessages passes on the lines that are messages, as Claude Code does, and notes the others.
func copyMessages(to io.Writer, from io.Reader, others *strays) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, sandbox.MaxOutput)
	for lines.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		var message struct{ JSONRPC string }
		if json.Unmarshal(line, &message) == nil && message.JSONRPC != "" {
			if _, err := to.Write(append(bytes.Clone(line), '\n')); err != nil {
				return err
			}
		} else if len(line) > 0 {
			others.add(line)
		}
	}
	return lines.Err()
}
