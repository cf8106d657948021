namespace Lending.Core.Remote;

public class Audit : IAudit
{
    public void Note(string text) => Console.Error.WriteLine(text);
}
