package dotnet

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"assay/internal/testenv"
	"assay/worker/attempt"
	"assay/worker/cache"
	"assay/worker/sandbox"
)

func TestStartsFromABuildOnlyWhereCodeAloneDiffers(t *testing.T) {
	base := map[string]string{"A/A.csproj": `<Version>$(Read('version.txt'))</Version>`, "A/A.cs": "a", "A/B.cs": "b", "version.txt": "1"}
	newBench := func() *Bench {
		b := &Bench{Dir: sandbox.Dir(t.TempDir()), sdk: &SDK{Attempt: new(attempt.Attempt)}}
		testenv.Write(t, b.Work(), base)
		testenv.Write(t, b.Home(), map[string]string{filepath.Base(targetsFile(b.Dir)): ""})
		return b
	}
	sources, err := newBench().sources()
	testenv.Check(t, err)
	p := &Prebuilt{prebuiltRecord{Builds: map[string]*Build{}, Sources: sources}, treeOf(t, base), &cache.Entry{Dir: t.TempDir()}}
	testenv.Write(t, p.entry.Dir, map[string]string{"work/A/obj/A.dll": "built"})
	built := time.Now().Add(-time.Hour)
	write := func(file string) func(string) error {
		return func(work string) error { testenv.Write(t, work, map[string]string{file: "new"}); return nil }
	}
	for name, c := range map[string]struct {
		edit   func(work string) error
		starts bool
	}{
		"code":            {write("A/A.cs"), true},
		"notes":           {write("notes.txt"), true},
		"a deletion":      {func(work string) error { return os.Remove(work + "/A/A.cs") }, true},
		"a project":       {write("A/A.csproj"), false},
		"what it reads":   {write("version.txt"), false},
		"a resource":      {write("A/Texts.resx"), false},
		"a forged output": {write("A/obj/Debug/A.AssemblyInfo.cs"), false},
		"a link":          {func(work string) error { return os.Symlink("B.cs", work+"/A/C.cs") }, false},
		"the clock":       {func(string) error { p.Outputs["A/obj/A.dll"] = time.Now().Add(time.Hour); return nil }, false},
	} {
		b := newBench()
		p.Outputs = map[string]time.Time{"A/obj/A.dll": built}
		testenv.Check(t, c.edit(b.Work()))
		testenv.Check(t, b.StartFrom(p))
		if _, err := os.Stat(b.Work() + "/A/obj/A.dll"); (err == nil) != c.starts || (b.earlier != nil) != c.starts || b.unchanged {
			t.Errorf("after an edit of %s, the output: %v", name, err)
		}
	}

	b := newBench()
	p.Outputs["A/obj/A.dll"] = built
	testenv.Write(t, b.Work(), map[string]string{"A/A.cs": "z"})
	testenv.Check(t, os.Chtimes(b.Work()+"/A/A.cs", longAgo, longAgo))
	testenv.Check(t, b.StartFrom(p))
	for file, want := range map[string]int{"A/A.cs": 1, "A/obj/A.dll": 0, "A/B.cs": -1} {
		info, err := os.Stat(filepath.Join(b.Work(), file))
		if err != nil || info.ModTime().Truncate(time.Second).Compare(built.Truncate(time.Second)) != want {
			t.Errorf("%s must compare to the build's time as %d: %v, %v", file, want, info, err)
		}
	}
}

func TestKnowsABuildWithStepsOfItsOwn(t *testing.T) {
	for project, want := range map[string]bool{
		`<TargetFramework>net8.0</TargetFramework><Import Project="x" Condition="Exists('x')" />`:              false,
		`<Target Name="A" BeforeTargets="CoreCompile"><Message Text="a" /><!-- <Exec /> --></Target>`:          false,
		`<Target Name="A"><ItemGroup><Compile Include="x" /></ItemGroup></Target><Target Name="B" /><Other />`: false,
		`<Target Name="A" AfterTargets="Clean"><RemoveDir Directories="x" /></Target>`:                         false,
		`<Target Name="A" AfterTargets="Build"><Exec Command="merge" /></Target>`:                              true,
		`<Target Name="A" AfterTargets="Clean;Build"><Copy /></Target>`:                                        true,
		`<Target Name="A" Inputs="a" Outputs="b" DependsOnTargets="B" />`:                                      true,
		`<Target Name="A"><ItemGroup Condition="Exists('obj/x')"></ItemGroup></Target>`:                        true,
		`<PostBuildEvent>merge</PostBuildEvent>`:                                                               true,
	} {
		if got := (&Tree{build: map[string]string{"A.csproj": project}}).hasOwnSteps(); got != want {
			t.Errorf("%s: %v", project, got)
		}
	}
}
