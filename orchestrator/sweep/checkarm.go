package sweep

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/corpus"
	"assay/internal/placeholder"
	"assay/internal/strict"
	"assay/proto"
)

var processKeys = []string{"run", "files", "setup", "index", "version", "env", "params", "timeout", "index_timeout", "extract", "session",
	"install", "image", "operations"}

// kindKeys are the settings that each kind of arm takes.
var kindKeys = map[string][]string{
	proto.KindCommand:     slices.Concat(processKeys, []string{"ok_exit", "format"}),
	proto.KindMCP:         slices.Concat(processKeys, []string{"calls", "format"}),
	proto.KindGrep:        {},
	proto.KindBM25:        {"params"},
	proto.KindGold:        {},
	proto.KindNoop:        {},
	proto.KindDiff:        {},
	proto.KindStrip:       {},
	proto.KindSyntactic:   {},
	proto.KindPredictions: {"files"},
}

func init() {
	for _, kind := range proto.AgentKinds {
		kindKeys[kind] = agentKeys
	}
}

// The placeholders that mean something before there is a tree, once there is one, and in a job.
var (
	setupPlaceholders = []string{"arm"}
	treePlaceholders  = []string{"arm", "workspace"}
	jobPlaceholders   = []string{"arm", "workspace", "query", "limit", "words", "repo", "commit", "rollout"}
)

func (s *Sweep) checkArm(name string, a Arm, question string, at strict.Place) error {
	kinds := slices.Sorted(maps.Keys(kindKeys))
	keys, known := kindKeys[a.Kind]
	switch {
	case a.Kind == "":
		return s.Doc.Errorf(at, "arm %q needs kind: (%s), or extends: with a built-in arm", name, strings.Join(kinds, ", "))
	case !known:
		return s.Doc.Errorf(at.In("kind"), "unknown kind %q; %s", a.Kind, strict.Suggest(a.Kind, kinds))
	case slices.Contains(keys, "run") && len(a.Run) == 0 && (a.Kind == proto.KindMCP || !a.onlyOperations(question)):
		return s.Doc.Errorf(at, "arm %q needs run: with the program and its arguments", name)
	case slices.Contains(keys, "calls") && len(a.Calls) == 0 && !a.onlyOperations(question):
		return s.Doc.Errorf(at, `arm %q needs calls:, such as [{tool: search, arguments: {query: "{{query}}"}}]`, name)
	case a.Format != "" && !slices.Contains(proto.Formats, a.Format):
		return s.Doc.Errorf(at.In("format"), "unknown format %q; %s", a.Format, strict.Suggest(a.Format, proto.Formats))
	}
	for _, kind := range kinds {
		for _, key := range kindKeys[kind] {
			if !slices.Contains(keys, key) && s.Doc.Has(at.In(key)) {
				return s.Doc.Errorf(at.In(key), "an arm of kind %s takes no %s; remove it", a.Kind, key)
			}
		}
	}
	if _, err := regexp.Compile(a.Extract); err != nil {
		return s.Doc.Errorf(at.In("extract"), "extract is not a pattern in Go's syntax: %w", err)
	}
	if err := cmp.Or(corpus.CheckEnv(s.Doc, at, a.Env), s.checkAgent(a, at), s.checkOperations(a, at)); err != nil {
		return err
	}
	for i, call := range a.Calls {
		if call.Tool == "" {
			return s.Doc.Errorf(at.In("calls", i), "this call needs tool: with the name of one of the server's tools")
		}
	}
	if a.Kind == proto.KindBM25 {
		return s.checkBM25(a, at)
	}
	return s.checkPlaceholders(a, slices.Concat(jobPlaceholders, armSets[question].Placeholders), at)
}

func (s *Sweep) checkBM25(a Arm, at strict.Place) error {
	valid := slices.Collect(maps.Keys(proto.BM25Defaults))
	for key, text := range a.Params {
		if !slices.Contains(valid, key) {
			return s.Doc.Errorf(at.In("params", key), "bm25 has no parameter %q; %s", key, strict.Suggest(key, valid))
		}
		if value, err := strconv.ParseFloat(text, 64); err != nil || !(value >= 0 && value <= 1000) || (key == "b" && value > 1) {
			return s.Doc.Errorf(at.In("params", key), "%s must be a number from 0 (to 1, for b), not %q", key, text)
		}
	}
	return nil
}

func (s *Sweep) checkPlaceholders(a Arm, inJob []string, at strict.Place) error {
	calls, _ := json.Marshal(a.Calls)
	runAllows := inJob
	if a.Kind == proto.KindMCP {
		runAllows = treePlaceholders // the server may outlive the job that starts it
	}
	var used []string
	for _, setting := range []struct {
		key            string
		texts, allowed []string
	}{
		{"run", a.Run, runAllows},
		{"calls", []string{string(calls)}, inJob},
		{"operations", a.operationTexts(), slices.Concat(jobPlaceholders, OperationPlaceholders)},
		{"mcp_servers", a.serverTexts(), treePlaceholders},
		{"index", slices.Concat(a.Index...), treePlaceholders},
		{"env", slices.Collect(maps.Values(a.Env)), treePlaceholders},
		{"setup", slices.Concat(a.Setup...), setupPlaceholders},
		{"version", a.Version.Command, setupPlaceholders},
	} {
		allowed := slices.Clone(setting.allowed)
		for param := range a.Params {
			allowed = append(allowed, "params."+param)
		}
		for _, name := range placeholder.Names(strings.Join(setting.texts, "\n")) {
			if !slices.Contains(allowed, name) {
				return s.Doc.Errorf(at.In(setting.key), "{{%s}} has no value in %s; %s", name, setting.key, strict.Suggest(name, allowed))
			}
			if param, ok := strings.CutPrefix(name, "params."); ok && !slices.Contains(used, param) {
				used = append(used, param)
			}
		}
	}
	// A slip in the name would leave the built-in arm's default in force, unnoticed.
	for _, param := range s.Doc.Keys(at.In("params")) {
		if a.Extends != "" && !slices.Contains(used, param) {
			return s.Doc.Errorf(at.In("params", param), "%s has no parameter %q; %s", a.Extends, param, strict.Suggest(param, used))
		}
	}
	return nil
}
