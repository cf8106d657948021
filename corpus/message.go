package corpus

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/internal/git"
	"assay/proto"
)

// maxMessage bounds a message in characters, since a merge may bring in hundreds of commits.
const maxMessage = 20_000

var (
	// boilerplate matches the lines that git, a forge or a release tool adds to a message.
	boilerplate = regexp.MustCompile(`(?i)^\s*(?:[a-z-]+-by:|(?:change-id|reviewed-on|git-svn-id|related work items|\+semver):|` +
		`\(cherry picked from |see merge request |squashed commit of the following:|commit [0-9a-f]{40}$|author: .*<.*>$|date: {3}|` +
		`-{3,}$|#$|\* \S+:$|(?:\* )?merge (?:pull request #|(?:remote-tracking )?branch(?:es)? '))`)
	// conflicts matches git's list of the files that a merge had conflicts in.
	conflicts  = regexp.MustCompile(`(?m)^[ \t]*(?:# )?Conflicts:\n(?:[ \t]*#?\n)?(?:(?:[ \t]*#)?[ \t]+\S.*\n?)+`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

// Message returns a commit's whole message, without trailers and merge boilerplate.
// Where that of a merge is thin, the messages of the commits that it brought in follow it, oldest first.
func (s *Source) Message(ctx context.Context, head string) (string, error) {
	commits, err := s.Git.Commits(ctx, head)
	if err != nil {
		return "", err
	}
	if own := commits[0]; len(own.Parents) > 1 && IsThin(messageOf(own)) {
		branch, err := s.Git.Merged(ctx, own)
		if err != nil {
			return "", err
		}
		commits = append(commits, branch...)
	}
	var messages []string
	for _, c := range commits {
		if text := messageOf(c); !SaysNothing(text) && !slices.Contains(messages, text) {
			messages = append(messages, text)
		}
	}
	if len(messages) == 0 {
		return strings.TrimSpace(proto.Text(commits[0].Subject)), nil
	}
	return fmt.Sprintf("%.*s", maxMessage, strings.Join(messages, "\n\n")), nil
}

// messageOf returns what a commit's author wrote.
func messageOf(c git.Commit) string {
	subject := strings.TrimSpace(proto.Text(c.Subject))
	if m := titledMerge.FindStringSubmatch(subject); m != nil {
		subject = m[1]
	} else if isMergeSubject(subject) {
		subject = ""
	}
	lines := []string{subject, ""}
	body := strings.ReplaceAll(proto.Text(c.Body), "\r\n", "\n")
	for line := range strings.Lines(conflicts.ReplaceAllString(body, "")) {
		line = strings.TrimRight(line, " \t\n")
		if !boilerplate.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return strings.TrimSpace(blankLines.ReplaceAllString(strings.Join(lines, "\n"), "\n\n"))
}
