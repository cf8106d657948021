package treatment

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"assay/internal/fault"
	"assay/internal/strict"
	"assay/proto"
)

// Plugin is a folder in the layout of Claude Code's plugins, with the parts that an agent has among its own.
type Plugin struct {
	*proto.Plugin
	// Skills are folders.
	Skills  []string
	Servers map[string]*proto.Server

	dir      string
	manifest *strict.Doc
	texts    Texts
	env      map[string]string
}

// Plugin reads the plugin in a folder that is shipped under a name. Its servers may use the variables in env.
func (t Texts) Plugin(dir, shipped string, env map[string]string) (*Plugin, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fault.Inputf("there is no folder %s; name the one that has the plugin's .claude-plugin or skills", dir)
	}
	p := &Plugin{
		Plugin: &proto.Plugin{Name: filepath.Base(dir), Path: shipped}, Servers: map[string]*proto.Server{}, dir: dir, texts: Texts{},
		env: map[string]string{}, manifest: &strict.Doc{Path: dir, Root: &yaml.Node{Kind: yaml.MappingNode, Line: 1}},
	}
	maps.Copy(p.env, env)
	p.env[rootVariable], p.env["CLAUDE_PROJECT_DIR"] = "{{arm}}/"+shipped, "{{workspace}}"
	for _, read := range []func() error{p.readManifest, p.readSkills, p.readServers, p.readHooks, p.readPrompts} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	if len(p.Skills)+len(p.Servers)+len(p.Hooks)+len(p.Subagents)+len(p.Commands) == 0 && !p.LanguageServer {
		return nil, fault.Inputf("%s has no skill, MCP server, hook, subagent, command or language server for the agent; "+
			"a plugin has those beside .claude-plugin, and a marketplace has its plugins in folders of their own", dir)
	}
	// Its servers are started as the arm's own, and their tools are named so.
	var renamed []string
	for name := range p.Servers {
		renamed = append(renamed, "mcp__plugin_"+p.Name+"_"+name+"__", "mcp__"+name+"__")
	}
	rename := strings.NewReplacer(renamed...).Replace
	p.Hooks = rename(p.Hooks)
	for file, text := range p.texts {
		t[file] = rename(text)
	}
	return p, nil
}

func (p *Plugin) readManifest() (err error) {
	if file := filepath.Join(p.dir, ".claude-plugin", "plugin.json"); exists(file) {
		p.manifest, err = p.texts.parse(file)
		if err != nil {
			return err
		}
		var manifest struct {
			Name string `yaml:"name"`
		}
		if err := p.manifest.DecodeLoose(&manifest); err != nil {
			return err
		}
		p.Name = manifest.Name
	}
	if !plainName.MatchString(p.Name) {
		return p.manifest.Errorf(strict.Place{"name"}, `%q cannot name a plugin; give its plugin.json a "name" of letters, digits and -`, p.Name)
	}
	p.LanguageServer = exists(filepath.Join(p.dir, ".lsp.json")) || p.manifest.Has(strict.Place{"lspServers"})
	return nil
}

// parts returns where the plugin has one kind of part: the paths, of which the usual one is the first, and the parts that the
// manifest itself contains.
func (p *Plugin) parts(key, usual string) (paths []string, inline []*strict.Doc, err error) {
	if path := filepath.Join(p.dir, usual); usual != "" && exists(path) {
		paths = append(paths, path)
	}
	node, _ := p.manifest.Node(strict.Place{key})
	if node == nil {
		return paths, nil, nil
	}
	items := []*strict.Doc{within(p.manifest, key)}
	if node.Kind == yaml.SequenceNode {
		items = nil
		for i := range node.Content {
			items = append(items, within(p.manifest, key, i))
		}
	}
	for _, item := range items {
		given := item.Root.Value
		switch path := filepath.Join(p.dir, given); {
		case item.Root.Kind == yaml.MappingNode:
			inline = append(inline, item)
		case !strings.HasPrefix(given+"/", "./") || !filepath.IsLocal(given):
			return nil, nil, item.Errorf(nil, "%s has %q, and a path here starts with ./ and stays in the plugin", key, given)
		case !exists(path):
			return nil, nil, item.Errorf(nil, "%s names %s, which the plugin lacks; a path here is relative to the plugin's folder", key, given)
		case !slices.Contains(paths, path):
			paths = append(paths, path)
		}
	}
	return paths, inline, nil
}

// documents are the parts that are JSON.
func (p *Plugin) documents(key, usual string) (docs []*strict.Doc, err error) {
	files, inline, err := p.parts(key, usual)
	for _, file := range files {
		doc, err := p.texts.parse(file)
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return append(docs, inline...), err
}

func (p *Plugin) readSkills() error {
	paths, _, err := p.parts("skills", "skills")
	if len(paths) == 0 && exists(filepath.Join(p.dir, SkillFile)) {
		paths = []string{p.dir}
	}
	for _, path := range paths {
		dirs, err := p.texts.skills(path, true)
		if err != nil {
			return err
		}
		p.Skills = slices.Compact(slices.Sorted(slices.Values(append(p.Skills, dirs...))))
	}
	return err
}

func (p *Plugin) readHooks() error {
	docs, err := p.documents("hooks", "hooks/hooks.json")
	hooks := proto.Hooks{}
	for _, doc := range docs {
		err = cmp.Or(err, addHooks(hooks, doc, false))
	}
	p.Hooks = encodeHooks(hooks)
	return err
}

func (p *Plugin) readPrompts() (err error) {
	p.Subagents, err = p.prompts("agents", true)
	if err == nil {
		p.Commands, err = p.prompts("commands", false)
	}
	return err
}

var ownName = regexp.MustCompile(`(?m)^name:\s*["']?([\w-]+)`)

// prompts returns the names of the subagents or commands. The manifest's take the place of those in the usual folder.
func (p *Plugin) prompts(key string, nameThemselves bool) (names []string, err error) {
	usual := key
	if p.manifest.Has(strict.Place{key}) {
		usual = ""
	}
	paths, inline, err := p.parts(key, usual)
	for _, doc := range inline {
		names = append(names, doc.Keys(nil)...)
	}
	for _, path := range paths {
		err = cmp.Or(err, filepath.WalkDir(path, func(file string, _ fs.DirEntry, err error) error {
			name, isPrompt := strings.CutSuffix(filepath.Base(file), ".md")
			if err != nil || !isPrompt || !isFile(file) {
				return err
			}
			text, err := p.texts.read(file)
			if own := ownName.FindStringSubmatch(frontMatter.FindString(text)); own != nil && nameThemselves {
				name = own[1]
			}
			names = append(names, proto.Text(name))
			return err
		}))
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}
