package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"assay/internal/fault"
	"assay/internal/strict"
)

// starterArm is the arm of a first loop. Its paths are relative to the sweep's folder.
type starterArm struct {
	Plugins, Skills, Files []string
	Instructions           string
	Setup                  [][]string
	Servers                map[string][]string
	// Given names the offers that it has.
	Given []string

	// dir is the sweep's folder, and root the repository's.
	dir, root string
}

// offer is something to give the agent, and name what the user knows it as.
type offer struct {
	name string
	add  func(*starterArm) error
}

// armFlags say what the arm has. Without any, it has what is found in the repository.
type armFlags struct {
	plugins, skills, servers []string
	instructions             string
}

func (f *armFlags) offers(here string) (offers []offer) {
	from := func(given string) string {
		if filepath.IsAbs(given) {
			return given
		}
		return filepath.Join(here, given)
	}
	for _, dir := range f.plugins {
		offers = append(offers, pluginOffer(dir, from(dir)))
	}
	for _, dir := range f.skills {
		offers = append(offers, skillOffer(dir, from(dir)))
	}
	for i, command := range f.servers {
		offers = append(offers, offer{"the server `" + command + "`", func(a *starterArm) error {
			words, err := shell.Fields(command, func(string) string { return "" })
			if err != nil || strings.Contains(command, "$") {
				return errNoCommand
			}
			return a.addServer(strings.TrimSuffix(fmt.Sprint("mine-", i+1), "-1"), words, here, true)
		}})
	}
	if f.instructions != "" {
		offers = append(offers, offer{"the instructions " + f.instructions, func(a *starterArm) error {
			a.Instructions = a.relative(from(f.instructions))
			return nil
		}})
	}
	return offers
}

func pluginOffer(name, dir string) offer {
	return offer{"the plugin " + name, func(a *starterArm) error {
		a.Plugins = append(a.Plugins, a.relative(dir))
		return a.refuseHistory(dir)
	}}
}

func skillOffer(name, dir string) offer {
	return offer{"the skill " + name, func(a *starterArm) error {
		a.Skills = append(a.Skills, a.relative(dir))
		return a.refuseHistory(strings.TrimSuffix(dir, string(filepath.Separator)+"SKILL.md"))
	}}
}

// foundOffers returns a repository's plugins, skills and servers, but none that is part of a plugin below its root.
func foundOffers(root string) (offers []offer) {
	var plugins []string
	find := func(patterns ...string) (dirs []string) {
		for _, pattern := range patterns {
			files, _ := fs.Glob(os.DirFS(root), pattern) // only a bad pattern fails
			for _, file := range files {
				inPlugin := slices.ContainsFunc(plugins, func(plugin string) bool { return strings.HasPrefix(file, plugin+"/") })
				if !inPlugin && !strings.Contains(file, "node_modules/") {
					dirs = append(dirs, path.Dir(file))
				}
			}
		}
		return dirs
	}
	for _, dir := range find(".claude-plugin/plugin.json", "*/.claude-plugin/plugin.json", "plugins/*/.claude-plugin/plugin.json") {
		plugins = append(plugins, path.Dir(dir))
		offers = append(offers, pluginOffer(path.Dir(dir), filepath.Join(root, path.Dir(dir))))
	}
	for _, dir := range find("SKILL.md", "*/SKILL.md", "skills/*/SKILL.md", "*/skills/*/SKILL.md") {
		offers = append(offers, skillOffer(dir, filepath.Join(root, dir)))
	}
	if len(find(".mcp.json")) > 0 {
		offers = append(offers, serverOffers(root)...)
	}
	return offers
}

func serverOffers(root string) (offers []offer) {
	var file struct {
		Servers map[string]struct {
			Command string            `yaml:"command"`
			Args    []string          `yaml:"args"`
			Env     map[string]string `yaml:"env"`
		} `yaml:"mcpServers"`
	}
	if err := readLoosely(filepath.Join(root, ".mcp.json"), &file); err != nil {
		return []offer{{".mcp.json", func(*starterArm) error { return err }}}
	}
	inRoot := strings.NewReplacer("${CLAUDE_PLUGIN_ROOT}", ".", "${CLAUDE_PROJECT_DIR}", ".", "${workspaceFolder}", ".")
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		server, title := file.Servers[name], "the server "+name+" of .mcp.json"
		if len(server.Env) > 0 { // its values may be secrets
			title += " (without its env, which you may need to add)"
		}
		offers = append(offers, offer{title, func(a *starterArm) error {
			if server.Command == "" {
				return fault.Inputf("it has no command, and an agent has no network to reach a server by")
			}
			words := append([]string{server.Command}, server.Args...)
			for i := range words {
				words[i] = inRoot.Replace(words[i])
			}
			return a.addServer(name, words, root, false)
		}})
	}
	return offers
}

func readLoosely(file string, into any) error {
	doc, err := strict.Read(file, 1<<20)
	if err != nil {
		return err
	}
	return doc.DecodeLoose(into)
}

