using System.Security.Cryptography;
using System.Text;
using System.Text.Unicode;

/// <summary>Makes edits and has the compiler label them.</summary>
static class Mutate
{
    /// <summary>Start and Length count UTF-8 bytes, after any byte order mark.</summary>
    record Splice(string File, int Start, int Length, string Text);

    /// <summary>Curated edits are lists of splices, of which the first is the one proposed.</summary>
    record Request(string Arguments, string[] Files, int Mutants, int Seed, bool Typos, Splice[][] Curated);

    /// <summary>An edit of a file that no project compiles has no Projects.</summary>
    record Labelled(string Family, Splice Edit, string[] Projects, string[] Errors, bool InFile);

    record Reply(List<Labelled> Curated, List<Labelled> Mutants, List<string> LeftOut);

    /// <summary>A family is given up after so many candidates in a row that it does not keep.</summary>
    const int Patience = 200;

    [Command("mutate")]
    static Reply Run(Request request)
    {
        var solution = new Solution(request.Arguments);
        var curated = (request.Curated ?? []).Select(edits =>
            Label(solution, "curated", edits[0], solution.Errors(edits.ToDictionary(e => Path.GetFullPath(e.File), Apply), _ => true)));
        return new(curated.ToList(), Mutants(solution, request).Take(request.Mutants).ToList(), solution.LeftOut);
    }

    /// <summary>Takes from each family in turn, so that any first part is balanced and more mutants hold fewer.</summary>
    static IEnumerable<Labelled> Mutants(Solution solution, Request request)
    {
        var tracked = (request.Files ?? []).Select(Path.GetFullPath).ToHashSet();
        var roots = solution.Projects.SelectMany(p => p.Compilation.SyntaxTrees).DistinctBy(t => t.FilePath)
            .Where(t => tracked.Contains(t.FilePath) && Utf8.IsValid(File.ReadAllBytes(t.FilePath)))
            .OrderBy(t => t.FilePath, StringComparer.Ordinal).Select(t => t.GetRoot()).ToList();
        var families = request.Typos ? Families.Typos(roots.SelectMany(Families.Declared).ToHashSet()) : Families.Mutants();
        HashSet<string> seen = [];
        var turns = new Queue<IEnumerator<Labelled>>();
        for (var i = 0; i < families.Length; i++)
        {
            var family = families[(request.Seed % families.Length + i) % families.Length];
            var candidates = roots.SelectMany(root => root.DescendantNodesAndSelf()).SelectMany(family.Candidates).ToArray();
            new Random(request.Seed ^ i).Shuffle(candidates);
            turns.Enqueue(Kept(solution, family, candidates, seen).GetEnumerator());
        }
        while (turns.TryDequeue(out var family))
        {
            if (!family.MoveNext()) continue;
            yield return family.Current;
            turns.Enqueue(family);
        }
    }

    static IEnumerable<Labelled> Kept(Solution solution, Family family, Candidate[] candidates, HashSet<string> seen)
    {
        var misses = 0;
        foreach (var (tree, span, replacement, reach) in candidates)
        {
            var (path, before) = (tree.FilePath, tree.GetText().ToString());
            var after = before[..span.Start] + replacement + before[span.End..];
            if (after == before || !seen.Add(path + Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(after))))) continue;
            var errors = reach == null
                ? solution.LocalErrors(path, after)
                : solution.Errors(new() { [path] = after }, other => other.FilePath == path || other.GetText().ToString().Contains(reach));
            if (family.Keeps(errors))
            {
                misses = 0;
                int Bytes(int start, int length) => Encoding.UTF8.GetByteCount(before.AsSpan(start, length));
                yield return Label(solution, family.Name, new(Path.GetRelativePath(".", path), Bytes(0, span.Start), Bytes(span.Start, span.Length), replacement), errors);
            }
            else if (++misses == Patience) yield break;
        }
    }

    static Labelled Label(Solution solution, string family, Splice edit, List<Diagnostic> errors)
    {
        var path = Path.GetFullPath(edit.File);
        return new(family, edit, solution.Scope(path).Select(p => $"{p.Framework} {Path.GetRelativePath(".", p.File)}").ToArray(),
            errors.Select(e => e.Id).Distinct().Order(StringComparer.Ordinal).ToArray(), errors.Any(e => e.Location.SourceTree?.FilePath == path));
    }

    static string Apply(Splice edit)
    {
        var bytes = Encoding.UTF8.GetBytes(File.ReadAllText(edit.File));
        return Encoding.UTF8.GetString(bytes[..edit.Start]) + edit.Text + Encoding.UTF8.GetString(bytes[(edit.Start + edit.Length)..]);
    }
}
