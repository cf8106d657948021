package trx

import (
	"path/filepath"
	"regexp"
	"strings"
)

// Origin is the parts of a JUnit test's name.
type Origin struct {
	// Suites enclose the test, outermost first. Those that say no more than its class are left out.
	Suites      []string
	Class, Name string
}

// Plain is the test's name without its suites.
func (o Origin) Plain() string { return text(strings.TrimPrefix(o.Class+"."+o.Name, ".")) }

const suiteSeparator = " > "

func (o Origin) String() string {
	if len(o.Suites) == 0 {
		return o.Plain()
	}
	return text(strings.Join(o.Suites, suiteSeparator)) + suiteSeparator + o.Plain()
}

const (
	month   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
	weekday = `(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?`
)

// moment matches the dates, times and durations that runners put into a suite's name.
var moment = regexp.MustCompile(`[-_@ ]*(?:` + strings.Join([]string{
	`\d{4}[-/._]\d\d[-/._]\d\d(?:[T_ -]\d\d(?:[-:._]?\d+)*Z?)?`,
	`\d\d?[/.]\d\d?[/.]\d{4}`,
	weekday + `(?:` + month + ` +\d\d?(?:,? \d{4})?|\d\d? ` + month + ` \d{4})\b`,
	`\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?`,
	`\d{8,}(?:[T_.-]\d+)?`,
	`\(\d[\d.]* ?m?s\)`,
}, "|") + `)`)

// namer names tests in a way that is stable across runs.
type namer struct {
	// folder is the run's own, and spelled matches the end of its path, however a runner separates the parts.
	folder  string
	spelled *regexp.Regexp
}

func newNamer(folder string) namer {
	parent, base := regexp.QuoteMeta(filepath.Base(filepath.Dir(folder))), regexp.QuoteMeta(filepath.Base(folder))
	return namer{folder + "/", regexp.MustCompile(`[^\s"'(\[=]*` + parent + `[\W_]` + base + `[\W_]?`)}
}

func (n namer) withoutFolder(name string) string {
	if strings.Contains(name, filepath.Base(n.folder)) {
		name = n.spelled.ReplaceAllString(strings.ReplaceAll(name, n.folder, ""), "")
	}
	return strings.TrimSpace(name)
}

func (n namer) suite(name string) string {
	return strings.TrimSpace(moment.ReplaceAllString(n.withoutFolder(name), ""))
}

// origin names a case within suites that [namer.suite] has named.
func (n namer) origin(suites []string, class, name string) Origin {
	o := Origin{Class: n.withoutFolder(class), Name: n.withoutFolder(name)}
	for i, suite := range suites {
		// pytest has one suite, called after itself.
		if suite != "" && suite != o.Class && (i > 0 || suite != "pytest") {
			o.Suites = append(o.Suites, suite)
		}
	}
	return o
}
