using System.Diagnostics;
using System.Text.RegularExpressions;

/// <summary>The dotnet-build arm. It copies the whole repository, since settings may stand in any folder above a project.</summary>
static class ScopedBuild
{
    static readonly string Copy = Path.Combine(Environment.GetEnvironmentVariable("HOME"), "copy");
    static readonly HashSet<string> Restored = [];

    /// <summary>Errors in source, in whichever file: where a reference is broken, the edited one is never compiled.</summary>
    static readonly Regex SourceError = new(@"^(.*: )?error (?!NU\d|MSB\d|NETSDK\d)[A-Za-z]+\d+:.*", RegexOptions.Multiline);

    public static string Answer(Question question)
    {
        if (!Directory.Exists(Copy) && Run(".", "cp", "-RPp", ".", Copy) is (false, var why)) throw new IOException(why);
        var file = Path.Combine(Copy, question.File);
        var original = File.ReadAllBytes(file);
        File.WriteAllText(file, question.Content);
        try
        {
            foreach (var line in question.Projects.Split('\n'))
            {
                var (framework, project) = (line[..line.IndexOf(' ')], "./" + line[(line.IndexOf(' ') + 1)..]);
                if (!Restored.Contains(project) && Run(Copy, "dotnet", "restore", project, "-maxCpuCount:1") is (false, var failure)) return "verdict: abstain\n" + failure;
                Restored.Add(project);
                var (built, output) = Run(Copy, ["dotnet", "build", project, "--no-restore", "--framework", framework, "-maxCpuCount:1",
                    "-consoleLoggerParameters:ErrorsOnly", .. question.Analyzers ? [] : new[] { "-property:RunAnalyzers=false" }]);
                if (built) continue;
                var errors = SourceError.Matches(output).Select(m => m.Value.Replace(Copy + "/", "")).Distinct().ToList();
                return errors.Count > 0 ? "verdict: broken\ngrade: build\n" + string.Join('\n', errors) : "verdict: abstain\n" + output;
            }
            return "verdict: clean\ngrade: build";
        }
        finally
        {
            File.WriteAllBytes(file, original); // with a new time, so that the next build compiles it again
        }
    }

    static (bool Ok, string Output) Run(string folder, params string[] argv)
    {
        var start = new ProcessStartInfo(argv[0], argv[1..]) { WorkingDirectory = folder, RedirectStandardInput = true, RedirectStandardOutput = true };
        start.Environment["DOTNET_gcServer"] = "0";
        using var process = Process.Start(start);
        process.StandardInput.Close();
        var output = process.StandardOutput.ReadToEnd();
        process.WaitForExit();
        // A compiler that was killed, as for want of memory, has said nothing of the code.
        if (process.ExitCode > 128) throw new IOException($"{argv[0]} ended with exit status {process.ExitCode}");
        return (process.ExitCode == 0, output);
    }
}
