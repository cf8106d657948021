using Lending.Core;
using Microsoft.AspNetCore.Mvc;
using Microsoft.Extensions.Options;

namespace Lending.Web;

[ApiController]
[Route("api/loans")]
public class LoansController(ILoanDesk desk, IOptions<LoanOptions> options) : ControllerBase
{
    [HttpPost]
    public string Open(Book book) => new Receipt(desk.Lend(book)).ToString();

    [HttpPut("fine")]
    public decimal Fine(Loan loan) => desk.Fine(loan);

    [HttpGet("/limit")]
    public int Limit() => options.Value.Limit;
}

[ApiController]
[Route("api/[controller]")]
public abstract class BranchController : ControllerBase;

public class BooksController : BranchController
{
    readonly IAudit audit;
    readonly string branch;

    public BooksController(IAudit audit, IOptionsSnapshot<BranchOptions> options)
    {
        this.audit = audit;
        branch = options.Value.Name;
    }

    [HttpGet("{isbn}")]
    public Book? Find(string isbn, [FromServices] ICatalog catalog)
    {
        audit.Note($"{branch} looked for {isbn}");
        return catalog.Find(isbn);
    }
}
