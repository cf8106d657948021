package released

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

var (
	commandInHelp = regexp.MustCompile(`(?m)^  ([a-z][a-z-]+) +[A-Z]`)
	flagInHelp    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[a-z-]+)( \S)?`)
)

// commands lists a command, its flags and its subcommands as the help shows them.
func (u *user) commands(command string) []string {
	help := u.Run(0, append(strings.Fields(command)[1:], "--help")...).Stdout
	_, help, _ = strings.Cut(help, "Usage:")
	lines := []string{command}
	for _, found := range flagInHelp.FindAllStringSubmatch(help, -1) {
		short, flag, kind := found[1], command+" "+found[2], "a value"
		if found[3] == "" {
			kind = "no value"
		}
		lines = append(lines, flag+" = takes "+kind)
		if short != "" {
			lines = append(lines, command+" "+short+" = "+found[2])
		}
	}
	if strings.Contains(help, command+" [command]") {
		for _, found := range commandInHelp.FindAllStringSubmatch(help, -1) {
			if found[1] != "assay" {
				lines = append(lines, u.commands(command+" "+found[1])...)
			}
		}
	}
	return lines
}

// typedCommandLines gives each command with all its flags, each with a value of the widest type that it takes.
// The help does not show every type, so they are found by trying.
func (u *user) typedCommandLines(commands []string) (lines []string) {
	flags := map[string]string{}
	for _, line := range sorted(commands) {
		name, takesValue := strings.CutSuffix(line, " = takes a value")
		if !takesValue {
			continue
		}
		command, flag, _ := strings.Cut(name, " --")
		for _, value := range []string{"any=text", "1.5s", "1.5", "-7", "7"} {
			given := " --" + flag + "=" + value
			if u.Command(strings.Fields(command + " --help" + given)[1:]...).Run() == nil {
				flags[command] += given
				break
			}
		}
	}
	for command, given := range flags {
		lines = append(lines, command+" --help"+given)
	}
	return lines
}

func TestCommandsAndFlagsRemain(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	today := u.commands("assay")
	wantAll(t, released(t, "commands.txt", today), today)

	var typed []string
	if *record {
		typed = u.typedCommandLines(today)
	}
	for _, line := range released(t, "flag-types.txt", typed) {
		u.Run(0, strings.Fields(line)[1:]...) // flags are parsed before the help is printed
	}
}

func TestExitStatusesRemain(t *testing.T) {
	u := returningUser(t)
	unready := httptest.NewServer(http.NotFoundHandler())
	defer unready.Close()
	u.Write(map[string]string{
		"lost.yaml": "corpus: corpus.yaml\nattempts: 1\narms: {a: {kind: command, run: ['false']}}\nsuites: [{suite: localize, arms: [a]}]",
	})
	for command, status := range map[string]int{
		"report free":           0, // a report does not judge
		"health " + unready.URL: 1,
		"no-such-command":       2,
		"status --no-such-flag": 2,
		"report no-such-run":    2,
		"run corpus.yaml":       2,
		"gate free":             3,
		"run lost.yaml":         4,
	} {
		u.Run(status, strings.Fields(command)...)
	}
}

func TestColumnsOfTheViewsRemain(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Run(0, "status")
	var columns []struct{ Line string }
	u.query(&columns, `SELECT format('%s.%s = %s in place %s', table_name, column_name, udt_name, ordinal_position) AS line
		FROM information_schema.columns WHERE table_schema = 'report'`)
	var today []string
	for _, column := range columns {
		today = append(today, column.Line)
	}
	wantAll(t, released(t, "views.txt", today), today)
}
