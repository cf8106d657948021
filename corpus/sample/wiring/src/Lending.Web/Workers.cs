using Lending.Core;
using Microsoft.Extensions.Options;

namespace Lending.Web;

public class ReminderWorker([FromKeyedServices("mail")] IChannel channel, IOptionsMonitor<ReminderOptions> options) : BackgroundService
{
    protected override Task ExecuteAsync(CancellationToken stopping) => Task.FromResult(channel.Send(options.CurrentValue.Text));
}

public class ShelfLoader(IStore<Book> books) : IHostedService
{
    public Task StartAsync(CancellationToken starting)
    {
        books.All.Add(new Book("1", "Tide tables"));
        return Task.CompletedTask;
    }

    public Task StopAsync(CancellationToken stopping) => Task.CompletedTask;
}

public class StocktakeWorker : BackgroundService
{
    protected override Task ExecuteAsync(CancellationToken stopping) => Task.CompletedTask;
}
