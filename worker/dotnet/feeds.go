package dotnet

import (
	"context"
	"errors"
	"fmt"
	"html"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/feed"
	"assay/worker/sandbox"
)

// feeds are those of one restore.
type feeds struct {
	checker *feed.Checker
	worker  *feed.Config
	// configs are the repository's, by path.
	configs map[string]*feed.Config
	// required are the feeds that the worker was given. A restore may do without the extra ones.
	required, extra []feed.Feed
	// out says why each feed that is left out does not answer.
	out map[feed.Feed]error
}

var (
	sourcesProperty = regexp.MustCompile(`(?is)<Restore(?:AdditionalProject)?Sources\b[^>]*>[^<]*`)
	sourceURL       = regexp.MustCompile(`(?i)https?://[^\s;<>"]+`)
)

// findFeeds lists the feeds that restoring the targets on this bench would ask.
func (b *Bench) findFeeds(tree *Tree, worker *feed.Config, targets []string) *feeds {
	s := b.sdk
	f := &feeds{checker: s.Feeds, worker: worker, configs: map[string]*feed.Config{}, out: map[feed.Feed]error{}}
	inherited := len(targets) > 0 // a repository in another language asks no feed
	if !s.ReplaceFeeds {
		inherited = f.addRepositoryFeeds(tree, b.Work(), targets)
	}
	if inherited && s.NuGetConfig == "" {
		f.extra = append(f.extra, worker.Feeds()...) // a repository without packages restores on a machine without a network
	} else if inherited {
		f.required = worker.Feeds()
	}
	return f
}

// addRepositoryFeeds reports whether any target inherits the worker's feeds as well.
func (f *feeds) addRepositoryFeeds(tree *Tree, work string, targets []string) (inherited bool) {
	byFolder := map[string]*feed.Config{}
	for _, name := range slices.Sorted(maps.Keys(tree.build)) {
		if isNuGetConfig(name) {
			if c, err := feed.Parse(tree.build[name], filepath.Join(work, path.Dir(name))); err == nil { // NuGet says what is wrong with it
				f.configs[name], byFolder[path.Dir(name)] = c, c
			}
		}
		for _, url := range sourceURL.FindAllString(strings.Join(sourcesProperty.FindAllString(tree.build[name], -1), ";"), -1) {
			f.addExtra(feed.Feed{Location: html.UnescapeString(url)})
		}
	}
	for _, target := range targets {
		cleared := false
		for dir := target; dir != "." && !cleared; {
			dir = path.Dir(dir)
			if c := byFolder[dir]; c != nil {
				f.addExtra(c.Feeds()...)
				cleared = c.Clears
			}
		}
		inherited = inherited || !cleared
	}
	return inherited
}

func (f *feeds) addExtra(found ...feed.Feed) {
	for _, one := range found {
		if !slices.Contains(f.extra, one) {
			f.extra = append(f.extra, one)
		}
	}
}

