package dotnet

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// portable matches the frameworks whose tests run on any system. The SDK reads net60 as net6.0.
var portable = regexp.MustCompile(`\b(?:(?:netcoreapp[1-3]|net[5-9]|net[1-9][0-9])\.[0-9]|net[5-9]0)\b`)

func versionOf(framework string) float64 {
	version, _ := strconv.ParseFloat(strings.TrimLeft(framework, "netcorap"), 64)
	if !strings.Contains(framework, ".") {
		return version / 10
	}
	return version
}

// sdkKnows reports whether an SDK, such as "10.0.100", can build for a portable framework.
func sdkKnows(sdk, framework string) bool { return int(versionOf(framework)) <= majorOf(sdk) }

func majorOf(sdk string) int {
	major, _, _ := strings.Cut(sdk, ".")
	n, _ := strconv.Atoi(major)
	return n
}

// unusableFrameworks is a .NET pattern for the frameworks that a restore here fails on or has no use for:
// .NET Framework's, those of one operating system, and those that are newer than the SDK.
func unusableFrameworks(sdk string) string {
	var newer []string
	for major := majorOf(sdk) + 1; major < 20; major++ { // net20 is .NET Framework
		newer = append(newer, strconv.Itoa(major))
	}
	return `(?i)\bnet(([1-4][0-9][0-9]?|[1-4]\.[0-9.]+)(-client)?|[0-9]+\.[0-9]+-[a-z]+[0-9.]*|(` + strings.Join(newer, "|") +
		`)\.[0-9]+)(?![0-9.])`
}

// chooseFramework picks from a list as MSBuild writes it: the preferred one if it is there, else the
// newest portable one that the SDK knows, else none.
func chooseFramework(list, preferred, sdk string) string {
	var best string
	for framework := range strings.SplitSeq(list, ";") {
		framework = strings.TrimSpace(framework)
		if framework != "" && framework == preferred {
			return framework
		}
		if portable.FindString(framework) == framework && sdkKnows(sdk, framework) && versionOf(framework) > versionOf(best) {
			best = framework
		}
	}
	return best
}

// displacedFrameworks lists the frameworks that a tree mentions, if it has a PackageDownload of its
// own, which can keep a restore from fetching their targeting packs.
func (t *Tree) displacedFrameworks(sdk string) []string {
	texts := slices.Collect(maps.Values(t.build))
	if !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "<PackageDownload") }) {
		return nil
	}
	frameworks := portable.FindAllString(strings.Join(texts, "\n"), -1)
	for i, name := range frameworks {
		if !strings.Contains(name, ".") { // a project that lists both net60 and net6.0 does not restore
			frameworks[i] = strings.TrimSuffix(name, "0") + ".0"
		}
	}
	slices.Sort(frameworks)
	return slices.DeleteFunc(slices.Compact(frameworks), func(f string) bool { return !sdkKnows(sdk, f) })
}
