package arm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"assay/proto"
	"assay/worker/sandbox"
)

// Looked begins the part of a probe's problem that says where a program was looked for, and what to do.
const Looked = "; Assay looked "

type absentError struct{ program string }

func (e absentError) Error() string { return e.program + " is not installed" }

// searchError is the failure of a box that lacks a program, with that box's PATH.
type searchError struct {
	error
	path string
}

func (e searchError) Unwrap() error { return e.error }

// absent returns the error for a program that the box lacks, and notes where it was looked for, unless it is the arm's own file.
func (s *shell) absent(ctx context.Context, program string) error {
	if !strings.HasPrefix(s.values.Fill(program), s.values["arm"]) {
		r, _ := sandbox.Run(ctx, s.box, sandbox.Cmd{Argv: []string{"/bin/sh", "-c", `printf %s "$PATH"`}, Env: s.env}, probeTimeout)
		s.searched = string(r.Stdout)
	}
	return absentError{program}
}

// problem says why a probe failed.
func (t *Tools) problem(toolset *proto.Toolset, err error) string {
	text := fmt.Sprintf("%s cannot run: %v", toolset.Arm.Name, err)
	if absent, ok := errors.AsType[absentError](err); ok {
		text = absent.Error()
	}
	if toolset.Arm.Install != "" {
		text += "; install it with: " + toolset.Arm.Install
	}
	search, ok := errors.AsType[searchError](err)
	if !ok {
		return text
	}
	sb, _ := t.Sandbox(toolset.Sandbox)
	if images, ok := sb.(interface{ DefaultImage() string }); ok {
		image := cmp.Or(toolset.Image, images.DefaultImage())
		return text + Looked + "in the image " + image + ", whose PATH is " + search.path +
			": install it in the arm's setup:, name an image: that has it, or use --sandbox process"
	}
	return text + Looked + "on this machine's PATH, " + search.path + ": add it there, or install it in the arm's setup:"
}
