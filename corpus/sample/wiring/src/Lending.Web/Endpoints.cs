using Lending.Core;
using Microsoft.AspNetCore.SignalR;

namespace Lending.Web;

public static class Status
{
    public static string Read() => "open";
    public static string Issue(IBarcodes barcodes) => barcodes.Next();
}

public class DeskHub(ICalendar calendar) : Hub
{
    public DateOnly Today() => calendar.Today;
}

public class BackOfficeHub : Hub;
