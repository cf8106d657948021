namespace Lending.Core;

public record Loan(Book Book, DateOnly Due);

public interface ILoanDesk
{
    Loan Lend(Book book);
    decimal Fine(Loan loan);
}

public class LoanDesk : ILoanDesk
{
    readonly ICalendar calendar;
    readonly IFinePolicy fines;

    public LoanDesk(ICalendar calendar, IFinePolicy fines)
    {
        this.calendar = calendar;
        this.fines = fines;
    }

    public Loan Lend(Book book) => new(book, calendar.Today.AddDays(21));
    public decimal Fine(Loan loan) => fines.For(Math.Max(0, calendar.Today.DayNumber - loan.Due.DayNumber));
}

public class Receipt(Loan loan)
{
    public override string ToString() => $"{loan.Book.Title}, due {loan.Due}";
}

public interface IFinePolicy
{
    decimal For(int daysLate);
}

public class FlatFine : IFinePolicy
{
    public decimal For(int daysLate) => daysLate > 0 ? 2 : 0;
}

public class DailyFine : IFinePolicy
{
    public decimal For(int daysLate) => daysLate * 0.25m;
}

public class NoFine : IFinePolicy
{
    public decimal For(int daysLate) => 0;
}
