namespace Lending.Core;

public interface IChannel
{
    string Send(string text);
}

public class MailChannel : IChannel
{
    public string Send(string text) => "mail: " + text;
}

public class PostChannel : IChannel
{
    public string Send(string text) => "post: " + text;
}

public interface IBarcodes
{
    string Next();
}

public class SerialBarcodes : IBarcodes
{
    int last;

    public static SerialBarcodes From(int first) => new() { last = first - 1 };
    public string Next() => $"{++last:D8}";
}

public interface IAudit
{
    void Note(string text);
}
