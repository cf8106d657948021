/// <summary>The projects of a build, which say what errors an edit causes.</summary>
sealed class Solution
{
    /// <summary>In the order of the build, so each stands after those that it refers to.</summary>
    public readonly List<Project> Projects = [];
    /// <summary>Says why, for each project that the build compiled and this could not.</summary>
    public readonly List<string> LeftOut = [];

    public Solution(string argumentsFile)
    {
        var runs = ("\n" + File.ReadAllText(argumentsFile)).Split("\n#").Skip(1).Select(run => run.Split('\n', StringSplitOptions.RemoveEmptyEntries));
        foreach (var project in runs.DistinctBy(lines => lines[0]).Select(lines => new Project(lines)))
        {
            if (Errors(project, project.Compilation, _ => true, out _) is [var first, ..])
                LeftOut.Add($"{Path.GetRelativePath(".", project.File)} builds, but not in memory: {first.Id}: {first.GetMessage()}");
            else
                Projects.Add(project);
        }
    }

    /// <summary>The projects to build so as to compile a file and all that depends on it.</summary>
    public IEnumerable<Project> Scope(string path)
    {
        List<Project> reached = [];
        foreach (var project in Projects)
            if (project.Tree(path) != null || reached.Any(other => project.ReferenceTo(other) != null)) reached.Add(project);
        return reached.Where(project => reached.All(other => other.ReferenceTo(project) == null));
    }

    /// <summary>The errors of an edit that no other file can notice, such as one within a method's body.</summary>
    public List<Diagnostic> LocalErrors(string path, string text)
    {
        foreach (var project in Projects)
        {
            if (project.Tree(path) is not { } before) continue;
            var after = WithText(before, text);
            var model = project.Generate(project.Compilation.ReplaceSyntaxTree(before, after), out var generating).GetSemanticModel(after);
            var errors = FirstErrors(() => after.GetDiagnostics(), () => generating, () => model.GetDeclarationDiagnostics(), () => model.GetMethodBodyDiagnostics());
            if (errors.Count > 0) return errors;
        }
        return [];
    }

    /// <summary>The errors at which a build would stop. Bodies are compiled only in the files that are worth it.</summary>
    public List<Diagnostic> Errors(Dictionary<string, string> texts, Func<SyntaxTree, bool> worthIt)
    {
        Dictionary<Project, Compilation> changed = [];
        foreach (var project in Projects)
        {
            var variant = project.Compilation;
            foreach (var (path, text) in texts)
                if (project.Tree(path) is { } tree) variant = variant.ReplaceSyntaxTree(tree, WithText(tree, text));
            foreach (var (other, compilation) in changed)
                if (project.ReferenceTo(other) is { } old)
                    variant = variant.ReplaceReference(old, compilation.ToMetadataReference(old.Properties.Aliases, old.Properties.EmbedInteropTypes));
            if (variant == project.Compilation) continue;
            if (Errors(project, variant, worthIt, out var whole) is [_, ..] errors) return errors;
            changed[project] = whole;
        }
        return [];
    }

    static List<Diagnostic> Errors(Project project, Compilation variant, Func<SyntaxTree, bool> worthIt, out Compilation generated)
    {
        var whole = generated = project.Generate(variant, out var generating);
        return FirstErrors(() => variant.GetParseDiagnostics(), () => generating, () => whole.GetDeclarationDiagnostics(), () =>
            whole.SyntaxTrees.All(worthIt)
                ? whole.GetMethodBodyDiagnostics()
                : whole.SyntaxTrees.Where(worthIt).SelectMany(tree => whole.GetSemanticModel(tree).GetMethodBodyDiagnostics()));
    }

    /// <summary>Like the compiler, this stops after the first stage that has an error.</summary>
    static List<Diagnostic> FirstErrors(params Func<IEnumerable<Diagnostic>>[] stages)
    {
        List<Diagnostic> errors = [];
        foreach (var stage in stages)
        {
            errors.AddRange(stage().Where(d => d.Severity == DiagnosticSeverity.Error && !d.IsSuppressed));
            if (errors.Any(d => !d.IsWarningAsError)) break;
        }
        return errors;
    }

    static SyntaxTree WithText(SyntaxTree tree, string text) =>
        CSharpSyntaxTree.ParseText(text, (CSharpParseOptions)tree.Options, tree.FilePath, System.Text.Encoding.UTF8);
}
