package corpus

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/proto"
)

var (
	mergeSubject = regexp.MustCompile(
		`(?i)^merged? (pull request|pr\b|branch|remote|tag|commit|in |changes|['"#]|[0-9a-f]{7,}\b|\S+ (in)?to )`)
	// Azure DevOps and Bitbucket Server put the title in the subject itself.
	titledMerge = regexp.MustCompile(`^(?:Merged PR \d+|Pull request #\d+): (.+)`)
	// Lines of a merge's body that are not the title.
	mergeTrailer = regexp.MustCompile(`(?i)^(#\s|#$|conflicts:|see merge request|[a-z-]+-by:|\* \S+:$)`)
	maintenance  = regexp.MustCompile(`(?i)^(?:(?:chore|build|ci|style)(?:\([^)]*\))?!?: *)?` +
		`(?:merged?\b|apply suggestions? from|bump|revert|release\b|prepare (?:for )?release|version\b|v?\d+\.\d+[\w.-]*$|changelog|` +
		`format(?:ting)?$|formatting|whitespace|typos?\b|fix(?:e[sd])? (?:a |some )?(?:typos?|whitespace)\b|` +
		`dependency updates?|(?:update|upgrade)[sd]? (?:all |the |nuget )?(?:dependenc|deps\b|packages\b|changelog|version\b))`)
)

func isMergeSubject(title string) bool { return mergeSubject.MatchString(title) }

// IsMaintenance reports whether a title is empty, or opens as a merge, a version bump, a revert or a tidy-up does.
func IsMaintenance(title string) bool {
	title = strings.TrimSpace(title)
	return title == "" || maintenance.MatchString(title)
}

var (
	// reference is a link to, or the number of, an issue or a pull request.
	reference  = regexp.MustCompile(`https?://\S+|[\w./-]*#\d+|\b[A-Z]{2,}-\d+\b`)
	branchName = regexp.MustCompile(`^[\w.]+(?:[/_-][\w.]+)+$`)
	word       = regexp.MustCompile(`\pL+`)
	filler     = regexp.MustCompile(
		`(?i)^(?:(?:bug|hot)?fix(?:e[sd]|ing)?|(?:close|resolve|update)[sd]?|address(?:e[sd])?|issues?|bugs?|tickets?|` +
			`pr|gh|github|see|refs?|for|of|to|and|the|a|v|wip|work|cleanup|misc|minor|patch|feat(?:ure)?|dev|develop(?:ment)?|main|master|merge)$`)
)

// SaysNothing reports whether a text gives a subject nothing to go on: each of its lines is a merge subject,
// a bare branch name, or little more than an issue's number.
func SaysNothing(text string) bool {
	return !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return !lineSaysNothing(line) })
}

func lineSaysNothing(title string) bool {
	title = strings.TrimSpace(title)
	if isMergeSubject(title) || strings.HasPrefix(strings.ToLower(title), "apply suggestion") {
		return true
	}
	rest := strings.Trim(reference.ReplaceAllString(title, ""), " \t()[]:,.")
	return branchName.MatchString(rest) || !slices.ContainsFunc(word.FindAllString(rest, -1), func(w string) bool {
		return !filler.MatchString(w)
	})
}

// title returns what a commit's pull request was called. A forge writes that into the body of its
// merge commit. Where the body is empty, a branch of one commit lends its subject, as a forge's
// default title does; otherwise the merge subject stays, and counts as a title that says nothing.
func (s *Source) title(ctx context.Context, c git.Commit) (string, error) {
	subject := strings.TrimSpace(proto.Text(c.Subject))
	if m := titledMerge.FindStringSubmatch(subject); m != nil {
		return m[1], nil
	}
	if !isMergeSubject(subject) {
		return subject, nil
	}
	first, _, _ := strings.Cut(strings.TrimSpace(proto.Text(c.Body)), "\n")
	first = strings.TrimSpace(first)
	if first != "" && !mergeTrailer.MatchString(first) {
		return first, nil
	}
	if len(c.Parents) < 2 {
		return subject, nil
	}
	merged, err := s.Git.Merged(ctx, c)
	if len(merged) == 1 {
		subject = strings.TrimSpace(proto.Text(merged[0].Subject))
	}
	return subject, err
}

// NoSignal is the bucket of titles that say nothing of the change.
const NoSignal = "no-signal"

var buckets = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{NoSignal, regexp.MustCompile(`(?i)^(?:$|merge\b|apply suggestions? from code review)`)},
	{"dependency-bump", regexp.MustCompile(`(?i)^(?:bump|upgrade)\b|dependabot|\bfrom v?\d[\w.-]* to v?\d`)},
	{"config-ci", regexp.MustCompile(`(?i)^(?:ci|build|chore)\b`)},
	{"formatting", regexp.MustCompile(`(?i)\b(?:format|formatting|whitespace|typo|nitpick|cleanup|style|rename)\b`)},
	{"route-api", regexp.MustCompile(`(?i)\b(?:routes?|routing|endpoint|controller|http|api)\b`)},
	{"test-only", regexp.MustCompile(`(?i)\b(?:tests?|specs?)\b`)},
	{"identifier-rich", regexp.MustCompile(`[a-z][A-Z]|\w\(\)|\.cs\b|\b[A-Z]\w*\.[A-Z]`)},
}

// Bucket sorts a title by the kind of signal that it gives.
func Bucket(title string) string {
	title = strings.TrimSpace(title)
	for _, b := range buckets {
		if b.pattern.MatchString(title) {
			return b.name
		}
	}
	return "nl-domain"
}
