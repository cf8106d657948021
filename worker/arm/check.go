package arm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"assay/internal/placeholder"
	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/dotnet"
)

// Check asks the arm whether the file of the job's proposal, which is original on disk, would compile with this content.
// Running out of time is an abstention.
func (s *Session) Check(ctx context.Context, a *attempt.Attempt, original []byte, content string) (*proto.Outcome, error) {
	proposal := a.Job.Task.Proposal
	// Its name is the same whatever the edit, and its folder is no part of any project.
	proposed := path.Join(filepath.Base(s.Dir().Temp()), "proposed", path.Base(proposal.Edit.File))
	if err := dotnet.Lay(string(s.Dir()), map[string]dotnet.File{proposed: {Data: []byte(content), Mode: 0o644}}); err != nil {
		s.spoiled = true
		return nil, err
	}
	own := placeholder.Values{
		"file": proposal.Edit.File, "content": content, "projects": strings.Join(proposal.Projects, "\n"),
		"content_file": s.shell.box.Path(filepath.Join(string(s.Dir()), proposed)),
	}
	var o *proto.Outcome
	err := whileBusy(ctx, a, func() error {
		reply, err := s.AskWith(ctx, a, a.Job.Task.Query, own)
		o = s.Outcome(reply)
		if err != nil || reply.TimedOut {
			o.Verdict = &proto.Verdict{Word: proto.VerdictAbstain}
			return err
		}
		o.Verdict, err = readVerdict(s.arm.Format, string(reply.Text))
		if err != nil {
			return attempt.Classify(err, proto.ReasonUnreadable)
		}
		return nil
	})
	if err != nil || s.putBack(proposal.Edit.File, original) != nil {
		s.spoiled = true
	}
	if err != nil {
		return nil, err
	}
	return o, nil
}

// putBack undoes what the tool wrote to a file of the workspace, which it may do to judge it.
// It writes in place, so that the file stays the subject's.
func (s *Session) putBack(file string, original []byte) error {
	root, err := os.OpenRoot(string(s.Dir()))
	if err != nil {
		return err
	}
	defer root.Close()
	file = path.Join(filepath.Base(s.Dir().Work()), file)
	if info, err := root.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return fs.ErrInvalid
	}
	f, err := root.OpenFile(file, os.O_RDWR|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	now, err := io.ReadAll(io.NewSectionReader(f, 0, int64(len(original))+1))
	if err == nil && !bytes.Equal(now, original) {
		_, err = f.WriteAt(original, 0)
		err = errors.Join(err, f.Truncate(int64(len(original))))
	}
	return errors.Join(err, f.Close())
}
