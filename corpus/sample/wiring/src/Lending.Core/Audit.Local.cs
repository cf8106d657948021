namespace Lending.Core.Local;

public class Audit : IAudit
{
    public void Note(string text) => Console.WriteLine(text);
}
