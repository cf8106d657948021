package plan

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/files"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/orchestrator/treatment"
	"assay/proto"
	"assay/suites"
)

// arm resolves the arm that a suite names at a place.
func (d *Draft) arm(name string, e *sweep.Suite, def *suites.Definition, namedAt strict.Place) (*proto.Arm, error) {
	a, err := d.sweep.Arm(name, def.Arms.Name, namedAt)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(def.Kinds, a.Kind) {
		return nil, d.sweep.Doc.Errorf(namedAt, "arm %q is of kind %s, and this suite takes only: %s",
			name, a.Kind, strings.Join(def.Kinds, ", "))
	}
	e = cmp.Or(e, &sweep.Suite{})
	if a.IsAgent() {
		a, err = d.sweep.Under(name, a, e, def.Agent)
		if err != nil {
			return nil, err
		}
	}
	f, err := d.readArm(name, a, e)
	if err == nil && a.IsAgent() {
		err = d.checkAgent(f.arm, a.Provider, e)
	}
	if err == nil && a.Kind == proto.KindPredictions {
		f.predictions, err = d.readPredictions(name, f.members)
	}
	if len(f.members) > 0 {
		d.armFiles = append(d.armFiles, f)
	}
	return f.arm, err
}

// readArm returns an arm with its files.
func (d *Draft) readArm(name string, a sweep.Arm, e *sweep.Suite) (f armFiles, err error) {
	f.texts = treatment.Texts{}
	f.arm, err = protoArm(name, a)
	if err == nil {
		f.members, err = d.members(name, a.Files)
	}
	if err == nil && a.IsAgent() {
		err = d.treat(&f, a, func(key string) strict.Place { return d.sweep.PlaceOf(name, a.Kind, e, key) })
	}
	return f, err
}

// checkUnusedArms refuses an entry of arms that no suite lists and that none could use.
func (d *Draft) checkUnusedArms() error {
	for _, name := range slices.Sorted(maps.Keys(d.sweep.Arms)) {
		var faults []error
		for _, set := range armSets() {
			a, err := d.sweep.Arm(name, set.Name, strict.Place{"arms", name})
			if err == nil {
				_, err = d.readArm(name, a, &sweep.Suite{})
			}
			if err == nil {
				faults = nil
				break
			}
			// A set that does not know the arm has the least to say about it.
			if a.Kind == "" {
				faults = append(faults, err)
			} else {
				faults = slices.Insert(faults, 0, err)
			}
		}
		if len(faults) > 0 {
			return faults[0]
		}
	}
	return nil
}

// BuiltinArms returns an arm for each tool that a built-in arm uses.
func BuiltinArms() ([]*proto.Arm, error) {
	builtins := map[string]sweep.Arm{}
	for _, set := range slices.DeleteFunc(armSets(), func(set *sweep.ArmSet) bool { return !set.Checked }) {
		own, err := sweep.Builtins(set.Name)
		if err != nil {
			return nil, err
		}
		maps.Copy(builtins, own)
	}
	builtins[proto.KindClaude] = sweep.Arm{Kind: proto.KindClaude}
	var arms []*proto.Arm
	for _, name := range slices.Sorted(maps.Keys(builtins)) {
		arm, err := protoArm(name, builtins[name])
		if err != nil {
			return nil, err
		}
		arms = append(arms, arm)
	}
	return arms, nil
}

// memberOf names a file as the sweep does, or by its last element if it lies outside the sweep's folder.
func memberOf(doc *strict.Doc, given string) files.Member {
	m := files.Member{Path: doc.Resolve(given), Name: proto.CleanPath(given)}
	if !filepath.IsLocal(m.Name) {
		m.Name = filepath.Base(m.Path)
	}
	return m
}

func (d *Draft) members(arm string, paths []string) ([]files.Member, error) {
	var members []files.Member
	var size int64
	for i, given := range paths {
		at := strict.Place{"arms", arm, "files", i}
		m := memberOf(d.sweep.Doc, given)
		target, err := filepath.EvalSymlinks(m.Path)
		if os.IsNotExist(err) {
			return nil, d.sweep.Doc.Errorf(at, "there is no file %s; paths are relative to the sweep", m.Path)
		} else if err != nil {
			return nil, d.sweep.Doc.Errorf(at, "cannot read %s: %w", m.Path, err)
		}
		size += files.Size(target)
		if size > strict.MaxInput {
			return nil, d.sweep.Doc.Errorf(at, "the files of arm %q exceed the limit of 256 MB; fetch the large ones in setup: instead", arm)
		}
		if slices.ContainsFunc(members, func(other files.Member) bool { return other.Name == m.Name }) {
			return nil, d.sweep.Doc.Errorf(at, "two files would both be {{arm}}/%s; rename one", m.Name)
		}
		members = append(members, m)
	}
	return members, nil
}

func protoArm(name string, a sweep.Arm) (*proto.Arm, error) {
	arm, err := a.Proto(name)
	if err == nil && a.IsAgent() {
		arm.Agent = protoAgent(a)
	}
	return arm, err
}
