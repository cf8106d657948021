using System.Text.Json;
using System.Text.Json.Nodes;

/// <summary>What a built-in arm is asked. Projects has a framework and a path on each line.</summary>
record Question(string File, string Content, string Projects, bool Analyzers);

/// <summary>The built-in arms that give verdicts, as an MCP server in the workspace.</summary>
static class Serve
{
    [Command("serve")]
    static void Run()
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        while (input.ReadLine() is { } line)
        {
            var request = JsonNode.Parse(line);
            if (request["id"] is not { } id) continue;
            var given = request["params"];
            object result = (string)request["method"] switch
            {
                "initialize" => new { protocolVersion = (string)given["protocolVersion"], capabilities = new { tools = new { } }, serverInfo = new { name = "assay", version = "1" } },
                "tools/call" => new { content = new[] { new { type = "text", text = Answer((string)given["name"], given["arguments"].Deserialize<Question>(Program.Json)) } } },
                _ => null,
            };
            Console.WriteLine(result != null
                ? JsonSerializer.Serialize(new { jsonrpc = "2.0", id, result })
                : JsonSerializer.Serialize(new { jsonrpc = "2.0", id, error = new { code = -32601, message = "no such method" } }));
        }
    }

    static string Answer(string tool, Question question) => tool switch
    {
        "syntax" => Syntax(question),
        "build" => ScopedBuild.Answer(question),
        "nearest_name" => NearestName.Answer(question),
        _ => throw new ArgumentException($"no tool is called {tool}"),
    };

    public static SyntaxTree Parse(string text, string file) => CSharpSyntaxTree.ParseText(text, new CSharpParseOptions(LanguageVersion.Preview), file);

    static string Syntax(Question question)
    {
        // Without the project's symbols, an #error may stand in a branch that the build never takes.
        var errors = Parse(question.Content, question.File).GetDiagnostics().Where(d => d.Severity == DiagnosticSeverity.Error && d.Id != "CS1029").ToList();
        return $"verdict: {(errors.Count > 0 ? "broken" : "clean")}\ngrade: syntax\n{string.Join('\n', errors)}";
    }
}
