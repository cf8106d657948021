package docker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"

	"assay/deploy"
	"assay/internal/flock"
	"assay/proto"
	"assay/worker/sandbox"
)

// failure is why an image could not be had.
type failure struct {
	err error
	at  time.Time
}

// retryAfter is how long a failure stands: for all the arms of a run, but not for the life of a worker.
const retryAfter = 10 * time.Minute

// DefaultImage returns the name of the image for jobs that name none.
func (s *Sandbox) DefaultImage() string { return cmp.Or(s.config.Image, deploy.JobImage()) }

// Find returns the id of an image that the engine has, or "".
func (s *Sandbox) Find(ctx context.Context, name string) (string, error) {
	found, err := s.engine.ImageInspect(ctx, name)
	if err != nil && !errdefs.IsNotFound(err) {
		return "", fmt.Errorf("look for the image %s: %w", name, err)
	}
	return found.ID, nil
}

// Image implements [sandbox.Sandbox]. It builds the job image, and pulls any other, if the engine lacks it.
func (s *Sandbox) Image(ctx context.Context, name string) (string, error) {
	name = cmp.Or(name, s.DefaultImage())
	if id, err := s.Find(ctx, name); id != "" || err != nil {
		return id, err
	}
	turn, err := flock.Take(ctx, filepath.Join(s.config.Dir, "image-"+proto.Hash(name)[:16]), flock.Exclusive)
	if err != nil {
		return "", err
	}
	defer turn.Release()
	if id, err := s.Find(ctx, name); id != "" || err != nil {
		return id, err
	}
	if err := s.Failure(name); err != nil {
		return "", err
	}
	obtain, verb := s.pull, "pull"
	if name == deploy.JobImage() {
		obtain, verb = s.build, "build"
	}
	if err := obtain(ctx, name); err != nil {
		err = fmt.Errorf("cannot %s the image %s: %w", verb, name, err)
		if ctx.Err() == nil {
			s.failures.Store(name, failure{err, time.Now()})
		}
		return "", err
	}
	found, err := s.engine.ImageInspect(ctx, name)
	return found.ID, err
}

// Failure returns why an image could not be built or pulled just now, or nil.
func (s *Sandbox) Failure(name string) error {
	if f, ok := s.failures.Load(name); ok && time.Since(f.(failure).at) < retryAfter {
		return f.(failure).err
	}
	return nil
}

func (s *Sandbox) pull(ctx context.Context, name string) error {
	s.config.Say("pulling the image " + name)
	progress, err := s.engine.ImagePull(ctx, name, image.PullOptions{})
	if err != nil {
		return err
	}
	return s.follow(progress)
}

func (s *Sandbox) build(ctx context.Context, name string) error {
	s.config.Say("building the job image " + name + ", which takes some minutes, once")
	s.tellOfEarlier(ctx)
	var folder bytes.Buffer
	archive := tar.NewWriter(&folder)
	_ = archive.WriteHeader(&tar.Header{Name: "Dockerfile", Mode: 0o644, Size: int64(len(deploy.JobDockerfile))})
	_, _ = archive.Write(deploy.JobDockerfile)
	if err := archive.Close(); err != nil {
		return err
	}
	proxies := map[string]*string{}
	for variable, value := range sandbox.Proxies() {
		proxies[variable] = &value
	}
	response, err := s.engine.ImageBuild(ctx, &folder, build.ImageBuildOptions{
		Tags: []string{name}, BuildArgs: proxies, Remove: true, ForceRemove: true,
	})
	if err != nil {
		return err
	}
	return s.follow(response.Body)
}

// tellOfEarlier names the job images of earlier releases, while there is time to stop a run that would pay again.
func (s *Sandbox) tellOfEarlier(ctx context.Context) {
	repository, _, _ := strings.Cut(deploy.JobImage(), ":")
	earlier, _ := s.engine.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("reference", repository))})
	for _, found := range earlier {
		for _, tag := range found.RepoTags {
			s.config.Say("rollouts that ran in " + tag + " are billed again in the new image; to reuse them, stop now and set ASSAY_IMAGE=" + tag)
		}
	}
}

// follow tells of each step and layer until the engine is done. A failed step's error has the end of its output.
func (s *Sandbox) follow(progress io.ReadCloser) error {
	defer progress.Close()
	output := ""
	for messages := json.NewDecoder(progress); ; {
		var m struct{ Stream, Status, ID, Error string }
		switch err := messages.Decode(&m); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case m.Error != "":
			return errors.New(proto.Text(strings.TrimSpace(m.Error + "\n" + output)))
		case strings.HasPrefix(m.Stream, "Step "):
			output = ""
			if strings.Contains(m.Stream, " : RUN ") {
				s.config.Say(fmt.Sprintf("  %.100s", strings.Join(strings.Fields(m.Stream), " ")))
			}
		case m.Status == "Pull complete":
			s.config.Say("  pulled the layer " + m.ID)
		default:
			output += m.Stream
			output = output[max(0, len(output)-600):]
		}
	}
}
