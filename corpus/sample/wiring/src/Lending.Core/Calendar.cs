namespace Lending.Core;

public interface ICalendar
{
    DateOnly Today { get; }
}

public class WallCalendar : ICalendar
{
    public DateOnly Today => DateOnly.FromDateTime(DateTime.UtcNow);
}

public class FixedCalendar : ICalendar
{
    public DateOnly Today => new(2030, 1, 1);
}
