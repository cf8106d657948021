/// <summary>A change to try. Reach is null if no other file can notice it, and else a word that such a file must hold.</summary>
record Candidate(SyntaxTree Tree, TextSpan Span, string Text, string Reach = null);

/// <summary>One way to mutate. A candidate is kept if the compiler's errors are what the family is for.</summary>
record Family(string Name, Func<List<Diagnostic>, bool> Keeps, Func<SyntaxNode, IEnumerable<Candidate>> Candidates);

static class Families
{
    static bool Breaks(List<Diagnostic> errors) => errors.Count > 0;
    static bool Compiles(List<Diagnostic> errors) => errors.Count == 0;

    public static Family[] Mutants() =>
    [
        new("rename-member", Breaks, node => node is MemberAccessExpressionSyntax access ? [Suffix(access.Name.Identifier, Reach(node))] : []),
        new("insert-comment", Compiles, node => node is StatementSyntax or MemberDeclarationSyntax ? [Insert(node, node.SpanStart, "/* see above */ ")] : []),
        new("wrong-type-return", Breaks, node => Returned(node) is { } value ? [Replace(value, "\"text\"")] : []),
        new("insert-whitespace", Compiles, node => node.ChildTokens().Where(t => t.Text is "{" or "(" or "," or ";").Select(t => Insert(node, t.Span.End, "  "))),
        new("delete-private-member", Breaks, node => node is MemberDeclarationSyntax member && IsPrivate(member) && NameOf(member) is { RawKind: not 0 } name
            ? [new(node.SyntaxTree, node.FullSpan, "", name.ValueText)] : []),
        new("reorder-members", Compiles, node => node is TypeDeclarationSyntax type
            ? type.Members.Zip(type.Members.Skip(1)).Where(pair => !pair.First.ContainsDirectives && !pair.Second.ContainsDirectives).Select(Swap) : []),
        new("undefined-type", Breaks, node => TypeOf(node) is { } type ? [Replace(type, "Nowhere") with { Reach = Reach(node) }] : []),
        new("redundant-parens", Compiles, node => (Returned(node) ?? (node as ArgumentSyntax)?.Expression ?? (node as EqualsValueClauseSyntax)?.Value) is { } value
            ? [Replace(value, $"({value})")] : []),
        new("rename-declaration", Breaks, node => node is MemberDeclarationSyntax member && !IsPrivate(member) && NameOf(member) is { RawKind: not 0 } name
            ? [Suffix(name, name.ValueText)] : []),
    ];

    /// <summary>Near misses at the first use, in each file, of the names that the repository declares.</summary>
    public static Family[] Typos(HashSet<string> declared)
    {
        Family Typo(string family, Func<string, string> slip) => new(family, errors => errors is [{ Id: "CS1061" or "CS0117" or "CS0246" }], node =>
            node is not CompilationUnitSyntax ? [] : node.DescendantNodes().OfType<SimpleNameSyntax>()
                .Where(name => name.Identifier.Text.Length > 2 && declared.Contains(name.Identifier.Text))
                .Where(name => name.Parent is MemberAccessExpressionSyntax access ? access.Name == name : SyntaxFacts.IsInTypeOnlyContext(name))
                .DistinctBy(name => name.Identifier.Text)
                .Select(name => new Candidate(node.SyntaxTree, name.Identifier.Span, slip(name.Identifier.Text), Reach(name))));
        return [Typo("drop-last-letter", name => name[..^1]), Typo("swap-last-letters", name => name[..^2] + name[^1] + name[^2])];
    }

    /// <summary>The names of a file's types and members.</summary>
    public static IEnumerable<string> Declared(SyntaxNode root) => root.DescendantNodes()
        .Select(node => node is ParameterSyntax { Parent.Parent: RecordDeclarationSyntax } property ? property.Identifier : NameOf(node))
        .Where(name => name.RawKind != 0).Select(name => name.Text);

    static SyntaxToken NameOf(SyntaxNode node) => node switch
    {
        BaseTypeDeclarationSyntax type => type.Identifier,
        MethodDeclarationSyntax method => method.Identifier,
        PropertyDeclarationSyntax property => property.Identifier,
        EnumMemberDeclarationSyntax value => value.Identifier,
        BaseFieldDeclarationSyntax field => field.Declaration.Variables[0].Identifier,
        _ => default,
    };

    static bool IsPrivate(MemberDeclarationSyntax member) => member.Parent is TypeDeclarationSyntax and not InterfaceDeclarationSyntax
        && !member.Modifiers.Any(m => m.Text is "public" or "protected" or "internal");

    static ExpressionSyntax Returned(SyntaxNode node) => (node as ReturnStatementSyntax)?.Expression ?? (node as ArrowExpressionClauseSyntax)?.Expression;

    static TypeSyntax TypeOf(SyntaxNode node) => node switch
    {
        VariableDeclarationSyntax variable => variable.Type,
        ObjectCreationExpressionSyntax creation => creation.Type,
        ParameterSyntax parameter => parameter.Type,
        MethodDeclarationSyntax method => method.ReturnType,
        PropertyDeclarationSyntax property => property.Type,
        _ => null,
    };

    /// <summary>Outside a body, any file may notice.</summary>
    static string Reach(SyntaxNode node) => node.Ancestors().Any(a => a is BlockSyntax or ArrowExpressionClauseSyntax) ? null : "";

    static Candidate Replace(SyntaxNode node, string text) => new(node.SyntaxTree, node.Span, text);
    static Candidate Insert(SyntaxNode near, int at, string text) => new(near.SyntaxTree, new(at, 0), text);
    static Candidate Suffix(SyntaxToken name, string reach) => new(name.SyntaxTree, name.Span, name.Text + "Next", reach);

    static Candidate Swap((MemberDeclarationSyntax First, MemberDeclarationSyntax Second) pair) => new(
        pair.First.SyntaxTree, TextSpan.FromBounds(pair.First.FullSpan.Start, pair.Second.FullSpan.End), pair.Second.ToFullString() + pair.First.ToFullString());
}
