/// <summary>The nearest-name arm. A word that no source file has is a typo for the declared name closest to it.</summary>
static class NearestName
{
    static readonly HashSet<string> Known = [];
    static readonly SortedSet<string> Declared = new(StringComparer.Ordinal);

    static NearestName()
    {
        foreach (var file in Directory.EnumerateFiles(".", "*.cs", new EnumerationOptions { RecurseSubdirectories = true, AttributesToSkip = FileAttributes.ReparsePoint }))
        {
            var root = Serve.Parse(File.ReadAllText(file), file).GetRoot();
            Known.UnionWith(Words(root));
            Declared.UnionWith(Families.Declared(root));
        }
    }

    public static string Answer(Question question) =>
        Words(Serve.Parse(question.Content, question.File).GetRoot()).FirstOrDefault(word => !Known.Contains(word)) is { } typo && Declared.Count > 0
            ? $"verdict: broken\ngrade: syntax\nrepair: {typo} -> {Declared.MinBy(name => Distance(typo, name))}"
            : "verdict: clean\ngrade: syntax";

    static IEnumerable<string> Words(SyntaxNode root) => root.DescendantTokens().Where(t => t.IsKind(SyntaxKind.IdentifierToken)).Select(t => t.Text);

    /// <summary>Levenshtein's.</summary>
    static int Distance(string a, string b)
    {
        var row = Enumerable.Range(0, b.Length + 1).ToArray();
        foreach (var letter in a)
        {
            var diagonal = row[0]++;
            for (var j = 1; j <= b.Length; j++)
                (diagonal, row[j]) = (row[j], Math.Min(Math.Min(row[j], row[j - 1]) + 1, diagonal + (letter == b[j - 1] ? 0 : 1)));
        }
        return row[^1];
    }
}
