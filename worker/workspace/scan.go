package workspace

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Why something is no part of an edit, but for an ignore rule.
const (
	whyBuilt     = "build output"
	whyTool      = "a folder that a tool made before the start"
	whyNested    = "the history of a nested repository"
	whySubmodule = "a change inside a submodule"
	whySpecial   = "neither a file nor a link"
	whyName      = "git refuses its name"
)

// scan finds the files of a workspace that git would track or offer to add.
type scan struct {
	*Baseline
	*untrusted
	index subjectIndex
	rules *rules
	found map[string]file
	// omitted has why each other name is left out.
	omitted map[string]string
	// built has, for each file that was found in build output, the folder of that output.
	built map[string]string
}

// entry is a name in a workspace.
type entry struct {
	name   string
	folder bool
	// output is the bin or obj of a project that it is or lies in.
	output string
	// tool says that it is or lies in a tool's folder.
	tool bool
}

// scan goes down one level at a time, so that git is asked once for each, and no ignored folder is entered.
func (b *Baseline) scan(ctx context.Context, tree *untrusted, stage *stage) (s *scan, err error) {
	s = &scan{Baseline: b, untrusted: tree, found: map[string]file{}, omitted: map[string]string{}, built: map[string]string{}}
	s.index, err = s.readIndex()
	if err != nil {
		return nil, err
	}
	exclude, err := s.read(excludeFile, maxRulesBytes)
	if err != nil {
		return nil, err
	} else if exclude == nil {
		exclude = b.exclude
	}
	s.rules, err = stage.newRules("rules", exclude)
	if err != nil {
		return nil, err
	}
	for level := []entry{{name: ".", folder: true}}; len(level) > 0; {
		var inner []entry
		for _, folder := range level {
			entries, err := s.enter(folder)
			if err != nil {
				return nil, err
			}
			inner = append(inner, entries...)
		}
		level, err = s.sort(ctx, inner)
		if err != nil {
			return nil, err
		}
	}
	return s, context.Cause(ctx)
}

// enter lists a folder, and takes in its ignore file.
func (s *scan) enter(folder entry) ([]entry, error) {
	entries, err := s.children(s.untrusted, folder)
	if err != nil {
		return nil, err
	}
	name := path.Join(folder.name, ".gitignore")
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.name == name }) {
		return entries, nil
	}
	data, err := s.read(name, maxRulesBytes)
	if data != nil && err == nil {
		err = s.rules.addFile(name, data)
	}
	return entries, err
}

func (b *Baseline) children(tree *untrusted, folder entry) ([]entry, error) {
	listed, err := tree.list(folder.name)
	hasProject := b.projects[folder.name] || slices.ContainsFunc(listed, func(e fs.DirEntry) bool { return isProject(e.Name()) })
	entries := make([]entry, len(listed))
	for i, one := range listed {
		e := entry{path.Join(folder.name, one.Name()), one.IsDir(), folder.output, folder.tool}
		if e.output == "" && hasProject && e.folder && (one.Name() == "bin" || one.Name() == "obj") {
			e.output = e.name
		}
		e.tool = e.tool || b.leftOut[e.name]
		entries[i] = e
	}
	return entries, err
}

func isProject(name string) bool { return strings.HasSuffix(path.Ext(name), "proj") }

func (e entry) isRepository() bool { return strings.EqualFold(path.Base(e.name), ".git") }

// compiled reports whether the entry is in the folder of a configuration. Grading could take such files for up to date.
func (e entry) compiled() bool {
	rest := strings.TrimPrefix(e.name, e.output) + "/"
	return e.output != "" && (strings.HasPrefix(rest, "/Debug/") || strings.HasPrefix(rest, "/Release/"))
}

// sort takes each entry as found or as omitted, and returns the folders to enter.
func (s *scan) sort(ctx context.Context, entries []entry) (folders []entry, err error) {
	var asked []string
	for _, e := range entries {
		if s.isTracked(e) || e.isRepository() {
			continue
		}
		asked = append(asked, e.name)
		if e.folder {
			if err := s.rules.addFolder(e.name); err != nil {
				return nil, err
			}
		}
	}
	ignored, err := s.rules.match(ctx, asked)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		switch why := s.whyOmitted(e, ignored[e.name]); {
		case e.name == ".git" || s.tracked[e.name].IsSubmodule():
		case why != "" && e.folder:
			s.omitted[e.name+"/"] = why
		case why != "":
			s.omitted[e.name] = why
		case len(e.name) > maxPath:
			return nil, tooLarge("a path is longer than %d bytes", maxPath)
		case e.folder:
			folders = append(folders, e)
		default:
			if err := s.add(e); err != nil {
				return nil, err
			}
		}
	}
	return folders, nil
}

// isTracked reports whether an entry is the commit's or the subject's own choice, so that no rule can leave it out.
func (s *scan) isTracked(e entry) bool {
	chosen := !e.tool && !e.compiled()
	if e.folder {
		return s.folders[e.name] || s.redone.folders[e.name] || (chosen && s.index.folders[e.name])
	}
	_, redone := s.redone.files[e.name]
	_, committed := s.tracked[e.name]
	return redone || (committed && (!s.index.whole || s.index.files[e.name])) || (chosen && s.index.files[e.name])
}

// whyOmitted is empty for an entry that counts. rule is the one that ignores it, if any does.
func (s *scan) whyOmitted(e entry, rule string) string {
	_, committed := s.tracked[e.name]
	switch {
	case e.isRepository():
		return whyNested
	case s.isTracked(e) || (committed && !e.folder && rule == ""):
		return ""
	case e.tool:
		return whyTool
	case e.output != "":
		return whyBuilt
	case rule != "":
		return "ignored by " + rule
	}
	return ""
}

func (s *scan) add(e entry) error {
	f, err := s.stat(e.name)
	if err != nil {
		return err
	}
	if f.mode == "" {
		s.omitted[e.name] = whySpecial
		return nil
	}
	s.found[e.name] = f
	if e.output != "" {
		s.built[e.name] = e.output
	}
	return nil
}
