package openai

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay/worker/gateway/dialect"
)

// harmless are the settings of both APIs that only shape an answer.
var harmless = strings.Fields(`model stream stream_options tools tool_choice parallel_tool_calls temperature top_p top_logprobs reasoning
	store metadata user safety_identifier prompt_cache_key prompt_cache_retention prompt_cache_options`)

// usual are the settings that may have these values alone.
var usual = map[string][]string{"service_tier": {`"auto"`, `"default"`}, "n": {"1"}, "background": {"false"}}

// Parse reads a request that has only known settings, given those of its own API. No list of forbidden ones would do,
// since each compatible server adds its own for searching the web or for falling back to another model.
func Parse(body []byte, models, own []string) (dialect.Object, error) {
	fields, err := dialect.Parse(body, models)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if fields.Has(key) && !slices.Contains(harmless, key) && !slices.Contains(own, key) && !slices.Contains(usual[key], string(fields[key])) {
			return nil, fmt.Errorf("the setting %.50s: %.50s is not allowed", key, fields[key])
		}
	}
	return fields, err
}

// VetTools checks the tools of a request, an input item or a namespace, and takes out the hidden ones. It returns how many are left.
// found says that a search has loaded them, so that none is deferred any more.
func VetTools(d *dialect.Digest, holder dialect.Object, namespace string, found bool) (left int, err error) {
	tools, err := holder.List("tools")
	if len(tools) == 0 {
		return 0, err
	}
	kept := []dialect.Object{}
	for _, tool := range tools {
		stays := false
		switch kind := tool.String("type"); {
		case kind == "namespace":
			inside, err := VetTools(d, tool, namespace+tool.String("name")+"__", found)
			if err != nil {
				return 0, err
			}
			stays = inside > 0
			if stays {
				d.Tell(tool.String("description"))
			}
		case kind == "function" || kind == "custom" || (kind == "tool_search" && tool.String("execution") == "client"):
			own := tool
			if tool.Has(kind) { // as Chat has it
				own = tool.Object(kind)
			}
			stays = d.Offer(namespace+cmp.Or(own.String("name"), kind), own.String("description"), tool.True("defer_loading") && !found)
		default:
			return 0, fmt.Errorf("a tool of type %q is not allowed, since it runs at the API", kind)
		}
		if stays {
			kept = append(kept, tool)
		}
	}
	holder.Set("tools", kept)
	return len(kept), nil
}

var partTypes = strings.Fields(`text input_text output_text reasoning_text refusal thinking encrypted_content
	image_url input_image file input_file`)

// VetContent checks that a message or a tool's result has all its content in the request, and returns its text.
func VetContent(holder dialect.Object, key string) (string, error) {
	parts, err := holder.Parts(key)
	var texts []string
	for _, part := range parts {
		if kind := part.String("type"); !slices.Contains(partTypes, kind) {
			return "", fmt.Errorf("content of type %q is not allowed", kind)
		}
		if isRemote(part) || isRemote(part.Object("image_url")) || isRemote(part.Object("file")) {
			return "", fmt.Errorf("%s may name no URL or stored file", key)
		}
		if part.Has("text") {
			texts = append(texts, part.String("text"))
		}
	}
	return strings.Join(texts, "\n"), err
}

func isRemote(source dialect.Object) bool {
	return source.Has("file_id") || slices.ContainsFunc([]string{"url", "image_url", "file_url", "file_data"}, func(key string) bool {
		address := source.String(key)
		return address != "" && !strings.HasPrefix(address, "data:")
	})
}
