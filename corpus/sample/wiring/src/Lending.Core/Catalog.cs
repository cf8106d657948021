namespace Lending.Core;

public record Book(string Isbn, string Title);

public interface ICatalog
{
    Book? Find(string isbn);
}

public class ShelfCatalog(IStore<Book> books) : ICatalog
{
    public Book? Find(string isbn) => books.All.FirstOrDefault(book => book.Isbn == isbn);
}

public class CachedCatalog(ICatalog inner) : ICatalog
{
    readonly Dictionary<string, Book?> seen = [];

    public Book? Find(string isbn) => seen.TryGetValue(isbn, out var book) ? book : seen[isbn] = inner.Find(isbn);
}

public interface IStore<T>
{
    List<T> All { get; }
}

public class ListStore<T> : IStore<T>
{
    public List<T> All { get; } = [];
}
