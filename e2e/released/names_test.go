package released

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"assay/internal/testenv"
	"assay/proto"
	"assay/results/score"
)

func TestMetricsOfEachSuiteRemain(t *testing.T) {
	var today []string
	suites := "localize ranking search agent loop needle qna review reduce semantics findings checkgate diagbench performance"
	for _, name := range strings.Fields(suites) {
		scorer, _ := score.For(&proto.Suite{
			Suite: name, Rollouts: 3, Settings: &proto.Settings{Levels: []string{"standard"}},
			Arms: []*proto.Arm{{Name: "tool", Operations: []*proto.Operation{{Name: "query"}}}},
		})
		today = append(today, name+" is decided by = "+scorer.Deciding())
		for _, metric := range scorer.Metrics {
			today = append(today, name+" "+metric.Name)
		}
	}
	was := released(t, "metrics.txt", today)
	for i, line := range was {
		suite, _, deciding := strings.Cut(line, " is decided by = ")
		if metric := decidingMetrics[suite]; deciding && metric != "" {
			was[i] = suite + " is decided by = " + metric
		}
	}
	wantAll(t, was, today)
}

// TestExportedNamesRemain asks the compiler, so a type that has moved and left an alias still has its fields and methods.
func TestExportedNamesRemain(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./...")
	list.Dir, list.Stderr = testenv.Root(), os.Stderr
	out, err := list.Output()
	testenv.Check(t, err)
	compiled := map[string]string{}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })

	var today []string
	for path, file := range compiled {
		short, ours := strings.CutPrefix(path, "assay/")
		if !ours || file == "" || strings.Contains(path, "/internal/") || strings.HasPrefix(short, "cmd/") {
			continue
		}
		pkg, err := packages.Import(path)
		testenv.Check(t, err)
		for _, name := range pkg.Scope().Names() {
			if !token.IsExported(name) {
				continue
			}
			today = append(today, short+"."+name)
			if named, ok := pkg.Scope().Lookup(name).(*types.TypeName); ok {
				for _, member := range slices.Concat(methods(named.Type()), fields(named.Type())) {
					today = append(today, short+"."+name+"."+member)
				}
			}
		}
	}
	wantAll(t, released(t, "go-names.txt.gz", today), today)
}

func methods(t types.Type) (names []string) {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			names = append(names, method.Obj().Name())
		}
	}
	return names
}

// fields lists a struct's fields, promoted ones too, with the names and numbers under which they are stored.
func fields(t types.Type) (names []string) {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	s, ok := t.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	for i := range s.NumFields() {
		field, tag := s.Field(i), reflect.StructTag(s.Tag(i))
		if field.Embedded() {
			names = append(names, fields(field.Type())...)
		}
		if !field.Exported() {
			continue
		}
		names = append(names, field.Name())
		if name, _, _ := strings.Cut(tag.Get("json"), ","); name != "" {
			names = append(names, field.Name()+" in JSON = "+name)
		}
		if parts := strings.Split(tag.Get("protobuf"), ","); len(parts) > 1 {
			names = append(names, field.Name()+" in protobuf = "+parts[0]+" "+parts[1])
		}
	}
	return names
}
