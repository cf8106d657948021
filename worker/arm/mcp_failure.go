package arm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"assay/proto"
)

const (
	// shownStderr is enough for a message with the stack trace that follows it.
	shownStderr = 1500
	listTimeout = 10 * time.Second
)

// explain adds to a server's failure the tools that it has, if a call names another, and the end of its standard error.
func (s *server) explain(ctx context.Context, err error, calls []*proto.Call, stderr []byte) error {
	if tools, listed := s.toolNames(ctx); listed {
		if i := slices.IndexFunc(calls, func(c *proto.Call) bool { return !slices.Contains(tools, c.Tool) }); i >= 0 {
			err = fmt.Errorf("%w; the server lists no tool %s, and has: %.600s", err, calls[i].Tool, cmp.Or(strings.Join(tools, ", "), "none"))
		}
	}
	if said := bytes.TrimSpace(stderr); len(said) > 0 {
		err = fmt.Errorf("%w; its standard error ends with: %s", err, proto.Text(string(said[max(0, len(said)-shownStderr):])))
	}
	return err
}

// toolNames asks a server that is being given up for its tools.
func (s *server) toolNames(ctx context.Context) (names []string, listed bool) {
	if s.client == nil {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, s.closePipes)()
	for tool, err := range s.client.Tools(ctx, nil) {
		if err != nil {
			return nil, false
		}
		names = append(names, tool.Name)
	}
	return names, true
}
