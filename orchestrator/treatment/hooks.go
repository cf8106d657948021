package treatment

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"assay/internal/placeholder"
	"assay/internal/strict"
	"assay/proto"
)

// events are those for which Claude Code runs hooks. The other CLIs have some of them.
var events = strings.Fields(`ConfigChange CwdChanged DirectoryAdded Elicitation ElicitationResult FileChanged InstructionsLoaded
	MessageDisplay Notification PermissionDenied PermissionRequest PostCompact PostModelSwitch PostToolBatch PostToolUse PostToolUseFailure
	PreCompact PreModelSwitch PreToolUse SessionEnd SessionStart Setup Stop StopFailure SubagentStart SubagentStop TaskCompleted TaskCreated
	TeammateIdle UserPromptExpansion UserPromptSubmit WorktreeCreate WorktreeRemove`)

// hookNeeds has the keys that a hook cannot do without, by its type.
var hookNeeds = map[string][]string{
	"command": {"command"}, "prompt": {"prompt"}, "agent": {"prompt"}, "http": {"url"}, "mcp_tool": {"server", "tool"},
}

var hookPlaceholders = []string{"arm", "workspace"}

// Hooks returns the hooks of a settings file, or of one that has nothing else, as JSON that depends on nothing but them.
func Hooks(file string) (string, error) {
	doc, err := Texts{}.parse(file)
	if err != nil {
		return "", err
	}
	hooks := proto.Hooks{}
	if err := addHooks(hooks, doc, true); err != nil {
		return "", err
	} else if len(hooks) == 0 {
		return "", doc.Errorf(strict.Place{"hooks"}, "the file has no hook, so it would change nothing; add one")
	}
	return encodeHooks(hooks), nil
}

func encodeHooks(hooks proto.Hooks) string {
	if len(hooks) == 0 {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // so that a command's words stay apart, as in a&&b
	_ = encoder.Encode(hooks)    // they were read from JSON's types
	return strings.TrimSpace(text.String())
}

// addHooks takes filled to mean that the commands' placeholders will get values.
func addHooks(all proto.Hooks, doc *strict.Doc, filled bool) error {
	doc = within(doc, "hooks")
	for _, event := range doc.Keys(nil) {
		if !slices.Contains(events, event) {
			return doc.Errorf(strict.Place{event}, "unknown event %q; %s", event, strict.Suggest(event, append(slices.Clone(events), "hooks")))
		}
	}
	var given map[string][]struct {
		Matcher     string           `yaml:"matcher"`
		Description string           `yaml:"description"`
		Hooks       []map[string]any `yaml:"hooks"`
		// Type and Command are a hook's, and here by mistake.
		Type    string `yaml:"type"`
		Command string `yaml:"command"`
	}
	if err := doc.Decode(&given); err != nil {
		return err
	}
	for _, event := range slices.Sorted(maps.Keys(given)) {
		for i, group := range given[event] {
			if len(group.Hooks) == 0 || group.Type+group.Command != "" {
				return doc.Errorf(strict.Place{event, i}, `an entry of %s has its hooks in a list, as in {"hooks": [{"type": "command", `+
					`"command": "…"}]}`, event)
			}
			for j, hook := range group.Hooks {
				if err := checkHook(hook, within(doc, event, i, "hooks", j), filled); err != nil {
					return err
				}
			}
			all[event] = append(all[event], proto.HookGroup{Matcher: group.Matcher, Hooks: group.Hooks})
		}
	}
	return nil
}

func checkHook(hook map[string]any, doc *strict.Doc, filled bool) error {
	kind, _ := hook["type"].(string)
	if kind == "" {
		return doc.Errorf(nil, `the hook needs a type, such as "type": "command"`)
	} else if hookNeeds[kind] == nil {
		return doc.Errorf(strict.Place{"type"}, "unknown type %q; %s", kind, strict.Suggest(kind, slices.Collect(maps.Keys(hookNeeds))))
	}
	for _, key := range hookNeeds[kind] {
		if text, _ := hook[key].(string); strings.TrimSpace(text) == "" {
			return doc.Errorf(strict.Place{key}, "a hook of the type %s needs %q with text", kind, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(hook)) {
		value, _ := json.Marshal(hook[key])
		var seconds float64
		if key == "timeout" && (json.Unmarshal(value, &seconds) != nil || seconds <= 0) {
			return doc.Errorf(strict.Place{key}, "timeout is a number of seconds above 0, without quotes")
		}
		for _, name := range placeholder.Names(string(value)) {
			if filled && (key != "command" || !slices.Contains(hookPlaceholders, name)) {
				return doc.Errorf(strict.Place{key}, "{{%s}} has no value here; a hook's command may have {{arm}} and {{workspace}}", name)
			}
		}
	}
	return nil
}
