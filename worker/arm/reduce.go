package arm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"assay/internal/placeholder"
	"assay/internal/tokens"
	"assay/proto"
	"assay/worker/attempt"
)

// ArtifactReduced is a list of [Reduced], as JSON.
const ArtifactReduced = "reduced"

// Reduced is the code that an arm returned at some levels, in pieces that can each be parsed.
type Reduced struct {
	Levels []string `json:"levels"`
	Pieces []string `json:"pieces"`
}

// filesAtOnce is how many files {{files}} stands for, which keeps a command line within any system's limit.
const filesAtOnce = 200

// WrittenSource returns the texts of the files that a job's arm is asked to reduce.
func (t *Tools) WrittenSource(ctx context.Context, task *proto.Task) ([]string, error) {
	mirror, err := t.Workspaces.Mirror(ctx, task.Repo, task.Commit)
	if err != nil {
		return nil, err
	}
	tree, err := readTree(ctx, mirror, task)
	if err != nil {
		return nil, err
	}
	_, texts, err := tree.written(ctx)
	return texts, err
}

func (t *tree) written(ctx context.Context) (paths, texts []string, err error) {
	err = t.eachSource(ctx, func(path, text string) {
		if proto.IsWrittenCSharp(path) {
			paths, texts = append(paths, path), append(texts, text)
		}
	})
	return paths, texts, err
}

// Reduce has the arm shorten the tree's source at each level. One that takes no level is asked once for all.
func (s *Session) Reduce(ctx context.Context, a *attempt.Attempt) (*proto.Outcome, error) {
	paths, texts, err := s.tree.written(ctx)
	if err != nil {
		return nil, err
	}
	sizes, err := s.tree.tokens(ctx, paths)
	if err != nil {
		return nil, err
	}
	reduction := &proto.Reduction{Files: int32(len(paths)), Tokens: map[string]int64{}}
	for _, size := range sizes {
		reduction.SourceTokens += size
	}
	groups := [][]string{a.Job.Settings.Levels}
	if uses(s.arm, "level") {
		groups = slices.Collect(slices.Chunk(a.Job.Settings.Levels, 1))
	}
	var all []Reduced
	var total Reply
	for _, levels := range groups {
		pieces, size, err := s.reduceAt(ctx, a, levels[0], paths, texts, &total)
		if err != nil {
			s.spoiled = true
			return nil, err
		} else if total.TimedOut {
			break
		}
		all = append(all, Reduced{levels, pieces})
		for _, level := range levels {
			reduction.Tokens[level] = size
		}
	}
	data, err := json.MarshalIndent(all, "", " ")
	a.Keep(ArtifactReduced, data)
	o := s.Outcome(total)
	o.Reduction, o.Digest = reduction, proto.BlobID(data)
	return o, err
}

// reduceAt returns the code of one level, and the tokens of all the text that came with it.
func (s *Session) reduceAt(
	ctx context.Context, a *attempt.Attempt, level string, paths, texts []string, total *Reply,
) (pieces []string, size int64, err error) {
	if s.arm.Kind == proto.KindStrip {
		for i, text := range texts {
			pieces = append(pieces, strip(text))
			size += tokens.Count("// " + paths[i] + "\n" + pieces[i] + "\n")
		}
		return pieces, size, nil
	}
	atOnce := max(len(paths), 1)
	if uses(s.arm, "file") {
		atOnce = 1
	} else if uses(s.arm, "files") {
		atOnce = filesAtOnce
	}
	for batch := range slices.Chunk(paths, atOnce) {
		variant, own := withFiles(s.arm, batch)
		own["level"] = level
		reply, err := s.askAs(ctx, a, variant, own)
		total.Elapsed, total.Version = total.Elapsed+reply.Elapsed, reply.Version
		total.TimedOut, total.Truncated = reply.TimedOut, total.Truncated || reply.Truncated
		if err != nil || reply.TimedOut {
			return nil, 0, err
		}
		text := decode(reply.Text)
		code, err := s.codeIn(text)
		if err != nil {
			return nil, 0, attempt.Classify(err, proto.ReasonUnreadable)
		}
		pieces, size = append(pieces, code...), size+tokens.Count(text)
	}
	return pieces, size, nil
}

// withFiles returns the arm with each word that contains {{files}} repeated for each file, and a list in its calls.
// A word such as "--file {{files}}" becomes two for each.
// Each file gets a placeholder of its own, so that no name is ever read as one.
func withFiles(arm *proto.Arm, paths []string) (*proto.Arm, placeholder.Values) {
	own, names := placeholder.Values{}, make([]string, len(paths))
	for i, p := range paths {
		if strings.HasPrefix(p, "-") || strings.HasPrefix(p, "@") {
			p = "./" + p // or it would be read as an option
		}
		name := fmt.Sprint("files.", i)
		own[name], names[i] = p, "{{"+name+"}}"
	}
	own["file"] = own["files.0"]
	list, _ := json.Marshal(names)
	variant := withJSON(arm, "files", string(list))
	variant.Run.Argv = nil
	for _, word := range arm.Run.Argv {
		if !slices.Contains(placeholder.Names(word), "files") {
			variant.Run.Argv = append(variant.Run.Argv, word)
			continue
		}
		for _, name := range names {
			filled := placeholder.Values{"files": name}.Fill(word)
			if flag, apart := strings.CutSuffix(filled, " "+name); apart && strings.HasPrefix(flag, "-") {
				variant.Run.Argv, filled = append(variant.Run.Argv, flag), name
			}
			variant.Run.Argv = append(variant.Run.Argv, filled)
		}
	}
	return variant, own
}

var fileTag = regexp.MustCompile(`(?m)^<file path="[^\n]*">\r?$`)

// codeIn returns the C# in a reply: the matches of the arm's pattern, the bodies of <file> tags, or else all of it.
func (s *Session) codeIn(text string) ([]string, error) {
	start, f := strings.TrimSpace(text), formats[s.arm.Format]
	switch {
	case !strings.HasPrefix(start, f.reducedStart):
		return nil, f.failure(text)
	case s.arm.Extract != "":
		return extract(s.arm.Extract, text)
	case !strings.HasPrefix(start, "<"):
		return []string{text}, nil
	}
	blocks := fileTag.Split(text, -1)[1:]
	if len(blocks) == 0 && f.reducedStart == "" {
		return []string{text}, nil
	}
	for i, block := range blocks {
		end := strings.LastIndex(block, "</file>")
		if end < 0 {
			return nil, errors.New("the output breaks off inside a <file> tag")
		}
		blocks[i] = block[:end]
	}
	return blocks, nil
}