func (a *starterArm) relative(file string) string {
	relative, err := filepath.Rel(a.dir, file)
	if err != nil { // it is on another drive
		return file
	}
	return filepath.ToSlash(relative)
}

// shipped is the name that a file has in {{arm}}.
func (a *starterArm) shipped(file string) string {
	if relative := a.relative(file); filepath.IsLocal(relative) {
		return relative
	}
	return filepath.Base(file)
}

func isWithin(dir, file string) bool {
	relative, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(relative)
}

func (a *starterArm) refuseHistory(dir string) error {
	if isWithin(dir, a.root) {
		return fault.Inputf("it is the whole repository, history and all, which the agent must not get; move it into a folder of its own")
	}
	return nil
}

var errNoCommand = fault.Inputf("a server is one program with its arguments, and has no shell and no $ variables")

// interpreters are in the job image, and downloaders need the network or an engine, which an agent lacks.
var (
	interpreters = []string{"node", "python3", "dotnet", "sh", "bash"}
	downloaders  = []string{"npx", "uvx", "uv", "dnx", "bunx", "pnpx", "pipx", "docker"}
)

// addServer ships the files that a command names, from the folder that it would start in. A program that is only on this
// machine's PATH is taken if the user has named it.
func (a *starterArm) addServer(name string, words []string, from string, named bool) error {
	switch {
	case len(words) == 0 || strings.Contains(strings.Join(words, " "), "$"):
		return errNoCommand
	case slices.Contains(downloaders, words[0]) || (words[0] == "dotnet" && slices.Contains(words, "run")):
		return fault.Inputf("%s would download or build it at a time when there is no network; install or publish it into a folder, "+
			"and name its file, as in --server 'node server/index.js' or --server 'dotnet publish/Server.dll'", words[0])
	case words[0] == "python":
		words[0] = "python3"
	}
	program, hasFile := words[0], false
	for i, word := range words {
		file := word
		if !filepath.IsAbs(file) {
			file = filepath.Join(from, word)
		}
		info, err := os.Stat(file)
		switch {
		case i == 0 && slices.Contains(interpreters, filepath.Base(word)):
			program, words[0] = filepath.Base(word), filepath.Base(word)
		case word != "" && file == a.root:
			words[i] = "{{workspace}}"
		case err == nil && !info.IsDir() && (!hasFile || !isWithin(a.root, file)): // any later file of the repository is the workspace's
			words[i], hasFile = "{{arm}}/"+a.ship(file), true
		}
	}
	if _, err := exec.LookPath(program); !hasFile && (!named || err != nil || slices.Contains(interpreters, program)) {
		return fault.Inputf("it names no file that exists, so the job image would lack it; build it, and name its file with --server")
	}
	if words[0] == program && !slices.Contains(interpreters, program) {
		a.Given = append(a.Given, program+" (which must be in the job image, or be installed by the arm's setup)")
	}
	a.Servers[name] = words
	return nil
}

// ship adds a server's file with what it is likely to need, and returns its name in {{arm}}: its folder, if that is published or
// in the repository, and for Node.js its package's dependencies.
func (a *starterArm) ship(file string) string {
	add := func(file string) {
		if _, err := os.Stat(file); err == nil && !slices.Contains(a.Files, a.relative(file)) {
			a.Files = append(a.Files, a.relative(file))
		}
	}
	top, isScript := file, slices.Contains([]string{".js", ".mjs", ".cjs"}, filepath.Ext(file))
	if dir := filepath.Dir(file); isWithin(a.root, dir) || filepath.Ext(file) == ".dll" {
		top = dir
	}
	above := filepath.Dir(filepath.Dir(file)) // a package's script lies in its folder or in one such as dist
	for entry := file; isScript && entry != above; entry = filepath.Dir(entry) {
		var npm struct {
			Dependencies map[string]string `yaml:"dependencies"`
		}
		manifest := filepath.Join(filepath.Dir(entry), "package.json")
		if readLoosely(manifest, &npm) != nil {
			continue
		}
		top = entry
		add(manifest)
		add(filepath.Join(filepath.Dir(entry), "package-lock.json"))
		if len(npm.Dependencies) > 0 {
			a.Setup = append(a.Setup, []string{"npm", "install", "--omit=dev", "--ignore-scripts", "--prefix", path.Dir(a.shipped(manifest))})
		}
		break
	}
	if isWithin(top, a.dir) || isWithin(top, a.root) || (isWithin(a.root, top) && hasCSharp(top)) { // which could have the answers
		top = file
	}
	add(top)
	return a.shipped(top) + filepath.ToSlash(strings.TrimPrefix(file, top))
}

func hasCSharp(dir string) (found bool) {
	_ = filepath.WalkDir(dir, func(file string, _ fs.DirEntry, _ error) error {
		found = found || filepath.Ext(file) == ".cs"
		return nil
	})
	return found
}
