package dotnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/proto"
	"assay/worker/attempt"
	"assay/worker/feed"
	"assay/worker/sandbox"
	"assay/worker/workspace"
)

// DefaultTimeout limits each restore, build and test command, unless the recipe does.
const DefaultTimeout = 15 * time.Minute

// SDK is the .NET SDK as one attempt uses it: in the job's sandbox and image, on its repository.
type SDK struct {
	Attempt    *attempt.Attempt
	Sandbox    sandbox.Sandbox
	Workspaces *workspace.Manager
	// NuGetConfig is the worker's file of private feeds and their credentials, or "".
	NuGetConfig string
	// ReplaceFeeds says that the worker's feeds are used in place of a repository's.
	ReplaceFeeds bool
	Feeds        *feed.Checker
	// CleanBuilds says that no build starts from another job's.
	CleanBuilds bool
	// Language is the C# version that stands in for "latest" and "preview", or "".
	Language string
}

func (s *SDK) repo() *proto.Repo { return s.Attempt.Job.Task.Repo }

// Bench is a checkout to run the SDK on. Its box is opened when a command needs one.
type Bench struct {
	sandbox.Dir
	// KeepCompiler lets the compiler's server live from one build to the next. It is only for a bench that no edit reaches,
	// since what a build leaves running could write the tests' report.
	KeepCompiler bool

	sdk     *SDK
	scratch *workspace.Scratch
	spec    sandbox.Spec
	box     sandbox.Box
	// hostToBox and workInBox are the same for each of its boxes, and set once the first is open.
	hostToBox func(string) string
	workInBox string
	env       map[string]string
	// filling is the package folder of a restore with the network, and secrets what its log must not show.
	filling string
	secrets []string
	// beside says that another bench has a box open on the same files.
	beside bool
	// earlier has the builds whose outputs the bench started with, and unchanged says that it has the very files that they were made from.
	earlier   map[string]*Build
	unchanged bool
}

// Bench checks out a commit, to be built offline from these packages. The caller lays what adapts it.
func (s *SDK) Bench(ctx context.Context, commit string, packages ...*Packages) (*Bench, error) {
	scratch, err := s.Workspaces.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	b := &Bench{Dir: scratch.Dir, sdk: s, scratch: scratch, spec: sandbox.Spec{Dir: scratch.Dir, Image: s.Attempt.Job.Probe.Image}}
	for i, p := range packages {
		mount := p.Mount()
		mount.Name += strconv.Itoa(i + 1)
		b.spec.Mounts = append(b.spec.Mounts, mount)
	}
	if err := errors.Join(s.Workspaces.Checkout(ctx, s.repo(), commit, b.Work()), fence(b.Dir), s.writeTargets(b.Dir)); err != nil {
		b.Close()
		return nil, attempt.Classify(err, "checkout-failed")
	}
	return b, nil
}

// Stop kills all that runs on the bench. Its files stay, and the next command gets a new box.
func (b *Bench) Stop() error {
	if b.box == nil {
		return nil
	}
	defer func() { b.box = nil }()
	if !b.beside {
		defer cleanUp(b.Dir)
	}
	return b.box.Close()
}

// afterBuild returns the bench on which to use what was built: this one, stopped, unless it keeps its compiler.
func (b *Bench) afterBuild() (*Bench, error) {
	if !b.KeepCompiler {
		return b, b.Stop()
	}
	other := *b
	other.box, other.beside = nil, true
	return &other, nil
}

// Close stops the bench and removes it.
func (b *Bench) Close() {
	_ = b.Stop()
	b.scratch.Close()
}

func (b *Bench) open(ctx context.Context) error {
	if b.box != nil {
		return nil
	}
	box, err := b.sdk.Sandbox.Open(ctx, b.spec)
	if err != nil {
		return fmt.Errorf("open the sandbox: %w", err)
	}
	b.box, b.hostToBox, b.workInBox = box, box.Path, box.Path(b.Work())
	if b.filling == "" {
		b.env = environment(box, b.Dir, b.sdk.repo().Recipe, b.spec.Mounts)
	} else {
		b.env = environment(box, b.Dir, b.sdk.repo().Recipe, nil)
		b.env["NUGET_PACKAGES"] = box.Path(b.filling)
		b.env["AssayReplaceFeeds"] = strconv.FormatBool(b.sdk.ReplaceFeeds)
	}
	return nil
}

// run runs a command in a folder of the checkout. An error is the sandbox's, never the command's.
func (b *Bench) run(ctx context.Context, dir string, argv ...string) (sandbox.Result, error) {
	if err := b.open(ctx); err != nil {
		return sandbox.Result{}, err
	}
	a := b.sdk.Attempt
	a.Logf("$ %s", strings.Join(argv, " "))
	timeout := cmp.Or(time.Duration(b.sdk.repo().Recipe.GetTimeoutMs())*time.Millisecond, DefaultTimeout)
	env := map[string]string{}
	if slices.Contains(argv, oneProcess) {
		maps.Copy(env, quickStart)
		maps.Copy(env, brief)
		env["AssayOwnBuild"] = "true"
	} else if b.sdk.repo().Recipe.GetTest() == nil {
		maps.Copy(env, quickStart)
	}
	maps.Copy(env, b.env)
	r, err := sandbox.Run(ctx, b.box, sandbox.Cmd{Argv: argv, Dir: path.Join(b.workInBox, dir), Env: env}, timeout)
	if err != nil {
		return r, err
	}
	if r.Code != 0 {
		// What is said of a file is the same on every bench once the workspace is taken off its path.
		for _, output := range []*[]byte{&r.Stdout, &r.Stderr} {
			*output = []byte(redact(strings.ReplaceAll(string(*output), b.workInBox+"/", ""), b.secrets))
		}
		said := slices.Concat(r.Stdout, r.Stderr)
		a.Logf("%s", said[max(0, len(said)-16<<10):])
	}
	a.Logf("exit status %d after %s", r.Code, r.Elapsed.Round(time.Millisecond))
	if (r.Code != 0 && !b.KeepCompiler) || r.TimedOut || r.OutOfMemory { // what it left running must not fail the next command
		return r, b.Stop()
	}
	return r, nil
}

// Version asks the SDK in an image for its version.
func Version(ctx context.Context, sb sandbox.Sandbox, image string, workspaces *workspace.Manager) (string, error) {
	scratch, err := workspaces.Scratch(ctx)
	if err != nil {
		return "", err
	}
	defer scratch.Close()
	box, err := sb.Open(ctx, sandbox.Spec{Dir: scratch.Dir, Image: image})
	if err != nil {
		return "", err
	}
	// The host answers this alone, without starting the SDK. It lists the newest last, and takes that one.
	r, err := sandbox.Run(ctx, box, sandbox.Cmd{Argv: []string{"dotnet", "--list-sdks"}}, DefaultTimeout)
	listed := strings.TrimSpace(string(r.Stdout))
	version, _, _ := strings.Cut(listed[strings.LastIndexByte(listed, '\n')+1:], " ")
	if errors.Is(err, sandbox.ErrNoProgram) || (err == nil && (r.Code != 0 || version == "")) {
		err = fmt.Errorf("the %s sandbox has no .NET SDK; install SDK 10, or name an image that has it", sb.Name())
	}
	return proto.Text(version), errors.Join(err, box.Close())
}
