using Lending.Core;
using Lending.Core.Local;
using Lending.Web;
using Microsoft.Extensions.DependencyInjection.Extensions;
using Trail = Lending.Core.Remote.Audit;

var builder = WebApplication.CreateBuilder(args);
var services = builder.Services;
services.AddControllers();
services.AddSignalR();

services.AddLending();
services.AddSingleton(typeof(IStore<>), typeof(ListStore<>));
services.AddSingleton<ICalendar>(new WallCalendar());
services.AddSingleton<IBarcodes>(_ => SerialBarcodes.From(1000));
services.AddKeyedSingleton<IChannel, MailChannel>("mail");
services.AddKeyedSingleton<IChannel>("post", (_, _) => new PostChannel());
services.TryAddSingleton<IAudit, Trail>();
services.AddTransient<Audit>();
// services.AddSingleton<IFinePolicy, NoFine>();
#if REHEARSAL
services.AddSingleton<ICalendar, FixedCalendar>();
#endif

services.Configure<LoanOptions>(builder.Configuration.GetSection("Loans"));
services.AddOptions<ReminderOptions>().BindConfiguration("Reminders");
services.AddOptions<BranchOptions>().Bind(builder.Configuration.GetSection(BranchOptions.Section));

services.AddHostedService<ReminderWorker>();
services.AddSingleton<IHostedService, ShelfLoader>();

var app = builder.Build();
app.MapControllers();
app.MapHub<DeskHub>("/desk");
app.MapGet("/status", Status.Read);
app.MapGet("/today", (ICalendar calendar) => calendar.Today);
app.MapGroup("/admin").MapPost("/barcodes", Status.Issue);
app.Run();
