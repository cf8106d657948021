package github

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"assay/internal/fault"
	"assay/internal/git"
	"assay/proto"
)

// Repo is a repository on GitHub. One goroutine uses it at a time.
type Repo struct {
	// Name is owner/name.
	Name   string
	client *Client
	// pulls are by commit. A walk asks for most commits twice: as a parent, and for themselves.
	pulls map[string][]pull
}

var remotePattern = regexp.MustCompile(`^(?:[a-z+]+://)?(?:.*@)?([\w.-]+)(?::\d+/|[:/])/?([\w-][\w.-]*/[\w.-]+?)(?:\.git)?/?$`)

// Repo returns the repository that a remote's URL names, or nil if that is neither on github.com nor on the API's own host.
func (c *Client) Repo(remote string) *Repo {
	m := remotePattern.FindStringSubmatch(remote)
	if m == nil || !slices.Contains([]string{"github.com", "www.github.com", "ssh.github.com", strings.TrimPrefix(c.api.Hostname(), "api.")},
		strings.ToLower(m[1])) {
		return nil
	}
	return &Repo{Name: m[2], client: c, pulls: map[string][]pull{}}
}

// Pull is a merged pull request.
type Pull struct {
	Number int
	Title  string
	// Issue is the titles and texts of the issues that it closes.
	Issue string
}

type pull struct {
	Number      int    `json:"number"`
	Title       string `json:"title"`
	Body        string `json:"body"`
	MergedAt    string `json:"merged_at"`
	MergeCommit string `json:"merge_commit_sha"`
}

// Pull returns the pull request of which a commit is the whole, or nil. One that was rebased as several
// commits is none's: its title would ask for more than the commit's files.
func (r *Repo) Pull(ctx context.Context, commit git.Commit) (*Pull, error) {
	pulls, err := r.pullsOf(ctx, commit.ID)
	at := slices.IndexFunc(pulls, func(p pull) bool { return p.MergedAt != "" && p.MergeCommit == commit.ID })
	if at < 0 {
		return nil, err
	}
	p := pulls[at]
	if len(commit.Parents) == 1 {
		before, err := r.pullsOf(ctx, commit.Parents[0])
		if err != nil || slices.ContainsFunc(before, func(other pull) bool { return other.Number == p.Number }) {
			return nil, err
		}
	}
	issue, err := r.issues(ctx, strings.Join([]string{p.Title, p.Body, commit.Body}, "\n"))
	return &Pull{p.Number, strings.TrimSpace(proto.Text(p.Title)), issue}, err
}

func (r *Repo) pullsOf(ctx context.Context, commit string) ([]pull, error) {
	if pulls, known := r.pulls[commit]; known {
		return pulls, nil
	}
	pulls, err := all[pull](ctx, r.client, r.client.api.JoinPath("repos", r.Name, "commits", commit, "pulls"))
	if err != nil && statusOf(err) != http.StatusUnprocessableEntity { // a commit that was never pushed
		return nil, r.explain(err)
	}
	r.pulls[commit] = pulls
	return pulls, nil
}

func (r *Repo) explain(err error) error {
	if status := statusOf(err); status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		return fault.Inputf("%w; give %s a token that can read the pull requests and issues of %s, or unset it to use git's titles",
			err, TokenVariable, r.Name)
	}
	return err
}

var (
	// Templates keep their instructions, and their examples of closing an issue, in comments.
	comment = regexp.MustCompile(`(?s)<!--.*?-->`)
	closing = regexp.MustCompile(
		`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+` +
			`(?:([\w.-]+/[\w.-]+)?#|GH-|https?://[^/\s]+/([\w.-]+/[\w.-]+)/issues/)(\d{1,9})\b`)
)

const (
	maxIssues = 5
	// maxIssueText, in characters, keeps a query within what one argument of a command may contain.
	maxIssueText = 20_000
)

// issues returns the issues that a text says it closes. Only the repository's own count, since anyone may write
// a pull request, and the token may read more than the manifest should contain.
func (r *Repo) issues(ctx context.Context, text string) (string, error) {
	var numbers, texts []string
	for _, m := range closing.FindAllStringSubmatch(comment.ReplaceAllString(text, ""), -1) {
		if repo := m[1] + m[2]; (repo == "" || strings.EqualFold(repo, r.Name)) && !slices.Contains(numbers, m[3]) {
			numbers = append(numbers, m[3])
		}
	}
	for _, number := range numbers[:min(len(numbers), maxIssues)] {
		var issue struct {
			Title string `json:"title"`
			Body  string `json:"body"`
			// Pull is set where the number is that of a pull request.
			Pull any `json:"pull_request"`
		}
		_, err := r.client.get(ctx, r.client.api.JoinPath("repos", r.Name, "issues", number), &issue)
		if status := statusOf(err); status == http.StatusNotFound || status == http.StatusGone || issue.Pull != nil {
			continue
		} else if err != nil {
			return "", r.explain(err)
		}
		body := comment.ReplaceAllString(strings.ReplaceAll(issue.Body, "\r\n", "\n"), "")
		texts = append(texts, strings.TrimSpace(issue.Title+"\n\n"+strings.TrimSpace(body)))
	}
	whole := []rune(proto.Text(strings.Join(texts, "\n\n")))
	return string(whole[:min(len(whole), maxIssueText)]), nil
}
