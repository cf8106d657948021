package released

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
)

const release = "389cc91"

var record = flag.Bool("record", false, "write the fixtures; only in a checkout of the release")

// save writes a fixture. It refuses in any checkout but the release's, whose answers are the point of the fixtures.
func save(t *testing.T, name string, data []byte) {
	t.Helper()
	err := exec.Command("git", "-C", testenv.Root(), "diff", "--quiet", release, "--", ".", ":!e2e/released").Run()
	if err != nil {
		t.Fatalf("only %s may record fixtures, and this checkout differs from it (%v); see README.md", release, err)
	}
	if strings.HasSuffix(name, ".gz") {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(data)
		testenv.Check(t, err)
		testenv.Check(t, w.Close())
		data = packed.Bytes()
	}
	testenv.Check(t, os.WriteFile(filepath.Join("testdata", name), data, 0o644))
}

func load(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	testenv.Check(t, err)
	if strings.HasSuffix(name, ".gz") {
		r, err := gzip.NewReader(bytes.NewReader(data))
		testenv.Check(t, err)
		data, err = io.ReadAll(r)
		testenv.Check(t, err)
	}
	return data
}

// released returns the lines of a fixture. With -record, they are first replaced by today's.
func released(t *testing.T, name string, today []string) []string {
	t.Helper()
	if *record {
		save(t, name, []byte(strings.Join(sorted(today), "\n")+"\n"))
	}
	text := strings.TrimSpace(string(load(t, name)))
	if text == "" {
		t.Fatalf("%s is empty", name)
	}
	return strings.Split(text, "\n")
}

func sorted(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }

// wantAll fails for each line of the release that today's lack. A line may be "name = value", and today's value is then shown.
func wantAll(t *testing.T, was, today []string) {
	t.Helper()
	has, values := map[string]bool{}, map[string][]string{}
	for _, line := range today {
		has[line] = true
		if name, value, ok := strings.Cut(line, " = "); ok {
			values[name] = append(values[name], value)
		}
	}
	const shown = 30
	missing := slices.DeleteFunc(sorted(was), func(line string) bool { return has[line] })
	for _, line := range missing[:min(shown, len(missing))] {
		if name, value, _ := strings.Cut(line, " = "); values[name] != nil {
			t.Errorf("%s\nreleased: %.400s\n   today: %.400s", name, value, strings.Join(values[name], " | "))
		} else {
			t.Errorf("gone since the release: %.400s", line)
		}
	}
	if len(missing) > shown {
		t.Errorf("and %d more", len(missing)-shown)
	}
}
