namespace Lending.Web;

public class LoanOptions
{
    public int Limit { get; set; }
}

public class ReminderOptions
{
    public string Text { get; set; } = "";
}

public class BranchOptions
{
    public const string Section = "Branch";

    public string Name { get; set; } = "";
}

public class PrinterOptions
{
    public int Width { get; set; } = 40;
}
