package agent

import (
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"assay/internal/agentcli/cli"
	"assay/proto"
)

var skillName = regexp.MustCompile(`(?m)^name:\s*["']?(.*?)["']?\s*$`)

// setupIn returns the instruction files and skills that a CLI could find in a folder which the subject can write.
func setupIn(dir string, traits cli.Traits) (found cli.Repo) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return found
	}
	defer root.Close()
	tree := unblocking{root}
	found.Instructions = slices.DeleteFunc(slices.Clone(traits.Instructions), func(name string) bool { return tree.head(name) == "" })
	for _, skills := range traits.SkillDirs {
		for _, depth := range []string{"/*", "/*/*", "/*/*/*"} {
			files, _ := fs.Glob(tree, skills+depth+"/SKILL.md")
			for _, file := range files {
				skill := &proto.Skill{Name: path.Base(path.Dir(file)), Path: path.Dir(file)}
				if named := skillName.FindStringSubmatch(tree.head(file)); named != nil {
					skill.Name = named[1]
				}
				found.Skills = append(found.Skills, skill)
			}
		}
	}
	return found
}

// head returns the start of a file's text, or nothing.
func (u unblocking) head(name string) string {
	file, err := u.open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, 4<<10))
	return strings.TrimSpace(string(data))
}

// ignored returns the instruction files and skills that the arm's index commands have installed for nothing.
func (s *segment) ignored() (names []string) {
	if !s.agent.RepoSetup && s.shell.Committed != nil && len(s.Attempt.Job.Toolset.Arm.Index) > 0 {
		names = slices.DeleteFunc(filesOf(s.repo), s.shell.Committed)
	}
	for _, name := range filesOf(s.installed) {
		names = append(names, "~/"+name)
	}
	return names
}

func filesOf(setup cli.Repo) []string {
	names := slices.Clone(setup.Instructions)
	for _, skill := range setup.Skills {
		names = append(names, skill.Path+"/SKILL.md")
	}
	return names
}
