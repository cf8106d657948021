package plan

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/files"
	"assay/internal/strict"
	"assay/orchestrator/sweep"
	"assay/orchestrator/treatment"
	"assay/proto"
)

// maxTreatments is the most that the instructions and hooks of all a plan's arms may take, since each arm has a copy.
const maxTreatments = 32 << 20

// treating gives an agent the treatments that are in files, and adds those that it needs on the worker to the arm's.
type treating struct {
	*armFiles
	doc   *strict.Doc
	given sweep.Arm
}

// treat takes a function that says where the arm has a key from.
func (d *Draft) treat(f *armFiles, a sweep.Arm, placeOf func(key string) strict.Place) error {
	t, agent := treating{f, d.sweep.Doc, a}, f.arm.Agent
	for _, step := range []struct {
		key    string
		values []string
		add    func(string) error
	}{
		{"instructions", one(a.Instructions), t.addInstructions}, {"system_prompt", one(a.SystemPrompt), t.addSystemPrompt},
		{"plugins", a.Plugins, t.addPlugin}, {"skills", a.Skills, t.addSkills}, {"hooks", one(a.Hooks), t.addHooks},
	} {
		for _, value := range slices.Sorted(slices.Values(step.values)) { // their order is no part of the key
			if err := step.add(value); err != nil {
				return t.doc.Errorf(placeOf(step.key).In(slices.Index(step.values, value)), "arm %q: %w", f.arm.Name, err)
			}
		}
	}
	slices.SortFunc(agent.Skills, func(a, b *proto.Skill) int { return cmp.Compare(a.Name, b.Name) })
	d.treatmentSize += len(agent.Instructions) + len(agent.Hooks)
	if d.treatmentSize > maxTreatments {
		return t.doc.Errorf(placeOf("instructions"), "the instructions and hooks of all arms together exceed %d MB; list fewer arms",
			maxTreatments>>20)
	}
	return nil
}

func one(text *string) []string {
	if text == nil || strings.TrimSpace(*text) == "" {
		return nil
	}
	return []string{*text}
}

func (t treating) addInstructions(file string) (err error) {
	t.arm.Agent.Instructions, err = treatment.Instructions(t.doc.Resolve(file))
	return err
}

func (t treating) addSystemPrompt(text string) error {
	if info, err := os.Stat(t.doc.Resolve(text)); err == nil && !info.IsDir() {
		return fault.Inputf("system_prompt is the text itself, so the model would get only the name %s; put that file's text here", text)
	}
	t.arm.Agent.SystemPrompt = text
	return nil
}

func (t treating) addSkills(given string) error {
	if clean := proto.CleanPath(given); path.Base(clean) == treatment.SkillFile {
		given = path.Dir(clean)
	}
	top := memberOf(t.doc, given)
	dirs, err := t.texts.Skills(top.Path)
	for _, dir := range dirs {
		m := inside(top, dir)
		err = cmp.Or(err, t.addSkill(m, ""), t.ship(m))
	}
	return err
}

func inside(top files.Member, file string) files.Member {
	return files.Member{Path: file, Name: path.Join(top.Name, proto.CleanPath(strings.TrimPrefix(file, top.Path)))}
}

func (t treating) addSkill(m files.Member, plugin string) error {
	agent, skill := t.arm.Agent, &proto.Skill{Name: filepath.Base(m.Path), Path: m.Name, Plugin: plugin}
	if i := slices.IndexFunc(agent.Skills, func(other *proto.Skill) bool { return other.Name == skill.Name }); i >= 0 {
		return fault.Inputf("two skills are called %s, in %s and %s; keep one", skill.Name, agent.Skills[i].Path, m.Path)
	}
	agent.Skills = append(agent.Skills, skill)
	return nil
}

func (t treating) addPlugin(given string) error {
	agent, top := t.arm.Agent, memberOf(t.doc, given)
	p, err := t.texts.Plugin(top.Path, top.Name, t.given.Env)
	if err != nil {
		return err
	} else if slices.ContainsFunc(agent.Plugins, func(other *proto.Plugin) bool { return other.Name == p.Name }) {
		return fault.Inputf("two plugins are called %s; keep one", p.Name)
	}
	agent.Plugins = append(agent.Plugins, p.Plugin)
	for _, name := range slices.Sorted(maps.Keys(p.Servers)) {
		if agent.McpServers[name] != nil {
			return fault.Inputf("the plugin %s has an MCP server called %s, and so has the arm or another plugin; keep one", p.Name, name)
		}
		agent.McpServers[name] = p.Servers[name]
	}
	for _, dir := range p.Skills {
		err = cmp.Or(err, t.addSkill(inside(top, dir), p.Name))
	}
	return cmp.Or(err, t.ship(top))
}

var inArm = regexp.MustCompile(`\{\{\s*arm\s*\}\}["']?/([\w./-]*\w)(?:$|["';|&)]|\s)`)

// addHooks refuses a script that will not be there, since an agent goes on when a hook fails.
func (t treating) addHooks(file string) (err error) {
	t.arm.Agent.Hooks, err = treatment.Hooks(t.doc.Resolve(file))
	proto.ParseHooks(t.arm.Agent.Hooks).Rewrite(func(event, command string) string {
		for _, found := range inArm.FindAllStringSubmatch(command, -1) {
			has := func(m files.Member) bool { return contains(m.Name, found[1]) || contains(found[1], m.Name) }
			if len(t.given.Setup) == 0 && !slices.ContainsFunc(t.members, has) {
				err = fault.Inputf("a hook for %s uses {{arm}}/%s, which the arm lacks; add it to files:", event, found[1])
			}
		}
		return command
	})
	return err
}

// contains reports whether a path is a folder's own, or lies in it.
func contains(dir, file string) bool {
	rel, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(rel)
}

// ship adds a folder to the arm's files, unless they have it.
func (t treating) ship(m files.Member) error {
	if contains(m.Path, t.doc.Resolve(filepath.Base(t.doc.Path))) {
		return fault.Inputf("%s contains the sweep, so the agent could read what lies beside it, and each edit of it would bill the arm again; "+
			"move the sweep out of that folder", m.Path)
	}
	has := func(outer, inner files.Member) bool {
		return contains(outer.Path, inner.Path) && inside(outer, inner.Path) == inner
	}
	if slices.ContainsFunc(t.members, func(other files.Member) bool { return has(other, m) }) {
		return nil
	}
	t.members = append(slices.DeleteFunc(t.members, func(other files.Member) bool { return has(m, other) }), m)
	size := int64(0)
	for _, other := range t.members {
		if other != m && (other.Name == m.Name || contains(m.Name, other.Name)) {
			return fault.Inputf("two files would both be {{arm}}/%s; rename one", m.Name)
		}
		target, _ := filepath.EvalSymlinks(other.Path) // each has been read
		size += files.Size(target)
	}
	if size > strict.MaxInput {
		return fault.Inputf("with %s, its files exceed the limit of 256 MB; fetch the large ones in setup: instead", m.Path)
	}
	return nil
}
