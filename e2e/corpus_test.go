package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/corpus"
	"assay/internal/testenv"
)

func repoToMine(t *testing.T) *testenv.Repo {
	r := testenv.NewRepo(t)
	r.Commit("Start", map[string]string{"src/Price.cs": "class Price {}"})
	r.Commit("Round the price # \"$(up)\"", map[string]string{"src/Price.cs": "class Price { int round; }", "tests/PriceTests.cs": "t"})
	return r
}

func TestAMinedManifestRuns(t *testing.T) {
	u, r := testenv.NewUser(t), repoToMine(t)
	u.Write(map[string]string{"sweep.yaml": "corpus: corpus.yaml\nsuites: [{suite: localize, arms: [grep]}]"})
	u.Run(0, "corpus", "mine", r.Dir, "--titles", "--with-tests", "-o", "corpus.yaml")
	u.Run(2, "corpus", "mine", r.Dir, "-o", "corpus.yaml")
	var listing corpus.Listing
	u.Run(0, "corpus", "list", "corpus.yaml", "--json").JSON(&listing)
	if c := listing.Repos[0].Changes[0]; c.Title != "Round the price # \"$(up)\"" || c.Bucket != "nl-domain" ||
		c.Files[1].Status != "created" {
		t.Errorf("listed %+v", c)
	}
	var card struct {
		Suites []struct {
			Arms []struct {
				Metrics map[string]struct{ Value float64 }
			}
		}
	}
	u.Run(0, "run", "sweep.yaml", "--sandbox", "process", "--json").JSON(&card)
	if recall := card.Suites[0].Arms[0].Metrics["recall"].Value; recall != 1 {
		t.Errorf("recall %v", recall)
	}
	u.Dir = filepath.Join(r.Dir, "src")
	if out := u.Run(0, "corpus", "mine").Stdout; !strings.Contains(out, "url: "+r.Dir+"\n") {
		t.Errorf("from a folder inside the repository:\n%s", out)
	}
}

func TestSlipsOnTheCommandLineAreBadInput(t *testing.T) {
	u, r := testenv.NewUser(t), repoToMine(t)
	u.Write(map[string]string{"c.yaml": "repos:\n- name: r\n  url: " + r.Dir + "\n  changes:\n  - PR-12\n"})
	for line, says := range map[string]string{
		"rnu":                                "run",
		"corpus mien":                        `did you mean "mine"?`,
		"completion bsh":                     `did you mean "bash"?`,
		"run sweep.yaml --slots many":        "takes a whole number",
		"try sweep.yaml":                     "try needs --arm: the arm to try",
		"help nothing":                       "unknown command",
		"doctor --jsno":                      `did you mean "--json"?`,
		"corpus mine":                        "is not in a git repository",
		"corpus mine absent":                 "there is no absent",
		"corpus mine --limit 0":              "must be 1 or more",
		"corpus mine c.yaml --extensions go": "found no changes",
		"corpus list c.yaml --repos s":       `did you mean "r"?`,
		"corpus list c.yaml":                 `c.yaml:5: "PR-12" is not a commit`,
	} {
		if out := u.Run(2, strings.Fields(line)...); !strings.Contains(out.Stderr, says) || out.Stdout != "" {
			t.Errorf("assay %s:\n%s%s", line, out.Stdout, out.Stderr)
		}
	}
}

func TestShellCompletion(t *testing.T) {
	u := testenv.NewUser(t)
	for line, offers := range map[string]string{
		"completion bash": "__start_assay", "completion zsh": "#compdef assay", "completion fish": "complete -c assay",
		"__complete doc": "doctor", "__complete corpus m": "mine", "__complete run s": "yaml",
		"__complete run --sandbox p": "process", "__complete corpus list builtin:": "builtin:libraries",
	} {
		if out := u.Run(0, strings.Fields(line)...).Stdout; !strings.Contains(out, offers) {
			t.Errorf("assay %s lacks %q:\n%.300s", line, offers, out)
		}
	}
}

func TestDoctorFailsOnlyIfNoRunCouldStart(t *testing.T) {
	u, bin := testenv.NewUser(t), t.TempDir()
	testenv.Check(t, os.Symlink(testenv.Tool(t, "git"), filepath.Join(bin, "git")))
	expect := func(status int, want map[string]string) {
		t.Helper()
		var report struct {
			Checks []struct{ Name, Status, Detail, Mend string }
		}
		out := u.Run(status, "doctor", "--json")
		out.JSON(&report)
		for _, c := range report.Checks {
			if state, says, _ := strings.Cut(want[c.Name], ":"); state == c.Status && strings.Contains(c.Detail+c.Mend, says) {
				delete(want, c.Name)
			}
		}
		if len(want) > 0 || strings.Contains(out.Stdout, "sesame") {
			t.Errorf("want %v, and no password, in:\n%s", want, out.Stdout)
		}
	}
	u.Env = append(u.Env, "PATH="+bin)
	expect(0, map[string]string{
		"git": "ok", "postgres": "ok", "state folder": "ok:GB free", "arm grep": "ok", "model key": "warning:ASSAY_ANTHROPIC_KEY",
		"arm fuse": "warning:dotnet tool install",
	})

	installed := filepath.Join(t.TempDir(), "bin")
	testenv.Check(t, os.MkdirAll(installed, 0o755))
	testenv.Check(t, os.WriteFile(filepath.Join(installed, "ast-grep"), []byte("#!/bin/sh\necho 1\n"), 0o755))
	expect(0, map[string]string{"arm ast-grep": "warning:npm install", "claude": "warning:npm install"})
	u.Env = append(u.Env, "ASSAY_TOOLS="+filepath.Dir(installed))
	expect(0, map[string]string{"arm ast-grep": "ok"})

	hangsUp, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	testenv.Check(t, err)
	defer hangsUp.Close()
	go func() {
		for conn, err := hangsUp.Accept(); err == nil; conn, err = hangsUp.Accept() {
			_ = conn.Close()
		}
	}()
	server := "user:sesame@" + hangsUp.Addr().String()
	u.Env = append(u.Env, "PATH="+u.Dir, "ASSAY_ANTHROPIC_KEY=sesame", "ASSAY_DATABASE_URL=postgres://"+server,
		"ASSAY_NATS_URL=nats://"+server)
	expect(1, map[string]string{
		"git": "failed:install git", "model key": "ok", "postgres": "failed:ASSAY_DATABASE_URL", "nats": "failed:ASSAY_NATS_URL",
	})

	testenv.Write(t, u.Home, map[string]string{"postgres/cluster/data/PG_VERSION": "14\n"})
	u.Env = append(u.Env, "PATH="+bin, "ASSAY_DATABASE_URL=", "ASSAY_NATS_URL=", "ASSAY_POSTGRES_BIN="+bin)
	expect(1, map[string]string{"postgres": "failed:the data is of version 14"})
}
