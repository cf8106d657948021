package arm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/placeholder"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/sandbox"
)

// server is an MCP server on the standard streams of a process in the session's box.
type server struct {
	client *mcp.ClientSession
	pipes  []io.Closer
	stderr *sandbox.Capped
	logged int
	exited chan struct{}
}

func (s *Session) startServer(ctx context.Context, a *attempt.Attempt) error {
	argv := s.shell.values.FillAll(s.arm.Run.Argv)
	a.Logf("$ %s", quoted(argv))
	stdin, requests := io.Pipe()
	responses, stdout := io.Pipe()
	srv := &server{pipes: []io.Closer{stdin, requests, responses}, stderr: &sandbox.Capped{Limit: 1 << 20}, exited: make(chan struct{})}
	process, err := s.shell.box.Start(ctx, sandbox.Cmd{Argv: argv, Env: s.shell.env, Stdin: stdin, Stdout: stdout, Stderr: srv.stderr})
	if err != nil {
		return err
	}
	s.server = srv
	go func() {
		defer close(srv.exited)
		exit, err := process.Wait()
		if err == nil {
			err = fmt.Errorf("the server ended with exit status %d", exit.Code)
		}
		stdout.CloseWithError(err)
		stdin.CloseWithError(err)
	}()
	// Without this, a server that never reads would block the write of a request beyond any deadline.
	defer context.AfterFunc(ctx, srv.closePipes)()
	client := mcp.NewClient(&mcp.Implementation{Name: "assay", Version: "1"}, nil)
	srv.client, err = client.Connect(ctx, &mcp.IOTransport{Reader: responses, Writer: requests}, nil)
	return err
}

func (s *server) closePipes() {
	for _, p := range s.pipes {
		_ = p.Close()
	}
}

// close is called once the box is closed, or by a job that gives the server up.
func (s *server) close() {
	s.closePipes()
	if s.client != nil {
		_ = s.client.Close()
	}
}

// askServer makes the arm's calls in order. The answer is the text of them all.
func (s *Session) askServer(ctx context.Context, a *attempt.Attempt, values placeholder.Values) (reply Reply, err error) {
	limited, cancel := context.WithTimeout(ctx, limit(s.arm.TimeoutMs, DefaultTimeout))
	defer cancel()
	defer func() {
		if srv := s.server; srv != nil && len(srv.stderr.Bytes()) > srv.logged {
			said := srv.stderr.Bytes()
			a.Logf("%s", said[srv.logged:])
			srv.logged = len(said)
		}
	}()
	if s.server == nil {
		if err := s.startServer(limited, a); err != nil {
			return reply, attempt.Lost(proto.ReasonCrash, "the MCP server did not start: %w", err)
		}
	}
	defer context.AfterFunc(limited, s.server.closePipes)()
	if info := s.server.client.InitializeResult().ServerInfo; info != nil {
		reply.Version = proto.Text(strings.TrimSpace(info.Name + " " + info.Version))
	}
	text, began := &sandbox.Capped{Limit: sandbox.MaxOutput}, time.Now()
	for _, call := range s.arm.Calls {
		if err = s.server.call(limited, a, call, values, text); err != nil {
			break
		}
	}
	reply.Text, reply.Truncated, reply.Elapsed = text.Bytes(), text.Cut(), time.Since(began)
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		reply.TimedOut, err = true, nil
	}
	return reply, err
}

func (s *server) call(ctx context.Context, a *attempt.Attempt, call *proto.Call, values placeholder.Values, out io.Writer) error {
	arguments := map[string]any{}
	if call.Arguments != "null" {
		decoder := json.NewDecoder(strings.NewReader(call.Arguments))
		decoder.UseNumber() // a float would round a long id
		if err := decoder.Decode(&arguments); err != nil {
			return err
		}
	}
	filled, _ := json.Marshal(fillJSON(arguments, values))
	a.Logf("call %s %s", call.Tool, filled)
	result, err := s.client.CallTool(ctx, &mcp.CallToolParams{Name: call.Tool, Arguments: json.RawMessage(filled)})
	if err != nil {
		return attempt.Lost(proto.ReasonCrash, "call %s: %w", call.Tool, err)
	}
	var texts []string
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			texts = append(texts, c.Text)
		case *mcp.ResourceLink:
			texts = append(texts, c.URI)
		}
	}
	if len(texts) == 0 && result.StructuredContent != nil {
		structured, _ := json.Marshal(result.StructuredContent)
		texts = append(texts, string(structured))
	}
	text := strings.Join(texts, "\n")
	if _, err := io.WriteString(out, strings.TrimSuffix(text, "\n")+"\n"); err != nil || !result.IsError {
		return err
	}
	return attempt.Lost(proto.ReasonCrash, "%s reported an error: %.600s", call.Tool, text)
}

// fillJSON fills in the strings of a decoded JSON value. A string that is nothing but {{limit}},
// {{rollout}}, {{depth}} or a parameter becomes a number if its value is one; the query always stays text.
func fillJSON(value any, values placeholder.Values) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = fillJSON(v[key], values)
		}
	case []any:
		for i := range v {
			v[i] = fillJSON(v[i], values)
		}
	case string:
		filled := values.Fill(v)
		alone := v == "{{limit}}" || v == "{{rollout}}" || v == "{{depth}}" || (strings.HasPrefix(v, "{{params.") && strings.Index(v, "}}") == len(v)-2)
		if _, err := json.Marshal(json.Number(filled)); alone && filled != "" && err == nil {
			return json.Number(filled)
		}
		return filled
	}
	return value
}
