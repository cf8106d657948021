using Lending.Core;

namespace Lending.Web;

public static class Registration
{
    public static void AddLending(this IServiceCollection services)
    {
        services.AddScoped<ICatalog, ShelfCatalog>();
        services.Decorate<ICatalog, CachedCatalog>();
        services.Add(ServiceDescriptor.Scoped<ILoanDesk, LoanDesk>());
        services.AddTransient<IFinePolicy, FlatFine>();
        services.AddTransient<IFinePolicy, DailyFine>();
    }

    static void Decorate<TService, TDecorator>(this IServiceCollection services) where TService : class where TDecorator : TService
    {
        var inner = services.Last(service => service.ServiceType == typeof(TService));
        services[services.IndexOf(inner)] = new ServiceDescriptor(typeof(TService),
            provider => ActivatorUtilities.CreateInstance<TDecorator>(provider, ActivatorUtilities.CreateInstance(provider, inner.ImplementationType!)),
            inner.Lifetime);
    }
}
