package audit

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/orchestrator/sweep"
	"assay/orchestrator/treatment"
	"assay/proto"
	"assay/results"
	"assay/suites"
)

// storedArm is an arm as the sweep gives it, and as the plan has it.
type storedArm struct {
	given sweep.Arm
	*proto.Arm
}

// writeArms puts each arm's files where the sweep looks for them. The plan has the text of instructions and hooks, and of
// a skill's or plugin's own files, only as tidied, so those come last: a file that an arm also ships is then there as it was.
func (u *unpacking) writeArms(ctx context.Context, s *sweep.Sweep) error {
	var arms []storedArm
	for i := range s.Suites {
		e, def := &s.Suites[i], suites.Named(s.Suites[i].Suite)
		n := u.suiteNamed(cmp.Or(e.Name, e.Suite))
		if n < 0 || def.Arms == nil || len(u.plan.Suites[n].Arms) != len(e.Arms) {
			return fmt.Errorf("the sweep's suite %s is not the plan's", cmp.Or(e.Name, e.Suite))
		}
		for at, ref := range e.Arms {
			given, err := s.Arm(ref.Arm, def.Arms.Name, e.Place)
			if err == nil && given.IsAgent() {
				given, err = s.Under(ref.Arm, given, e, def.Agent)
			}
			if err != nil {
				return err
			}
			arms = append(arms, storedArm{given, u.plan.Suites[n].Arms[at]})
		}
	}
	for _, write := range []func(context.Context, storedArm) error{u.writeFiles, u.writeTreatments, u.writeTexts} {
		for _, arm := range arms {
			if err := write(ctx, arm); err != nil {
				return fmt.Errorf("the files of arm %s: %w", arm.Name, err)
			}
		}
	}
	return nil
}

func (u *unpacking) writeFiles(ctx context.Context, arm storedArm) error {
	if arm.Kind == proto.KindPredictions {
		return u.writePredictions(ctx, arm)
	}
	return u.extract(ctx, arm.Files, arm.given.Files)
}

func (u *unpacking) writeTreatments(ctx context.Context, arm storedArm) error {
	folders := slices.Concat(arm.given.Skills, arm.given.Plugins)
	for i, given := range folders {
		if clean := proto.CleanPath(given); path.Base(clean) == treatment.SkillFile {
			folders[i] = path.Dir(clean)
		}
	}
	return u.extract(ctx, arm.Files, folders)
}

func (u *unpacking) writeTexts(_ context.Context, arm storedArm) (err error) {
	if file, text := arm.given.Instructions, arm.Agent.GetInstructions(); file != nil && text != "" {
		err = u.share(u.inside(*file), 0o644, strings.NewReader(text))
	}
	if file, hooks := arm.given.Hooks, arm.Agent.GetHooks(); err == nil && file != nil && hooks != "" {
		err = u.share(u.inside(*file), 0o644, strings.NewReader(`{"hooks": `+hooks+"}\n"))
	}
	return err
}

// inside returns a path of the sweep as one from its folder.
func (u *unpacking) inside(given string) string {
	name, _ := filepath.Rel(u.dir, filepath.Join(u.dir, proto.CleanPath(given)))
	return name
}

// eachFile calls fn with each entry of an arm's files.
func (u *unpacking) eachFile(ctx context.Context, blob string, fn func(*tar.Header, io.Reader) error) error {
	data, err := u.ledger.Blob(ctx, blob)
	for packed := tar.NewReader(bytes.NewReader(data)); err == nil; {
		var header *tar.Header
		header, err = packed.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = fn(header, packed)
		}
	}
	return err
}

// extract writes those of an arm's files that came from the paths.
func (u *unpacking) extract(ctx context.Context, blob string, paths []string) error {
	for _, given := range paths {
		member := proto.CleanPath(given)
		if !filepath.IsLocal(member) {
			member = path.Base(member)
		}
		err := u.eachFile(ctx, blob, func(header *tar.Header, contents io.Reader) error {
			rest, err := filepath.Rel(member, header.Name)
			name := path.Join(u.inside(given), rest)
			switch {
			case err != nil || !filepath.IsLocal(rest):
				return nil
			case strings.EqualFold(path.Base(name), ".git"): // such a file sends git to any folder
				u.gap("The file %s is left out.", name)
				return nil
			case header.Typeflag == tar.TypeDir:
				return u.makeFolder(name)
			case header.Typeflag == tar.TypeReg:
				return u.share(name, fs.FileMode(0o644|header.Mode&0o111), contents)
			case header.Typeflag == tar.TypeSymlink:
				return u.link(name, rest, header.Linkname)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// link makes a link that stays within the folder that the sweep names, where it lies at rest. Planning follows some links, and
// would ship whatever another one pointed to on this machine. One that goes up only at its start cannot leave by way of a second.
func (u *unpacking) link(name, rest, target string) error {
	if rest == "." || target != path.Clean(target) || path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(rest), target)) {
		u.gap("The link %s is left out, since it may point outside its folder: %s", name, target)
		return nil
	}
	err := u.makeRoom(name)
	if _, absent := u.root.Lstat(name); err == nil && absent != nil {
		err = u.root.Symlink(target, name)
	}
	return err
}

// writePredictions writes an arm's patches for the run's tasks. One for any other task is stored without its task's id.
func (u *unpacking) writePredictions(ctx context.Context, arm storedArm) error {
	ids := map[string]string{}
	for n := range u.plan.Suites {
		for _, t := range u.tasksOf(n) {
			ids[proto.PredictionFile(t.Id)] = t.Id
		}
	}
	var lines []string
	err := u.eachFile(ctx, arm.Files, func(header *tar.Header, contents io.Reader) error {
		patch, err := io.ReadAll(contents)
		if id := ids[header.Name]; id != "" {
			line, _ := json.Marshal(results.Prediction{Instance: id, Model: arm.Name, Patch: string(patch)})
			lines = append(lines, string(line)+"\n")
		}
		return err
	})
	// No task may stand in two files, so each gets its share.
	for i, given := range arm.given.Files {
		part := lines[i*len(lines)/len(arm.given.Files) : (i+1)*len(lines)/len(arm.given.Files)]
		err = cmp.Or(err, u.share(u.inside(given), 0o644, strings.NewReader(strings.Join(part, ""))))
	}
	return err
}

// share writes a file unless another arm has brought it already.
func (u *unpacking) share(name string, mode fs.FileMode, contents io.Reader) error {
	if _, err := u.root.Lstat(name); err == nil {
		return nil
	}
	return u.create(name, mode, contents)
}

// makeRoom makes the folder for a file. None may lie among the repositories, where git would take it for its configuration.
func (u *unpacking) makeRoom(name string) error {
	if top, _, _ := strings.Cut(name, "/"); strings.EqualFold(top, reposFolder) || strings.EqualFold(path.Base(name), ".git") {
		return fmt.Errorf("the archive would write to %q, which is kept for git", name)
	}
	return u.makeFolder(path.Dir(name))
}

// create writes a new file.
func (u *unpacking) create(name string, mode fs.FileMode, contents io.Reader) error {
	if err := u.makeRoom(name); err != nil {
		return err
	}
	file, err := u.root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, contents)
	return errors.Join(err, file.Close())
}
