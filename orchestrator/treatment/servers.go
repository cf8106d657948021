package treatment

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"assay/corpus"
	"assay/internal/strict"
	"assay/proto"
)

const rootVariable = "CLAUDE_PLUGIN_ROOT"

// variable is ${NAME} or ${NAME:-DEFAULT}.
var variable = regexp.MustCompile(`\$\{([\w.]+)(:-[^}]*)?\}`)

// server is an entry of a plugin's mcpServers.
type server struct {
	Type    string            `yaml:"type"`
	URL     string            `yaml:"url"`
	Command string            `yaml:"command"`
	Args    []string          `yaml:"args"`
	Env     map[string]string `yaml:"env"`
}

func (p *Plugin) readServers() error {
	docs, err := p.documents("mcpServers", ".mcp.json")
	for _, doc := range docs {
		doc = within(doc, "mcpServers")
		var servers map[string]server
		err = cmp.Or(err, doc.DecodeLoose(&servers))
		for _, name := range slices.Sorted(maps.Keys(servers)) {
			err = cmp.Or(err, p.addServer(name, servers[name], doc))
		}
	}
	return err
}

func (p *Plugin) addServer(name string, s server, doc *strict.Doc) (err error) {
	at := strict.Place{name}
	switch {
	case cmp.Or(s.Type, "stdio") != "stdio" || s.URL != "":
		return doc.Errorf(at, "the server %s is reached over the network, which an agent does not have; only stdio servers work", name)
	case s.Command == "":
		return doc.Errorf(at, `the server %s needs "command" with its program`, name)
	case !plainName.MatchString(name) || strings.Contains(name, "__"):
		return doc.Errorf(at, "%q cannot name a server; use letters, digits, - and single _", name)
	}
	fill := func(text string) string {
		return variable.ReplaceAllStringFunc(text, func(match string) string {
			found := variable.FindStringSubmatch(match)
			value, set := p.env[found[1]]
			if !set && found[2] == "" {
				err = doc.Errorf(at, "%s has no value for the server %s; set it in the arm's env:, or write the value here", match, name)
			}
			return cmp.Or(value, strings.TrimPrefix(found[2], ":-"))
		})
	}
	filled := &proto.Server{Env: map[string]string{rootVariable: p.env[rootVariable]}}
	for _, word := range append([]string{s.Command}, s.Args...) {
		filled.Run = append(filled.Run, fill(word))
	}
	for _, key := range slices.Sorted(maps.Keys(s.Env)) {
		filled.Env[key] = fill(s.Env[key])
	}
	p.Servers[name] = filled
	return cmp.Or(err, corpus.CheckEnv(doc, at, s.Env))
}
