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
	"assay/internal/term"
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
	strays strays
	exited chan struct{}
	// startUp is the time from its start to the end of the handshake.
	startUp time.Duration
}

func (s *Session) startServer(ctx context.Context, a *attempt.Attempt) (err error) {
	argv := s.shell.values.FillAll(s.arm.Run.Argv)
	a.Logf("$ %s", quoted(argv))
	s.server, err = s.connect(ctx, argv, s.shell.env)
	return err
}

// connect also returns a server that started and did not answer.
func (s *Session) connect(ctx context.Context, argv []string, env map[string]string) (*server, error) {
	stdin, requests := io.Pipe()
	printed, stdout := io.Pipe()
	responses, messages := io.Pipe()
	srv := &server{
		pipes: []io.Closer{stdin, requests, printed, responses}, stderr: &sandbox.Capped{Limit: 1 << 20}, exited: make(chan struct{}),
	}
	began := time.Now()
	process, err := s.shell.box.Start(ctx, sandbox.Cmd{Argv: argv, Env: env, Stdin: stdin, Stdout: stdout, Stderr: srv.stderr})
	if err != nil {
		return nil, err
	}
	go func() { messages.CloseWithError(copyMessages(messages, printed, &srv.strays)) }()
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
	srv.startUp = time.Since(began)
	return srv, err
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

// askServer makes the arm's calls in order. The answer is the content of them all.
func (s *Session) askServer(ctx context.Context, a *attempt.Attempt, values placeholder.Values) (Reply, error) {
	limited, cancel := context.WithTimeout(ctx, limit(s.arm.TimeoutMs, DefaultTimeout))
	defer cancel()
	reply, err := s.callAll(limited, a, values)
	if s.server == nil {
		return reply, err
	}
	before := s.server.logged
	damaged := s.logServer(a)
	switch {
	case err == nil || !errors.Is(limited.Err(), context.DeadlineExceeded):
	case damaged != "":
		err = attempt.Lost(proto.ReasonUnreadable, "the MCP server's answer is not one line of JSON: %q", damaged)
	case s.server.client != nil:
		reply.TimedOut, err = true, nil
	}
	if err != nil {
		err = s.server.explain(ctx, err, s.arm.Calls, s.server.stderr.Bytes()[before:])
	}
	return reply, err
}

// logServer logs what the server has printed beside its answers, and returns a line of that which looks like one.
func (s *Session) logServer(a *attempt.Attempt) (damaged string) {
	srv := s.server
	if said := srv.stderr.Bytes(); len(said) > srv.logged {
		a.Logf("%s", said[srv.logged:])
		srv.logged = len(said)
	}
	count, first, damaged := srv.strays.take()
	if count == 0 {
		return ""
	}
	warning := fmt.Sprintf("the MCP server of %s printed %s to its standard output that Assay skipped, such as %q; "+
		"logs belong on standard error", a.Job.Arm, term.Count(count, "line"), first)
	a.Logf("%s", warning)
	if _, told := s.tools.warned.LoadOrStore(a.Job.Arm, true); !told && s.tools.Warn != nil {
		s.tools.Warn(warning)
	}
	return damaged
}

func (s *Session) callAll(ctx context.Context, a *attempt.Attempt, values placeholder.Values) (reply Reply, err error) {
	if s.server == nil {
		if err := s.startServer(ctx, a); err != nil {
			return reply, attempt.Lost(proto.ReasonCrash, "the MCP server did not start: %w", err)
		}
	}
	defer context.AfterFunc(ctx, s.server.closePipes)()
	reply.StartUp = s.server.startUp
	if info := s.server.client.InitializeResult().ServerInfo; info != nil {
		reply.Version = proto.Text(strings.TrimSpace(info.Name + " " + info.Version))
	}
	text, listing := &sandbox.Capped{Limit: sandbox.MaxOutput}, &sandbox.Capped{Limit: sandbox.MaxOutput}
	for _, call := range s.arm.Calls {
		began := time.Now()
		var result *mcp.CallToolResult
		result, err = s.server.call(ctx, a, call, values)
		reply.Elapsed += time.Since(began)
		if err == nil {
			err = s.readResult(a, call.Tool, result, text, listing)
		}
		if err != nil {
			break
		}
	}
	reply.Text, reply.Listing, reply.Truncated = text.Bytes(), listing.Bytes(), text.Cut()
	return reply, err
}

func (s *Session) readResult(a *attempt.Attempt, tool string, result *mcp.CallToolResult, text, listing io.Writer) error {
	c := s.contentOf(result)
	said, unread := strings.Join(c.texts, "\n"), strings.Join(c.unread, ", ")
	fmt.Fprintln(text, strings.TrimSuffix(said, "\n"))
	fmt.Fprintln(listing, strings.Join(c.listing, "\n"))
	switch {
	case result.IsError:
		return attempt.Lost(proto.ReasonCrash, "%s reported an error: %.600s", tool, said)
	case unread != "" && strings.TrimSpace(said) == "":
		return attempt.Lost(proto.ReasonUnreadable, "%s answered with no text, only with %.600s", tool, unread)
	case unread != "":
		a.Logf("%s also answered with %.600s, which is not read", tool, unread)
	}
	return nil
}

func (s *server) call(ctx context.Context, a *attempt.Attempt, call *proto.Call, values placeholder.Values) (*mcp.CallToolResult, error) {
	arguments := map[string]any{}
	if call.Arguments != "null" {
		decoder := json.NewDecoder(strings.NewReader(call.Arguments))
		decoder.UseNumber() // a float would round a long id
		if err := decoder.Decode(&arguments); err != nil {
			return nil, err
		}
	}
	filled, _ := json.Marshal(fillJSON(arguments, values))
	a.Logf("call %s %s", call.Tool, filled)
	result, err := s.client.CallTool(ctx, &mcp.CallToolParams{Name: call.Tool, Arguments: json.RawMessage(filled)})
	if err != nil {
		return nil, attempt.Lost(proto.ReasonCrash, "call %s: %w", call.Tool, err)
	}
	return result, nil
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
		alone := v == "{{limit}}" || v == "{{rollout}}" || v == "{{depth}}" ||
			(strings.HasPrefix(v, "{{params.") && strings.Index(v, "}}") == len(v)-2)
		if _, err := json.Marshal(json.Number(filled)); alone && filled != "" && err == nil {
			return json.Number(filled)
		}
		return filled
	}
	return value
}