// try asks all feeds at once. It leaves out the extra ones that do not answer, and fails for any other.
func (f *feeds) try(ctx context.Context) error {
	all := slices.Concat(f.required, f.extra)
	problems := make([]error, len(all))
	var asked sync.WaitGroup
	for i, one := range all {
		asked.Go(func() { problems[i] = f.checker.Problem(ctx, one) })
	}
	asked.Wait()
	for i, one := range all {
		if problems[i] != nil {
			if err := f.leaveOut(one, problems[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *feeds) leaveOut(one feed.Feed, why error) error {
	if slices.ContainsFunc(f.required, func(r feed.Feed) bool { return r.Location == one.Location }) {
		f.out = map[feed.Feed]error{one: why}
		return f.lost("")
	}
	f.out[one] = why
	return nil
}

// silent describes the feeds that are left out.
func (f *feeds) silent() []string {
	var each []string
	for one, why := range f.out {
		each = append(each, redact(fmt.Sprintf("the NuGet feed %s does not answer: %v", one, why), f.worker.Passwords))
	}
	slices.Sort(each)
	return each
}

// lost is the error of an attempt that cannot do without the feeds that are left out.
func (f *feeds) lost(consequence string) error {
	for one := range f.out {
		f.checker.Needed(one)
	}
	return &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: proto.ReasonFeed, Wait: feed.Recheck,
		Err: errors.New(strings.Join(f.silent(), "; ") + consequence)}
}

// feedError matches how NuGet says that it could not use a feed, and captures the address or folder that it tried.
var feedError = regexp.MustCompile(`(?m)(?:Unable to load the service index for source |from remote source '|` +
	`Failed to download package '[^']*' from '|The local source '|operation with an 'HTTP' source: )([^'\s]+?)(?:'|\.?(?:\s|$))`)

// errLeftOut ends a restore that must begin again, without a feed that it could not use.
var errLeftOut = errors.New("a feed is left out")

// blame returns nil unless a failed command's output blames a feed.
func (f *feeds) blame(b *Bench, r sandbox.Result) error {
	output := string(r.Stderr) + string(r.Stdout)
	m := feedError.FindStringSubmatch(output)
	if m == nil && !strings.Contains(output, "NU1301") {
		return nil
	}
	why := errors.New(strings.ReplaceAll(explain(r), "\n", " "))
	var blamed feed.Feed
	longest := 0
	for _, one := range slices.Concat(f.required, f.extra) {
		if n := closeness(m, one, b); n > longest && f.out[one] == nil {
			blamed, longest = one, n
		}
	}
	if longest == 0 { // such as a server to which a feed sent NuGet on
		return &attempt.Failure{Class: proto.Class_CLASS_LOST, Reason: proto.ReasonFeed, Wait: feed.Recheck,
			Err: fmt.Errorf("a NuGet feed does not answer: %w", why)}
	}
	f.checker.Failed(blamed, why)
	if err := f.leaveOut(blamed, why); err != nil {
		return err
	}
	return errLeftOut
}

// closeness is how much of the address in a match of [feedError] a feed shares; 0 if it is on another host or in another folder.
func closeness(m []string, one feed.Feed, b *Bench) int {
	if m == nil {
		return 0
	}
	tried, location := m[1], redact(one.Location, b.secrets)
	if one.IsFolder() {
		if strings.TrimSuffix(tried, "/") == strings.TrimPrefix(b.hostToBox(one.Location), b.workInBox+"/") {
			return len(tried)
		}
		return 0
	}
	ours, theirs := strings.Split(location, "/"), strings.Split(tried, "/")
	n := 0
	for n < min(len(ours), len(theirs)) && strings.EqualFold(ours[n], theirs[n]) {
		n++
	}
	return max(0, n-2) // the scheme and the empty part after it
}

// mountFeeds shows the worker's folder feeds in the bench's box. A folder that a repository names is never mounted.
func (b *Bench) mountFeeds(f *feeds) {
	for i, one := range f.required {
		if one.IsFolder() {
			b.spec.Mounts = append(b.spec.Mounts, sandbox.Mount{Host: one.Location, Name: "feed" + strconv.Itoa(i+1), Borrowed: true})
		}
	}
}

// layFeeds writes the NuGet configurations of a bench that is stopped.
// A feed that is left out becomes an empty folder, so that packages which are mapped to it come from nowhere else.
func (b *Bench) layFeeds(tree *Tree, f *feeds) error {
	empty := filepath.Join(b.Home(), "no-packages")
	moved, files := map[string]string{}, map[string]File{}
	for one := range f.out {
		moved[one.Location] = b.hostToBox(empty)
	}
	for name, text := range tree.build {
		changed := sourcesProperty.ReplaceAllStringFunc(text, func(property string) string {
			return sourceURL.ReplaceAllStringFunc(property, func(url string) string {
				if folder, ok := moved[html.UnescapeString(url)]; ok {
					return html.EscapeString(folder)
				}
				return url
			})
		})
		if b.sdk.ReplaceFeeds && isNuGetConfig(name) {
			changed = "<configuration />"
		} else if c := f.configs[name]; c != nil && len(moved) > 0 {
			changed = c.Moved(moved)
		}
		if changed != text {
			files[name] = File{[]byte(changed), 0o644}
		}
	}
	for _, one := range f.required {
		if one.IsFolder() {
			moved[one.Location] = b.hostToBox(one.Location)
		}
	}
	// It is the user's own configuration, and takes the fence's place too, which would clear its feeds.
	own := File{[]byte(f.worker.Alone(moved)), 0o644}
	return errors.Join(Lay(b.Home(), map[string]File{"no-packages/.keep": {Mode: 0o644}}), Lay(b.Work(), files),
		Lay(b.Home(), map[string]File{".nuget/NuGet/NuGet.Config": own}), Lay(string(b.Dir), map[string]File{nugetConfig: own}))
}
