package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"assay/internal/git"
	"assay/internal/testenv"
)

// answer is a status, a body, and headers as "Name: value".
type answer struct {
	status  int
	body    string
	headers []string
}

func ok(body string, headers ...string) []answer { return []answer{{http.StatusOK, body, headers}} }

// serve answers each path under the repository with its answers in turn, and any other with 404.
func serve(t *testing.T, answers map[string][]answer) (repo *Repo, said *[]string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := strings.TrimPrefix(r.URL.Path, "/api/v3/repos/shop/till/") + r.URL.Query().Get("page")
		version := r.Header.Get("X-Github-Api-Version")
		if len(answers[path]) == 0 || r.Header.Get("Authorization") != "Bearer t0ken" || version != "2022-11-28" {
			http.NotFound(w, r)
			return
		}
		a := answers[path][0]
		answers[path] = answers[path][1:]
		for _, header := range a.headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(a.status)
		fmt.Fprint(w, a.body)
	}))
	t.Cleanup(server.Close)
	said = new([]string)
	client, err := New(server.URL+"/api/v3", "t0ken", func(text string) { *said = append(*said, text) })
	testenv.Check(t, err)
	return client.Repo("git@github.com:shop/till.git"), said
}

var merge = git.Commit{ID: "c", Parents: []string{"b", "x"}}

const seven = `[{"number": 7, "title": " Round once ", "body": null, "merged_at": "2025-01-01T00:00:00Z", "merge_commit_sha": "c"}]`

func TestAPullRequestIsFoundThroughPagesAndRateLimits(t *testing.T) {
	testenv.Slow(t)
	now := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	body := `<!-- e.g. Fixes #9 -->See #8. Fixes #1, closes: https://github.com/Shop/Till/issues/2, fixes #1, ` +
		`resolves shop/vault#8, fix #3, fixed #4, Closed GH-5`
	repo, said := serve(t, map[string][]answer{
		"commits/c/pulls": append([]answer{
			{http.StatusForbidden, "{}",
				[]string{"X-RateLimit-Remaining: 0", fmt.Sprint("X-RateLimit-Reset: ", now.Unix()+1), "Date: " + now.Format(http.TimeFormat)}},
			{http.StatusTooManyRequests, "{}", []string{"Retry-After: 0"}},
		}, ok(`[{"number": 6, "merged_at": null, "merge_commit_sha": "c"}]`, `Link: <?page=9>; rel="last", <?page=2>; rel="next"`)...),
		"commits/c/pulls2": append([]answer{{status: http.StatusBadGateway}}, ok(strings.Replace(seven, "null", `"`+body+`"`, 1))...),
		"issues/1":         ok(`{"title": "Totals are off", "body": "<!-- Say what you saw -->\r\nBy a cent.\r\nAlways."}`),
		"issues/2":         ok(`{"title": "Tax too", "body": null}`),
		"issues/3":         ok(`{"title": "No issue", "pull_request": {}}`),
		"issues/4":         {{status: http.StatusGone}},
		"issues/8":         ok(`{"title": "Not closed"}`),
		"issues/9":         ok(`{"title": "A template's"}`),
	})
	pull, err := repo.Pull(t.Context(), merge)
	testenv.Check(t, err)
	if want := (Pull{7, "Round once", "Totals are off\n\nBy a cent.\nAlways.\n\nTax too"}); pull == nil || *pull != want {
		t.Errorf("got %+v", pull)
	}
	got, _, _ := strings.Cut(strings.Join(*said, "; "), " after ")
	if got != "waiting 1s for GitHub's rate limit; waiting 0s for GitHub's rate limit; "+
		"asking GitHub failed; trying again: it answered 502 Bad Gateway; asking GitHub works again" {
		t.Error(got)
	}
}

func TestOnlyAWholePullRequestLendsItsTitle(t *testing.T) {
	for want, parents := range map[string][]answer{"&{7 Round once }": ok("[]"), "<nil>": ok(seven)} {
		repo, _ := serve(t, map[string][]answer{
			"commits/c/pulls": ok(seven), "commits/b/pulls": parents, "commits/d/pulls": {{status: http.StatusUnprocessableEntity}},
		})
		for commit, want := range map[string]string{"c": want, "b": "<nil>", "d": "<nil>"} {
			if pull, err := repo.Pull(t.Context(), git.Commit{ID: commit, Parents: []string{"b"}}); err != nil || fmt.Sprint(pull) != want {
				t.Errorf("commit %s: got %v (%v), want %s", commit, pull, err, want)
			}
		}
	}
}

func TestFailuresSayWhatToDo(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token went to another server") }))
	defer elsewhere.Close()
	for want, answers := range map[string][]answer{
		"401: Bad credentials; give ASSAY_GITHUB_TOKEN": {{status: http.StatusUnauthorized, body: `{"message": "Bad credentials"}`}},
		"403: Resource not accessible":                  {{status: http.StatusForbidden, body: `{"message": "Resource not accessible"}`}},
		"issues of shop/till":                           nil,
		"try again in 50m":                              {{http.StatusForbidden, "{}", []string{"Retry-After: 3000"}}},
		"is not GitHub's":                               ok("<html>"),
		"the token goes nowhere else":                   ok("[]", "Link: <"+elsewhere.URL+`>; rel="next"`),
	} {
		repo, _ := serve(t, map[string][]answer{"commits/c/pulls": answers})
		if _, err := repo.Pull(t.Context(), merge); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "t0ken") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASecondaryRateLimitWithoutHeadersIsWaitedOut(t *testing.T) {
	repo, said := serve(t, map[string][]answer{"commits/c/pulls": {
		{status: http.StatusForbidden, body: `{"message": "You have exceeded a secondary rate limit."}`}, ok("[]")[0],
	}})
	backoff := repo.client.http.Backoff
	repo.client.http.Backoff = func(least, most time.Duration, try int, r *http.Response) time.Duration {
		return backoff(least, most, try, r) / 1000
	}
	if _, err := repo.Pull(t.Context(), merge); err != nil || fmt.Sprint(*said) != "[waiting 1m0s for GitHub's rate limit]" {
		t.Errorf("got %v after %q", err, *said)
	}
}

func TestRemotes(t *testing.T) {
	client, err := New("https://code.example.com/api/v3", "t0ken", nil)
	testenv.Check(t, err)
	for remote, want := range map[string]string{
		"https://github.com/shop/till":               "shop/till",
		"https://me:p@ss/@GitHub.com/shop/till.git/": "shop/till",
		"ssh://git@ssh.github.com:443/shop/till.js":  "shop/till.js",
		"git@code.example.com:shop/till.git":         "shop/till",
		"https://gitlab.example.com/shop/till":       "",
		"https://example.com/github.com/shop/till":   "",
		"": "",
	} {
		got := ""
		if repo := client.Repo(remote); repo != nil {
			got = repo.Name
		}
		if got != want {
			t.Errorf("%s: got %q", remote, got)
		}
	}
}
