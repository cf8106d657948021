package treatment

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"assay/internal/fault"
	"assay/internal/strict"
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*---[ \t]*(\n.*?\n|\n)---[ \t]*(?:\n|\z)`)
	// plainName fits a skill, a plugin and a server under every CLI.
	plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)
)

// Skills returns the folders of the skills at a path, which is a skill, its SKILL.md or a folder of skills.
// A skill has the name of its folder.
func (t Texts) Skills(path string) ([]string, error) {
	dirs, err := t.skills(path, false)
	if err == nil && len(dirs) == 0 {
		err = fault.Inputf("there is no %s in %s, or in a folder directly in it; the file needs that very name", SkillFile, path)
	}
	return dirs, err
}

// skills leaves out a plugin's skills that only a user can start, and refuses any other such skill.
func (t Texts) skills(path string, ofPlugin bool) (dirs []string, err error) {
	if filepath.Base(path) == SkillFile {
		path = filepath.Dir(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fault.Inputf("there is no folder %s; name a skill's folder or its %s", path, SkillFile)
	}
	candidates := []string{path}
	if !exists(filepath.Join(path, SkillFile)) {
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(path, entry.Name()))
		}
	}
	for _, dir := range candidates {
		file := filepath.Join(dir, SkillFile)
		if !exists(file) {
			continue
		}
		listed, err := t.readSkill(file, ofPlugin)
		if err != nil {
			return nil, err
		} else if listed {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}

func (t Texts) readSkill(file string, mayHide bool) (listed bool, err error) {
	text, err := t.read(file)
	if err != nil {
		return false, err
	}
	name, found := filepath.Base(filepath.Dir(file)), frontMatter.FindStringSubmatchIndex(text)
	if found == nil || strings.TrimSpace(text[found[2]:found[3]]) == "" {
		return false, fault.Inputf("%s:1: a skill starts with name: and description: between two lines of ---; add them", file)
	}
	head, body := text[found[2]:found[3]], text[found[1]:]
	doc, err := strict.ParseFile(file, []byte(strings.Repeat("\n", strings.Count(text[:found[2]], "\n"))+head))
	var skill struct {
		Name        string `yaml:"name"`
		Description string `yaml:"description"`
		Hidden      bool   `yaml:"disable-model-invocation"`
	}
	if err == nil {
		err = doc.DecodeLoose(&skill)
	}
	named := strict.Place{"name"}
	switch {
	case err != nil || (skill.Hidden && mayHide):
		return false, err
	case skill.Hidden:
		return false, doc.Errorf(strict.Place{"disable-model-invocation"}, "only a user could start this skill, and a rollout has none; "+
			"remove disable-model-invocation")
	case strings.TrimSpace(skill.Description) == "":
		return false, doc.Errorf(strict.Place{"description"}, "the skill needs description:, from which the model decides when to use it")
	case !plainName.MatchString(name):
		return false, doc.Errorf(named, "its folder %q cannot name a skill; use up to 64 letters, digits, - and _", name)
	case !doc.Has(named): // Claude Code takes the folder's, and other CLIs leave the skill out
		head = "\nname: \"" + name + `"` + head
	case skill.Name != name:
		return false, doc.Errorf(named, "the skill is called %q and its folder %q; some CLIs go by each, so make them the same", skill.Name, name)
	}
	t[file] = "---" + head + "---\n" + body
	return true, nil
}
