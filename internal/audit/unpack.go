package audit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/mask"
	"assay/orchestrator/plan"
	"assay/orchestrator/sweep"
	"assay/proto"
)

// Unpacked is an experiment as files.
type Unpacked struct {
	Sweep string `json:"sweep"`
	// Secrets are the places in the sweep whose values the archive masks.
	Secrets []string `json:"secrets"`
	// Gaps say where the files would not plan the archive's tasks and arms.
	Gaps []string `json:"gaps"`
}

// CheckFolder refuses a folder to unpack into that has anything in it.
func CheckFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(entries) == 0) {
		return nil
	}
	return fault.Inputf("%s exists and is no empty folder; give --unpack a new one, since it overwrites nothing", dir)
}

// unpacking writes into one folder. Nothing that it makes there is a link, apart from those inside an arm's folders.
type unpacking struct {
	*Audit
	dir  string
	root *os.Root
	// urls says where the corpus finds each repository, by its pack or URL.
	urls map[string]string
}

const (
	sweepFile   = "sweep.yaml"
	reposFolder = "repos"
)

// Unpack writes the sweep, its corpus and the arms' files, and then plans them to see that they are the archive's.
func (a *Audit) Unpack(ctx context.Context, given string) error {
	dir, err := filepath.Abs(given)
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err != nil {
		return fault.Inputf("--unpack: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	a.Unpacked = &Unpacked{Sweep: filepath.Join(given, sweepFile), Secrets: []string{}, Gaps: []string{}}
	u := &unpacking{a, dir, root, map[string]string{}}
	if err := u.unpack(ctx); err != nil {
		u.gap("It could not be planned here: %v", err)
	}
	return ctx.Err()
}

func (u *unpacking) gap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); !slices.Contains(u.Unpacked.Gaps, gap) {
		u.Unpacked.Gaps = append(u.Unpacked.Gaps, gap)
	}
}

func (u *unpacking) unpack(ctx context.Context) error {
	text, err := u.sweepText(ctx)
	if err == nil {
		err = u.create(sweepFile, 0o644, bytes.NewReader(text))
	}
	if err != nil {
		return err
	}
	s, err := sweep.Load(filepath.Join(u.dir, sweepFile))
	if err != nil {
		return err
	}
	u.Unpacked.Secrets = append(u.Unpacked.Secrets, masked(s.Doc.Root, "")...)
	if err := u.writeArms(ctx, s); err != nil {
		return err
	}
	s.Rehearsal = true // so that it needs no budget
	draft, err := plan.Compile(ctx, s, u.locator)
	if err == nil {
		err = draft.ShipArms(ctx, u.ledger)
	}
	if err == nil {
		u.comparePlan(draft.Plan)
	}
	return err
}

// comparePlan names the tasks and arms that the unpacked files plan otherwise than the archive has them.
func (u *unpacking) comparePlan(again *proto.Plan) {
	mask.Plan(again)
	for _, now := range again.Suites {
		n := u.suiteNamed(now.Name)
		if n < 0 {
			continue
		}
		asked := func(t *proto.Task) string {
			return proto.Hash(t.Id, t.Commit, t.Query, string(proto.Encode(t.Change)), string(proto.Encode(t.Truth)))
		}
		planned := map[string]bool{}
		for _, t := range now.Tasks {
			planned[asked(t)] = true
		}
		stored := u.tasksOf(n)
		others := slices.DeleteFunc(slices.Clone(stored), func(t *proto.Task) bool { return planned[asked(t)] })
		if len(others) > 0 {
			u.gap("In suite %s, %d of %d tasks are not planned as in the archive, such as %s.", now.Name, len(others), len(stored), others[0].Id)
		}
		for _, arm := range u.plan.Suites[n].Arms {
			digest := (&proto.Toolset{Arm: arm}).Digest()
			if !slices.ContainsFunc(now.Arms, func(other *proto.Arm) bool { return (&proto.Toolset{Arm: other}).Digest() == digest }) {
				u.gap("In suite %s, the settings or files of arm %s are not exactly the archive's, which Assay %s made.",
					now.Name, arm.Name, cmp.Or(u.plan.AssayVersion, "of an unknown version"))
			}
		}
	}
}

func (u *unpacking) suiteNamed(name string) int {
	return slices.IndexFunc(u.plan.Suites, func(s *proto.Suite) bool { return s.Name == name })
}

// makeFolder makes a folder with its parents, none of which may be a link or git's own folder.
func (u *unpacking) makeFolder(name string) error {
	if name == "." {
		return nil
	} else if !filepath.IsLocal(name) || strings.EqualFold(path.Base(name), ".git") {
		return fmt.Errorf("the archive would write into %q", name)
	}
	if err := u.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	if info, err := u.root.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	return u.root.Mkdir(name, 0o755)
}
