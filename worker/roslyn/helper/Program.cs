global using System;
global using System.Collections.Generic;
global using System.IO;
global using System.Linq;
global using Microsoft.CodeAnalysis;
global using Microsoft.CodeAnalysis.CSharp;
global using Microsoft.CodeAnalysis.CSharp.Syntax;
global using Microsoft.CodeAnalysis.Text;

using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Text.Json;

/// <summary>
/// Makes a static method a subcommand. Its parameter, if it has one, is read as JSON from standard input,
/// and its result is printed as JSON. Names are snake_case in both.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class CommandAttribute(string name) : Attribute
{
    public string Name => name;
}

static class Program
{
    public static readonly JsonSerializerOptions Json = new() { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };

    /// <summary>The folder of the SDK's compiler, found from the runtime so that the helper holds no path.</summary>
    public static readonly string Compiler = Path.GetFullPath(Path.Combine(
        RuntimeEnvironment.GetRuntimeDirectory(), "../../../sdk", (string)AppContext.GetData("Assay.Sdk"), "Roslyn/bincore"));

    static int Main(string[] args)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            Path.Combine(Compiler, name.Name + ".dll") is var file && File.Exists(file) ? context.LoadFromAssemblyPath(file) : null;
        var command = typeof(Program).Assembly.GetTypes()
            .SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic))
            .FirstOrDefault(method => method.GetCustomAttribute<CommandAttribute>()?.Name == args[0]);
        try
        {
            if (command == null) throw new ArgumentException($"no subcommand is called {args[0]}");
            var request = command.GetParameters().Select(p => JsonSerializer.Deserialize(Console.OpenStandardInput(), p.ParameterType, Json));
            var reply = command.Invoke(null, BindingFlags.DoNotWrapExceptions, null, request.ToArray(), null);
            if (command.ReturnType != typeof(void)) JsonSerializer.Serialize(Console.OpenStandardOutput(), reply, Json);
            return 0;
        }
        catch (Exception e)
        {
            // Only the end of standard error is reported, so the cause comes last.
            Console.Error.WriteLine($"{e.StackTrace}\n{e.GetType().Name}: {e.Message}");
            return 1;
        }
    }
}
