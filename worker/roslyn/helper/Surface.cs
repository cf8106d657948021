/// <summary>Lists the types and methods that texts declare. It only parses, so they need not compile.</summary>
static class Surface
{
    /// <param name="Signature">Its containing types, name, arity and parameter types.</param>
    /// <param name="Visible">Another assembly can use it.</param>
    public record Declaration(bool Method, string Name, string Namespace, string Signature, bool Visible);

    record Scope(string Namespace, string Prefix, bool Visible, bool Interface);

    [Command("surface")]
    static List<Declaration>[] List(string[][] groups) => groups.Select(texts =>
    {
        var options = new CSharpParseOptions(LanguageVersion.Preview, DocumentationMode.None);
        var roots = texts.AsParallel().AsOrdered().Select(text => CSharpSyntaxTree.ParseText(text, options).GetCompilationUnitRoot()).ToList();
        // One part of a partial type may state the accessibility of all, so the walk is repeated until it learns of no other.
        var visible = new HashSet<string>();
        for (var known = 0; ; known = visible.Count)
        {
            var found = roots.SelectMany(root => Walk(root.Members, new Scope("", "", true, false), visible)).ToList();
            if (visible.Count == known) return found;
        }
    }).ToArray();

    static IEnumerable<Declaration> Walk(SyntaxList<MemberDeclarationSyntax> members, Scope scope, HashSet<string> visibleParts)
    {
        foreach (var member in members)
        {
            bool Has(SyntaxKind modifier) => member.Modifiers.Any(modifier);
            var visible = scope.Visible && !Has(SyntaxKind.PrivateKeyword) &&
                (Has(SyntaxKind.PublicKeyword) || Has(SyntaxKind.ProtectedKeyword) || (scope.Interface && !Has(SyntaxKind.InternalKeyword)));
            Declaration Declare(bool method, SyntaxToken name, TypeParameterListSyntax generic, string parameters = "") =>
                new(method, name.ValueText, scope.Namespace,
                    scope.Prefix + name.ValueText + (generic == null ? "" : "`" + generic.Parameters.Count) + parameters, visible);

            var inside = Enumerable.Empty<Declaration>();
            switch (member)
            {
                case BaseNamespaceDeclarationSyntax space:
                    inside = Walk(space.Members, scope with { Namespace = scope.Namespace + Tokens(space.Name) + "." }, visibleParts);
                    break;
                case TypeDeclarationSyntax { Identifier.ValueText: "" } extension:
                    inside = Walk(extension.Members, scope, visibleParts);
                    break;
                case TypeDeclarationSyntax type:
                    var declared = Declare(false, type.Identifier, type.TypeParameterList);
                    if (Has(SyntaxKind.PartialKeyword))
                    {
                        if (visible) visibleParts.Add(scope.Namespace + declared.Signature);
                        declared = declared with { Visible = visibleParts.Contains(scope.Namespace + declared.Signature) };
                    }
                    yield return declared;
                    inside = Walk(type.Members, new Scope(scope.Namespace, declared.Signature + ".", declared.Visible, type is InterfaceDeclarationSyntax), visibleParts);
                    break;
                case EnumDeclarationSyntax type:
                    yield return Declare(false, type.Identifier, null);
                    break;
                case DelegateDeclarationSyntax type:
                    yield return Declare(false, type.Identifier, type.TypeParameterList);
                    break;
                case MethodDeclarationSyntax { ExplicitInterfaceSpecifier: null } method:
                    var parameters = method.ParameterList.Parameters.Select(p => (p.Modifiers.Any(IsByReference) ? "ref " : "") + Tokens(p.Type));
                    yield return Declare(true, method.Identifier, method.TypeParameterList, $"({string.Join(", ", parameters)})");
                    break;
            }
            foreach (var declaration in inside) yield return declaration;
        }
    }

    static bool IsByReference(SyntaxToken modifier) => modifier.Kind() is SyntaxKind.RefKeyword or SyntaxKind.OutKeyword or SyntaxKind.InKeyword;

    static string Tokens(SyntaxNode node) => node == null ? "" : string.Concat(node.DescendantTokens().Select(token => token.Text));
}
