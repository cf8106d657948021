package dotnet

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/proto"
)

var floatingLanguage = regexp.MustCompile(`(?i)<LangVersion\b[^>]*>\s*(latest|preview|default)`)

// Refused reports whether the detail of a failed build has an error in C# source, which another version of the language may not have.
func Refused(detail string) bool { return strings.Contains(detail, "): error CS") }

// InItsLanguage calls try, which says whether the compiler refused the commit. If it did, and the commit asks for whichever
// C# is the newest, it tries the versions of the commit's day. It leaves the one that works in [SDK.Language], and returns
// its result; if none does, the first result.
func InItsLanguage[T any](ctx context.Context, s *SDK, tree *Tree, try func() (result T, refused bool, err error)) (T, error) {
	first, refused, err := try()
	if err != nil || !refused || !slices.ContainsFunc(slices.Collect(maps.Values(tree.build)), floatingLanguage.MatchString) {
		return first, err
	}
	mirror, err := s.Workspaces.Mirror(ctx, s.repo(), tree.Commit)
	if err != nil {
		return first, err
	}
	printed, err := mirror.Output(ctx, "log", "--max-count=1", "--no-show-signature", "--format=%ct", tree.Commit)
	if err != nil {
		return first, err
	}
	seconds, _ := strconv.ParseInt(strings.TrimSpace(printed), 10, 64)
	for _, s.Language = range languagesOf(time.Unix(seconds, 0), tree.pinnedSDK(s.repo().Recipe), s.Attempt.Job.Probe.Dotnet) {
		s.Attempt.Logf("the commit asks for the newest C# and does not compile; trying C# %s", s.Language)
		result, refused, err := try()
		if err != nil || !refused {
			return result, err
		}
	}
	s.Language = ""
	return first, nil
}

// pinnedSDK is the version that the global.json of the tree's solution asks for, or "".
func (t *Tree) pinnedSDK(recipe *proto.Recipe) string {
	var global struct{ SDK struct{ Version string } }
	_ = json.Unmarshal(plainJSON(t.GlobalJSON(t.Solution(recipe))), &global)
	return global.SDK.Version
}

// languagesOf lists the C# versions, older than the SDK's own, that a commit was likely written for, the likeliest first:
// that of the SDK which it pins, that of its date, the one before since teams lag, and the one after, then in preview.
func languagesOf(date time.Time, pinned, sdk string) []string {
	const sinceSDK = 4 // SDK 5 has C# 9, and each November since has brought one more of each
	ofDate := date.AddDate(0, -10, -7).Year() - 2011
	candidates := []int{ofDate, ofDate - 1, ofDate + 1}
	if majorOf(pinned) >= 5 {
		candidates = slices.Insert(candidates, 0, majorOf(pinned)+sinceSDK)
	}
	var languages []string
	for _, n := range candidates {
		language := strconv.Itoa(n) + ".0"
		if n < 8 {
			language = "7.3"
		}
		if n < majorOf(sdk)+sinceSDK && !slices.Contains(languages, language) {
			languages = append(languages, language)
		}
	}
	return languages
}
