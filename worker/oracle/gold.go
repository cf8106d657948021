package oracle

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode"

	"assay/internal/files"
	"assay/worker/dotnet"
)

// isGold reports whether a file comes from the real change, whatever an edit does to it.
// Where an instance names its test files, a file's place or name alone does not make it one.
func (c *change) isGold(file string) bool {
	named := c.instance().GetTestFiles()
	if len(named) == 0 {
		return c.servesTests(file)
	}
	return c.servesTests(file) && (slices.Contains(named, file) || c.hasListed[file] || c.inRecipe(file) || setsUpRunner(file))
}

// servesTests reports whether a file seems to belong to the tests.
func (c *change) servesTests(file string) bool {
	switch {
	case dotnet.IsRunnerSetting(file) || slices.Contains(c.instance().GetTestFiles(), file):
		return true
	case c.instance() != nil && c.changed[file]: // it is part of the fix
		return false
	case c.inRecipe(file):
		return true
	case c.command() != nil:
		return len(c.command().Files) == 0 && c.servesCommand(file)
	}
	// The base decides for a project that the real change deletes.
	return c.head.IsTestFile(file) || (len(c.head.ProjectsOf(file)) == 0 && c.base.IsTestFile(file))
}

// inRecipe reports whether the recipe says that a file is the tests'.
func (c *change) inRecipe(file string) bool {
	if c.command() == nil {
		return slices.ContainsFunc(c.head.ProjectsOf(file), func(p string) bool { return slices.Contains(c.task.Repo.Recipe.GetProjects(), p) })
	}
	return files.Matches(c.command().Files, file)
}

// setsUpRunner reports whether a file has a say in how every test is run and reported.
func setsUpRunner(file string) bool {
	return dotnet.IsRunnerSetting(file) || runnerSetting.MatchString(file) || strings.Contains(strings.ToLower(file), ".testadapter/")
}

// findListed notes which of the edited files contain an instance's tests. Its test patch need not touch those,
// and an edit must not pass by emptying one.
func (c *change) findListed(ctx context.Context, edited []string) error {
	if c.instance() == nil {
		return nil
	}
	c.hasListed = map[string]bool{}
	others := slices.DeleteFunc(c.instance().Listed(), func(name string) bool {
		return slices.ContainsFunc(c.instance().TestFiles, func(file string) bool { return namesFile(name, file) })
	})
	wanted := func(file string) bool { return slices.Contains(edited, file) && c.servesTests(file) }
	return c.sdk.Read(ctx, c.head, wanted, func(file, text string) {
		ofTests := testFile.MatchString(file) || c.command() == nil
		c.hasListed[file] = slices.ContainsFunc(others, func(name string) bool { return namesFile(name, file) }) ||
			(ofTests && slices.ContainsFunc(c.instance().Listed(), func(name string) bool { return defines(text, name) }))
	})
}

// namesFile reports whether a test's name has a file's path, module or class in it.
func namesFile(name, file string) bool {
	if named, _, ok := strings.Cut(name, "::"); ok && path.Ext(named) != "" {
		return strings.HasSuffix("/"+file, "/"+path.Clean(named))
	}
	dotted, _ := spelling(name)
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	has := func(part string) bool { return strings.Contains("."+dotted+".", "."+part+".") }
	switch {
	case has(path.Base(file)):
		return true
	case path.Ext(file) == ".py" && has(path.Base(path.Dir(file))+"."+stem):
		return true
	}
	// Without its folder, the name of a module or a class says too little of a file that is not named as tests are.
	return testFile.MatchString(file) && stem != "tests" && has(stem)
}

// defines reports whether a source of tests has a test's method, or else its title or docstring.
func defines(text, name string) bool {
	if !namesCode(name) {
		return strings.ContainsFunc(name, unicode.IsLetter) && strings.Contains(text, name)
	}
	dotted, _ := spelling(name)
	// Go names a subtest after its function.
	function, _, _ := strings.Cut(name, "/")
	return strings.Contains(text, " "+dotted[strings.LastIndexByte(dotted, '.')+1:]+"(") || strings.Contains(text, "func "+function+"(")
}
