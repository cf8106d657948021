using System.Collections.Immutable;
using System.Reflection;
using System.Runtime.Loader;
using System.Threading;
using Microsoft.CodeAnalysis.Diagnostics;

/// <summary>One run of the compiler in a real build, set up again in memory from its arguments.</summary>
sealed class Project
{
    public string File, Framework;
    /// <summary>The paths under which other projects refer to its assembly.</summary>
    public string[] Outputs;
    /// <summary>Its sources, without what generators add.</summary>
    public CSharpCompilation Compilation;
    GeneratorDriver generators;

    static readonly Dictionary<string, AssemblyMetadata> Assemblies = [];

    /// <summary>Reads a header of tab-separated project, framework and outputs, and then an argument a line.</summary>
    public Project(string[] lines)
    {
        var header = lines[0].Split('\t');
        (File, Framework, Outputs) = (header[0], header[1], header[2..]);
        var folder = Path.GetDirectoryName(File);
        var arguments = CSharpCommandLineParser.Default.Parse(lines[1..], folder, null);
        string Whole(string path) => Path.GetFullPath(path, folder);
        var configs = AnalyzerConfigSet.Create(arguments.AnalyzerConfigPaths.Select(p => AnalyzerConfig.Parse(Read(Whole(p)), Whole(p))).ToList());
        Compilation = CSharpCompilation.Create(
            arguments.CompilationName,
            arguments.SourceFiles.Select(f => Whole(f.Path)).Distinct().Select(p => CSharpSyntaxTree.ParseText(Read(p), arguments.ParseOptions, p)),
            arguments.MetadataReferences.Select(r => Reference(Whole(r.Reference), r.Properties)),
            arguments.CompilationOptions
                .WithSyntaxTreeOptionsProvider(new Severities(configs))
                .WithStrongNameProvider(new DesktopStrongNameProvider(arguments.KeyFileSearchPaths))
                .WithAssemblyIdentityComparer(DesktopAssemblyIdentityComparer.Default)
                .WithXmlReferenceResolver(new XmlFileResolver(folder)));
        var loader = new Loader();
        var analyzers = arguments.AnalyzerReferences.Select(a => new AnalyzerFileReference(Whole(a.FilePath), loader)).ToList();
        generators = CSharpGeneratorDriver.Create(
            analyzers.SelectMany(a => a.GetGenerators(LanguageNames.CSharp)),
            arguments.AdditionalFiles.Select(f => new Additional(Whole(f.Path))), arguments.ParseOptions, new Settings(configs));
    }

    /// <summary>Adds the generated sources to a variant of the compilation.</summary>
    public Compilation Generate(Compilation variant, out ImmutableArray<Diagnostic> diagnostics)
    {
        generators = generators.RunGeneratorsAndUpdateCompilation(variant, out var whole, out diagnostics);
        return whole;
    }

    public MetadataReference ReferenceTo(Project other) => Compilation.References.FirstOrDefault(r => other.Outputs.Contains(r.Display));

    public SyntaxTree Tree(string path) => Compilation.SyntaxTrees.FirstOrDefault(t => t.FilePath == path);

    static SourceText Read(string path)
    {
        using var stream = System.IO.File.OpenRead(path);
        return SourceText.From(stream);
    }

    static MetadataReference Reference(string path, MetadataReferenceProperties properties)
    {
        if (!Assemblies.TryGetValue(path, out var assembly)) Assemblies[path] = assembly = AssemblyMetadata.CreateFromFile(path);
        return assembly.GetReference(null, properties.Aliases, properties.EmbedInteropTypes, path);
    }

    sealed class Loader : AssemblyLoadContext, IAnalyzerAssemblyLoader
    {
        readonly List<string> known = [];

        public Loader() => Resolving += (_, name) =>
            known.Find(p => Path.GetFileNameWithoutExtension(p) == name.Name) is { } path ? LoadFromAssemblyPath(path) : null;

        public void AddDependencyLocation(string path) => known.Add(path);
        public Assembly LoadFromPath(string path) => LoadFromAssemblyPath(path);
    }

    sealed class Additional(string path) : AdditionalText
    {
        public override string Path => path;
        public override SourceText GetText(CancellationToken cancel) => Read(path);
    }

    sealed class Values(AnalyzerConfigOptionsResult result) : AnalyzerConfigOptions
    {
        public override bool TryGetValue(string key, out string value) => result.AnalyzerOptions.TryGetValue(key, out value);
    }

    sealed class Settings(AnalyzerConfigSet configs) : AnalyzerConfigOptionsProvider
    {
        public override AnalyzerConfigOptions GlobalOptions { get; } = new Values(configs.GlobalConfigOptions);
        public override AnalyzerConfigOptions GetOptions(SyntaxTree tree) => new Values(configs.GetOptionsForSourcePath(tree.FilePath));
        public override AnalyzerConfigOptions GetOptions(AdditionalText text) => new Values(configs.GetOptionsForSourcePath(text.Path));
    }

    /// <summary>An .editorconfig can make a warning an error.</summary>
    sealed class Severities(AnalyzerConfigSet configs) : SyntaxTreeOptionsProvider
    {
        public override GeneratedKind IsGenerated(SyntaxTree tree, CancellationToken cancel) => GeneratedKind.Unknown;

        public override bool TryGetDiagnosticValue(SyntaxTree tree, string id, CancellationToken cancel, out ReportDiagnostic severity) =>
            configs.GetOptionsForSourcePath(tree.FilePath).TreeOptions.TryGetValue(id, out severity);

        public override bool TryGetGlobalDiagnosticValue(string id, CancellationToken cancel, out ReportDiagnostic severity) =>
            configs.GlobalConfigOptions.TreeOptions.TryGetValue(id, out severity);
    }
}
