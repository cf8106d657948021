# Changes of candidates.yaml that were found valid, as docs/corpus.md describes. A run verifies them again.
# A model wrote the titles and statements, from each change and its tests.
statement_by: model
repos:
  - name: Scrutor
    url: https://github.com/khellang/Scrutor.git
    commit: 7f315dab5b0f7134a6be58941db1da8c904507e2
    changes:
      - commit: d6222843d03d3d62cdda8ee215117000e5f07586
        title: Allow several ServiceDescriptor attributes for one service type when their keys differ
        kind: bug
        verify_seconds: 60
        statement: |
          Scanning with `UsingAttributes()` rejects a class that carries two `ServiceDescriptor` attributes for the same
          service type, even when they have different service keys. For example, a class declared as `ICache` under the key
          `"hot"` and again under `"cold"` causes an `InvalidOperationException` about multiple attributes.

          Such a class should get one registration per attribute, each with its own key and lifetime. The same goes for a
          keyed attribute next to one without a key; a missing or null key means an ordinary, non-keyed registration. Keys can
          be any object, such as numbers or enum values. Attributes that agree in both service type and key should still be
          rejected with the current exception and message.
      - commit: 57b8ace8577bda789134042149a9b13bb8cc1da3
        title: Let callers resolve the service underneath a decorator
        kind: new-api
        verify_seconds: 139
        statement: |
          Once a service is decorated, there is no supported way to get the wrapped instance from the provider.

          Give each `Decorate` and `TryDecorate` method an overload with a final `out` parameter that yields a handle of a new
          class `Scrutor.DecoratedService<TService>`, for example
          `Decorate<TService, TDecorator>(out DecoratedService<TService> decorated)`. The non-generic methods yield
          `DecoratedService<object>`. Existing overloads keep working.

          Add two extension methods on `IServiceProvider`, in the `Scrutor` namespace, each taking the handle:
          - `GetRequiredDecoratedService<TService>(handle)` returns the `TService` which that decoration wrapped (the last
            registered one, if there were several).
          - `GetDecoratedServices<TService>(handle)` returns an `IEnumerable<TService>` of everything that decoration wrapped,
            in the original registration order.

          With stacked decorations, the first handle gives the original service and the second gives the first decorator.
          Lifetimes are respected, so for a singleton the result is the very instance that the decorator holds.
      - commit: 2cdfc8df33291a8942f5d05929439fa4195a20a0
        title: Register scanned types as keyed services
        kind: new-api
        verify_seconds: 86
        statement: |
          The fluent scanning API cannot produce keyed registrations. Add two methods to `ILifetimeSelector`, both returning
          `ILifetimeSelector` so that a lifetime can follow:
          - `WithServiceKey(object serviceKey)` registers all selected types under one key.
          - `WithServiceKey(Func<Type, object?> selector)` computes the key from each implementation type; a null result means
            a non-keyed registration.

          For example, `.AsImplementedInterfaces().WithServiceKey("billing").WithScopedLifetime()` should give the usual
          service types and the chosen lifetime, but as keyed descriptors that `GetRequiredKeyedService` can resolve, with no
          additional non-keyed ones. This should work after `AsSelf()` and the other service selectors too.
      - commit: c2aa7345005116dc330fbf1a70228905202577ae
        title: Opt in to compiler-generated classes through WithAttribute
        kind: bug
        verify_seconds: 72
        statement: |
          Compiler-generated classes can currently be scanned only through the special filter
          `IncludeCompilerGeneratedSubclassesOf`. The obvious spelling,
          `AddClasses(c => c.WithAttribute<CompilerGeneratedAttribute>())`, finds nothing.

          Make filtering on that attribute, in the generic or the `Type` form of `WithAttribute`, the way to opt in: it should
          select the compiler-generated classes, and combine with other filters such as `AssignableTo<ViewBase>()` in either
          order. Remove both `IncludeCompilerGeneratedSubclassesOf` overloads. Scans that do not ask for the attribute must go
          on excluding these classes.
      - commit: 46ad176e22148a7d4d11b23a61952d25c7868c64
        title: Allow scanning for compiler-generated subclasses of chosen base types
        kind: new-api
        verify_seconds: 123
        statement: |
          Scanning always skips classes marked `[CompilerGenerated]`, so things like the precompiled views of a UI framework
          cannot be registered.

          Add `IncludeCompilerGeneratedSubclassesOf(params Type[] types)` and an overload taking `IEnumerable<Type>` to
          `IImplementationTypeFilter`, both returning the filter. When it is used within `AddClasses(...)`, compiler-generated
          classes deriving from one of those types become eligible alongside the ordinary classes. The other filters still
          apply, whether they come before or after it, so
          `c.AssignableTo<PageBase>().IncludeCompilerGeneratedSubclassesOf(typeof(PageBase))` should find the generated pages.
          All other compiler-generated classes, and all of them in scans without this call, stay excluded.
      - commit: 698a4bb3941ca072b5e2fa496517f40d8f2fd5fb
        title: Decorators whose constructor takes the concrete inner type no longer work
        kind: bug
        verify_seconds: 90
        statement: |
          Suppose `IMailer` is registered so that it resolves to an `SmtpMailer`, for instance through a factory, and
          `RetryingMailer : IMailer` has a single constructor taking `SmtpMailer` rather than `IMailer`. In Scrutor 4,
          `Decorate<IMailer, RetryingMailer>()` worked. Now it fails with an `InvalidOperationException` saying that no
          suitable constructor was found.

          This should work again: as long as the actual decorated instance fits a constructor parameter of the decorator,
          decorating should succeed and resolving `IMailer` should give the decorator wrapped around that instance.
      - commit: 481f71bb3efd7735aa52eb7b6d7b96427bfdec82
        title: Closed generic classes are not registered as interfaces of a different arity
        kind: bug
        verify_seconds: 72
        statement: |
          Given `class Lookup<T> : IMap<T, Guid>`, scanning the closed type `Lookup<decimal>` with `FromTypes(...)` and
          `AsImplementedInterfaces()` registers nothing. It should be registered as `IMap<decimal, Guid>`: a fully closed
          generic class can serve its interfaces however many type arguments they have. Open generic classes such as
          `Lookup<>` should still not be registered for an interface of a different arity.
      - commit: b442c759bdf862f4a2069693138703605af1ff14
        title: Do not register scanned classes as IEnumerable
        kind: bug
        verify_seconds: 108
        statement: |
          When a scanned class happens to be enumerable, `AsImplementedInterfaces()` also registers it as `IEnumerable<T>` and
          `IEnumerable`. For example, `class Playlist : IPlaylist, IEnumerable<Track>` takes over `IEnumerable<Track>`, which
          the container normally uses to supply all `Track` services.

          Both overloads of `AsImplementedInterfaces` should leave out the non-generic `IEnumerable` and any `IEnumerable<T>`.
          The class's other interfaces should be registered as before.
      - commit: f1c4da254aacdded256b45bc1b0a05438a5aaa2d
        title: Filter the interfaces registered by AsSelfWithInterfaces
        kind: new-api
        verify_seconds: 67
        statement: |
          `AsImplementedInterfaces` accepts a predicate, but `AsSelfWithInterfaces` always registers every interface. Add
          `ILifetimeSelector AsSelfWithInterfaces(Func<Type, bool> predicate)` to `IServiceTypeSelector`.

          The class is still registered as itself. Of its interfaces, inherited ones included, only those accepted by the
          predicate are registered, and they resolve through the class's own registration as they do today, so a singleton is
          shared between them. The parameterless overload is unchanged.
      - commit: 3789bdcad2ca0c26f7d479e1456e6d6c5e353ba3
        title: Add a generic form of the ServiceDescriptor attribute
        kind: bug
        verify_seconds: 78
        statement: |
          C# 11 allows generic attributes, so it should be possible to write `[ServiceDescriptor<IClock>]` in place of
          `[ServiceDescriptor(typeof(IClock))]`.

          Add `ServiceDescriptorAttribute<TService>` with a parameterless constructor, meaning a transient lifetime, and a
          constructor taking a `ServiceLifetime`. It can be applied to a class several times, and `UsingAttributes()` should
          treat it exactly like the non-generic attribute. In particular, a class naming the same service type once in each
          form is a duplicate and gets the existing `InvalidOperationException`, with the same message.
      - commit: 40320c7b962f63561aa27f83dbff43cd317ec8f1
        title: Name the type-list scanning methods FromType and FromTypes
        kind: new-api
        verify_seconds: 112
        statement: |
          Scan sources are named `FromAssemblyOf`, `FromAssemblies` and so on, except those that take explicit types, which
          are named `AddType` and `AddTypes`. Provide consistently named versions that behave the same and return
          `IServiceTypeSelector`:
          - `FromTypes(params Type[] types)` and `FromTypes(IEnumerable<Type> types)` on `ITypeSelector`.
          - `FromType<T>()`, `FromTypes<T1, T2>()` and `FromTypes<T1, T2, T3>()` as extension methods on `ITypeSelector`.

          The old names should keep working but be marked obsolete, pointing to the new ones.
      - commit: 58d11a7a35b858811443178d43c25a05f0e8645b
        title: Decorate open generic service types with a function
        kind: bug
        verify_seconds: 104
        statement: |
          An open generic service type can be decorated with a decorator type, but not with a function. With `Store<Order>`
          registered, `Decorate(typeof(Store<>), inner => Wrap(inner))` throws `MissingTypeRegistrationException`, and
          `TryDecorate` leaves the service undecorated.

          The `Decorate` and `TryDecorate` overloads that take a service `Type` and a `Func<object, object>` or a
          `Func<object, IServiceProvider, object>` should accept an open generic class or interface. Every registration of a
          closed form of that type should then be decorated: the function receives the original instance, and its result is
          what gets resolved.
      - commit: 2ff175a2cabea40ea2dded2903b2456f266c1d69
        title: Filter the interfaces registered by AsImplementedInterfaces
        kind: new-api
        verify_seconds: 55
        statement: |
          `AsImplementedInterfaces()` registers a class under all of its interfaces, including unwanted ones. Add
          `ILifetimeSelector AsImplementedInterfaces(Func<Type, bool> predicate)` to `IServiceTypeSelector`. The predicate is
          given each interface type that would be registered, and only the accepted ones are. For example,
          `AsImplementedInterfaces(i => i != typeof(IDisposable))` registers everything except `IDisposable`. The
          parameterless overload should behave as before.
      - commit: a949cd24726cfb0bc081a95e1e33fb5b6ea05f94
        title: Skip services that do not meet an open generic decorator's constraints
        kind: bug
        verify_seconds: 104
        statement: |
          `Decorate(typeof(IHandler<>), typeof(AuditHandler<>))` throws an `ArgumentException` if the decorator has a generic
          constraint, say `where T : IAudited`, and any registered `IHandler<T>` has a type argument that does not satisfy it.

          Such registrations should simply be left undecorated, with no exception, while all registrations that meet the
          constraints are decorated, whatever the registration order. This applies to decorators with any number of type
          parameters.
      - commit: 9f84dd6620df47769257edfe394a6fe0d4227066
        title: Add a registration strategy that rejects duplicates
        kind: new-api
        verify_seconds: 62
        statement: |
          A scan can skip, append to or replace an existing registration, but it cannot treat one as a mistake. Add
          `RegistrationStrategy.Throw`, for use with `UsingRegistrationStrategy` just like `Skip` and `Append`.

          It adds a registration when the collection has none for that service type. Otherwise `Scan` throws a new public
          `Scrutor.DuplicateTypeRegistrationException`, which derives from `InvalidOperationException`, names the service type
          in its message and exposes it as `ServiceType`. Registrations made earlier in the same scan count as existing.
  - name: Ardalis.GuardClauses
    url: https://github.com/ardalis/GuardClauses.git
    commit: 41162c46946214600a1f5a55b0abc94b0744691a
    changes:
      - commit: f1411c4ef8354527cd5103e5643029e204b84c25
        title: Add a guard that keeps a string's length between two bounds
        kind: new-api
        verify_seconds: 124
        statement: |
          Checking both ends of a string's length currently takes two guard calls. Add one `IGuardClause` extension for it:
          `string LengthOutOfRange(string input, int minLength, int maxLength, string parameterName, string? message = null)`.

          It returns `input` when its length is between `minLength` and `maxLength`, both included, so
          `Guard.Against.LengthOutOfRange("hello", 5, 9, "code")` gives back `"hello"`. It throws `ArgumentException` (that
          exact type, not a subclass) in each of these cases:
          - The string is shorter than `minLength` or longer than `maxLength`.
          - `minLength` is greater than `maxLength`.
          - Either bound is zero or negative, whatever the string is.
      - commit: 36051ca70d97183e2ad2091a14b65a384f298c47
        title: Add a guard against strings that exceed a maximum length
        kind: new-api
        verify_seconds: 59
        statement: |
          There is a `StringTooShort` guard but nothing for the opposite limit. Add the `IGuardClause` extension
          `string StringTooLong(string input, int maxLength, string parameterName, string? message = null)`.

          It returns `input` when the string has at most `maxLength` characters, and throws `ArgumentException` when it has
          more. For example, `Guard.Against.StringTooLong("hello", 5, "code")` passes, while a limit of 4 makes it throw. A
          `maxLength` of zero or less is invalid and also throws `ArgumentException`. In both cases the exception is of that
          exact type, not a subclass.
      - commit: 4753832e88ec62cca36aca2db43e914aa919d6bc
        title: Add a guard against strings below a minimum length
        kind: new-api
        verify_seconds: 72
        statement: |
          Callers need a way to insist on a minimum string length. Add the `IGuardClause` extension
          `string StringTooShort(string input, int minLength, string parameterName, string? message = null)`.

          It returns `input` when the string has at least `minLength` characters, and throws `ArgumentException` when it has
          fewer, an empty string included. For example, `Guard.Against.StringTooShort("hello", 5, "code")` passes, while a
          limit of 6 makes it throw. A `minLength` of zero or less is invalid and also throws `ArgumentException`, whatever
          the string is. In both cases the exception is of that exact type, not a subclass.
      - commit: 4fa5c69a7c418619ca70391aec2abae4473628e6
        title: Add an Expression guard whose predicate describes the bad value
        kind: new-api
        verify_seconds: 68
        statement: |
          `Guard.Against.AgainstExpression` reads awkwardly, and it throws when its predicate is false, although the other
          guards name the condition to reject. Add a replacement `IGuardClause` extension for value types:
          `T Expression<T>(Func<T, bool> func, T input, string message, string? parameterName = null)`.

          When `func(input)` is true, it throws `ArgumentException` with the given message and with `ParamName` set to
          `parameterName`, which defaults to the caller's expression for `input`. Otherwise it returns `input`. So
          `Guard.Against.Expression(n => n > 100, 250, "Too many")` throws. Add `ExpressionAsync<T>` as well, which takes a
          `Func<T, Task<bool>>` and returns `Task<T>`.

          The existing `AgainstExpression` and `AgainstExpressionAsync` methods should be deprecated with a warning, but must
          remain callable and behave exactly as they do now.
      - commit: e6388c95607a0a79ce4f794fc4de0e495aea2061
        title: Make the Null guard return a non-nullable value for nullable value types
        kind: bug
        verify_seconds: 166
        statement: |
          Passing a nullable value type to `Guard.Against.Null` gives back the same nullable type, even though the value has
          just been checked. With `long? id = 7`, the line `long checkedId = Guard.Against.Null(id, "id")` does not compile.

          For any nullable value type `T?`, the compile-time type of the result should be the plain `T`, holding the same
          value. A null input must still throw `ArgumentNullException` with the same messages as today, and calls with
          reference types or non-nullable value types must keep working.
      - commit: 6d411016822f3696b63457792d3c82aa3292e075
        title: Add empty and white space guards for character spans
        kind: new-api
        verify_seconds: 171
        statement: |
          Code that works with `ReadOnlySpan<char>` has to allocate a string before it can use the text guards. On .NET 5 and
          later, add two `IGuardClause` extensions, each taking
          `(ReadOnlySpan<char> input, string parameterName, string? message = null)` and returning the unchanged span when it
          is acceptable:
          - `Empty` throws `ArgumentException` when the span has no characters.
          - `WhiteSpace` throws `ArgumentException` when the span has no characters or holds nothing but white space. Text
            that merely starts or ends with white space is accepted and is not trimmed.
      - commit: 08c5f314f6496c64f3c3585f6c1949e39410644a
        title: Add a guard that combines the null check with a predicate
        kind: new-api
        verify_seconds: 151
        statement: |
          Rejecting null and then validating a value takes two calls today. Add the `IGuardClause` extension
          `T NullOrInvalidInput<T>(T input, string parameterName, Func<T, bool> predicate, string? message = null)`. It must
          accept reference types, value types and nullable value types; for an `int?` input the predicate receives an `int?`.
          - A null input throws `ArgumentNullException` without running the predicate. Its default message is the one
            `Guard.Against.Null` gives.
          - An input for which the predicate is false throws `ArgumentException`, by default with the message
            `Input {parameterName} did not satisfy the options`.
          - Any other input is returned.

          For both exceptions, `message` replaces the default text when it is given, and `ParamName` is `parameterName`, even
          when that is null.
      - commit: 7948b5ca2ad73dadd6d9efa85ccffc45e9eaa2c2
        title: Give the enum range guards their own name, EnumOutOfRange
        kind: new-api
        verify_seconds: 86
        statement: |
          The guards that check whether a value is defined in an enum share the name `OutOfRange` with the guards that compare
          against two bounds, which is confusing. Rename both enum forms to `EnumOutOfRange`: the one that takes an enum
          value, as in `Guard.Against.EnumOutOfRange(day, "day")`, and the one that takes an integer, as in
          `Guard.Against.EnumOutOfRange<DayOfWeek>(3, "day")`.

          Their parameters (including the optional message), return values, exceptions and message texts stay the same. The
          guards that take bounds keep the name `OutOfRange`.
  - name: NSubstitute
    url: https://github.com/nsubstitute/NSubstitute.git
    commit: 00871cc12ccb90db25d8a7fdcefed0971d87ada1
    changes:
      - commit: 09162441f731e9f0c3550bc0eb9fb3d36c4fcae1
        title: Accept custom argument matchers in Arg.Is
        kind: new-api
        verify_seconds: 183
        statement: |
          Using a custom matcher should be as easy as using a built-in one. Add `Arg.Is<T>(IArgumentMatcher<T> matcher)`,
          which stands in for an argument of type `T` like the other `Arg.Is` overloads, and a counterpart for the non-generic
          `IArgumentMatcher`. Keep `Arg.Compat` and `CompatArg` in step with `Arg`. Failure messages should use the matcher's
          `IDescribeSpecification` and `IDescribeNonMatches` texts in the usual way.

          Also add a static class `NSubstitute.ArgMatchers`, suitable for `using static`. On .NET 6 and later it offers
          `Matching<T>`, which takes a `Predicate<T>` and returns an `IArgumentMatcher<T>`. Being a delegate rather than an
          expression tree, the predicate may use syntax such as `?.`. Failure messages should show its source text exactly as
          the caller wrote it: a failing `Received().Send(Arg.Is(Matching<string>(s => s?.Trim() == "ok")))` shows the
          expected call as `Send(s => s?.Trim() == "ok")`, with non-matching calls listed as usual.
      - commit: fed12c4ddfa7e8b80b14c995e97754bb6513367f
        title: Match Arg.AnyType inside generic return types and ref or out parameters
        kind: bug
        verify_seconds: 169
        statement: |
          A generic method configured with `Arg.AnyType` is not matched when its type parameter appears inside a generic
          return type, or inside the generic type of a `ref` or `out` parameter. The configuration is silently ignored in
          cases like these:
          - `IList<T> Wrap<T>(T item)`, configured through `Wrap(Arg.Any<Arg.AnyType>()).Returns(...)` with a callback;
          - `bool TryLoad<T>(out IList<T> items)`, configured through
            `TryLoad(out Arg.Any<IList<Arg.AnyType>>()).Returns(true)`;
          - the same with a `ref` parameter.

          Calls with any concrete `T` should match these configurations and return the configured result, even if that result
          is null or the `ref` argument holds null.
      - commit: da82bc5110ace7e1d1c637df9b339187ff1a8b2c
        title: Raise events whose arguments have an internal default constructor
        kind: bug
        verify_seconds: 169
        statement: |
          When no event arguments are supplied, as in `Raise.EventWith<SavedEventArgs>(sender, null)`, NSubstitute creates
          them itself, but only if the type has a public parameterless constructor. With an `internal` one it throws
          `CannotCreateEventArgsException`.

          An internal parameterless constructor should be used too, so that the event is raised. Types whose parameterless
          constructor is private, or which have none, should still cause that exception.
      - commit: 5fa96da7da74802f70aee4c6d67d52e6e1a0b57d
        title: Support ReturnsNull for nullable value types
        kind: bug
        verify_seconds: 194
        statement: |
          `ReturnsNull()` and `ReturnsNullForAnyArgs()` in `NSubstitute.ReturnsExtensions` only compile for reference types.
          Both should also be available for members returning `T?`, `Task<T?>` or `ValueTask<T?>` where `T` is a value type,
          such as `decimal?`, and return `ConfiguredCall` as usual. The configured member then returns null or, in the
          asynchronous cases, a completed task whose result is null (not a null task).
      - commit: 6f75ebc395cbcb58f92c01c9c504ce2c384e46bb
        title: Argument matchers fail for structs with a parameterless constructor
        kind: bug
        verify_seconds: 38
        statement: |
          Take a struct whose explicit parameterless constructor sets a field to a non-default value, such as
          `struct Retry { public int Count; public Retry() { Count = 3; } }`. Calling `sub.Run(Arg.Any<Retry>())` on a
          substitute throws an exception about the argument matchers.

          Matchers should work for these structs as for any other value type. Wherever NSubstitute needs the default value of
          such a struct, it should be the same as `default(Retry)`. The default for nullable value types must remain null.
      - commit: af8df59f2df7435d613e840f600750814370567d
        title: Support ThrowsAsync for members returning a plain ValueTask
        kind: new-api
        verify_seconds: 36
        statement: |
          `ThrowsAsync` and `ThrowsAsyncForAnyArgs` in `NSubstitute.ExceptionExtensions` cover `Task`, `Task<T>` and
          `ValueTask<T>`, but not the non-generic `ValueTask`. Add both for `ValueTask`, on the same target frameworks as the
          `ValueTask<T>` versions, each returning `ConfiguredCall` and in three forms:
          - taking an `Exception`;
          - taking a `Func<CallInfo, Exception>`;
          - taking only a type argument, as in `ThrowsAsync<TimeoutException>()`.

          A matching call should not throw by itself, but return an already faulted `ValueTask` that throws the exception when
          awaited. `ThrowsAsync` respects the specified arguments, while `ThrowsAsyncForAnyArgs` ignores them.
      - commit: 05ed0a798c65ca6baaf807e697e5652f44e93c45
        title: Expose a call's generic type arguments on CallInfo
        kind: new-api
        verify_seconds: 26
        statement: |
          When a generic method is configured with `Arg.AnyType`, the callback cannot find out which type was really used,
          unless it can be guessed from an argument. Add a method `Type[] GenericArgs()` to `CallInfo` that returns the
          generic type arguments of the actual call, in declaration order, or an empty array for a non-generic method.

          For example, after `factory.CreateList<Arg.AnyType>().Returns(call => ...)`, a call to `factory.CreateList<Uri>()`
          should let the callback see `typeof(Uri)` in `call.GenericArgs()[0]`, so that it can build and return a suitable
          value.
      - commit: d24adb5bddaad34b802294f4f7be13a61185c5fe
        title: Wait for asynchronous event handlers and When..Do callbacks
        kind: bug
        verify_seconds: 40
        statement: |
          Raising an event on a substitute with `Raise.Event` returns as soon as an asynchronous handler reaches its first
          incomplete `await`, so assertions that follow run too early. When a handler returns a `Task`, raising the event
          should block until that task has completed, and pass on its exception if it fails.

          `sub.When(...).Do(async call => { ... })` has the same problem. `Do` should accept a `Func<CallInfo, Task>`, and the
          call on the substitute should not return until the callback's task has completed. Synchronous handlers and callbacks
          should behave as before.
      - commit: ee11ef006ad368dc5c49f844c960f58e11ab4243
        title: Configure and verify protected virtual methods by name
        kind: new-api
        verify_seconds: 24
        statement: |
          Add two extension methods for class substitutes in `NSubstitute.Extensions`:
          - `object Protected<T>(this T obj, string methodName, params object[] args)` calls the named protected virtual or
            abstract method, void or not. This allows `sub.Protected("Load", Arg.Any<Guid>()).Returns("x")` and
            `sub.Received(2).Protected("Load", Arg.Any<Guid>())`.
          - `WhenCalled<T> When<T>(this T obj, string methodName, params object[] args)` allows `sub.When("Flush").Do(...)`.

          Arguments are given as argument matchers, whose types select the overload, even when their placeholder values are
          null.

          Both methods should immediately throw:
          - `NullSubstituteReferenceException` for a null substitute;
          - exactly `ArgumentException` for a null, empty or whitespace name;
          - `ProtectedMethodNotFoundException` when no protected method has that name and those parameter types, including
            when the method is public;
          - `ProtectedMethodNotVirtualException` when the method is protected but not virtual.

          The last two are new, in `NSubstitute.Exceptions`. A failed lookup must not leave pending argument matchers that
          affect later calls.
      - commit: 41221874dcd3d680dada365c82c4d1ae45e8e80a
        title: Objects implementing a generic interface twice are only accepted for one of them
        kind: bug
        verify_seconds: 39
        statement: |
          Take `class Both : IReader<Guid>, IReader<bool>` and a substitute with a method `IReader<T> Open<T>()`. Only one of
          `sub.Open<Guid>().Returns(new Both())` and `sub.Open<bool>().Returns(new Both())` works; the other is rejected as a
          type mismatch.

          An object should count as compatible with every constructed form of a generic interface that it implements, both as
          a return value and when arguments are matched.
      - commit: 116db20854b6c6483af81a35f7cff34038685468
        title: Describe custom argument matchers in failure messages
        kind: new-api
        verify_seconds: 40
        statement: |
          When a `Received()` check fails and uses a custom `IArgumentMatcher<T>` passed to `ArgumentMatcher.Enqueue`, the
          expected call shows the name of an NSubstitute type in place of that argument, which tells the reader nothing.

          Add a public interface `NSubstitute.Core.IDescribeSpecification` with one method, `string DescribeSpecification()`.
          If a matcher implements it, the expected call should show that text, as in `Resize(8, an even number)`. A null
          description should appear as an empty string, giving `Resize(8, )`. A matcher without the interface should be shown
          through its own `ToString()`. This applies whether or not the matcher also implements `IDescribeNonMatches`.
      - commit: 4d258a28aba054ea18785d36b4bdd83da023aefb
        title: Add substitutes that forward an interface to a real class
        kind: new-api
        verify_seconds: 33
        statement: |
          `ForPartsOf` cannot intercept sealed classes or non-virtual members. Add
          `Substitute.ForTypeForwardingTo<TInterface, TClass>(params object[] constructorArguments)`, returning a `TInterface`
          substitute backed by a new `TClass` built from those arguments. The class may be sealed and its members non-virtual.

          Method and property calls through the interface are recorded and, by default, forwarded to the real instance. As
          with partial substitutes, `Configure()...Returns(...)` overrides matching calls, `When(...).DoNotCallBase()` stops
          forwarding, and neither such configuration nor `Received()` checks run the real code.

          Unsuitable classes should be reported at run time, not through generic constraints, by two new exceptions in
          `NSubstitute.Exceptions`:
          - `CanNotForwardCallsToClassNotImplementingInterfaceException` if `TClass` does not implement `TInterface`;
          - `CanNotForwardCallsToAbstractClassException` if `TClass` is abstract.

          `Substitute.For` with a class plus additional interfaces must keep returning an object that is all of those types.
      - commit: 73818a6743e915ce76802ce5a0bb1961f44f437f
        title: Match a generic interface of Arg.AnyType against classes that implement it
        kind: bug
        verify_seconds: 36
        statement: |
          Given `void Publish<T>(IMessage<T> message)` and `class Greeting : IMessage<char>`, calling
          `bus.Publish(new Greeting())` and then checking `bus.Received().Publish(Arg.Any<IMessage<Arg.AnyType>>())` fails.

          That matcher should accept any object that implements `IMessage<T>` for some `T`, directly or through a base class.
          Matchers for a specific type should work as they do now: `Arg.Any<IMessage<char>>()` and `Arg.Any<Greeting>()`
          accept a `Greeting` or a subclass, and `Arg.Any<Greeting>()` does not accept an unrelated class that merely
          implements the same interface.
      - commit: 0c0d798acb01ab5d6d4da28e4f0db0b749637279
        title: Make When(...).Throws work like When(...).Throw
        kind: new-api
        verify_seconds: 39
        statement: |
          It is easy to write `sub.When(x => x.Save()).Throws(error)` instead of `Throw(error)`. With
          `NSubstitute.ExceptionExtensions` imported this compiles, but fails with a confusing
          `CouldNotSetReturnDueToNoLastCallException`.

          The object returned by `When` should itself offer `Throws`, needing no extra import and behaving just like the
          corresponding `Throw`:
          - `Throws(Exception exception)`;
          - `Throws(Func<CallInfo, Exception> createException)`;
          - `Throws<TException>()`, which returns the `TException` instance that matching calls will throw.

          `Throw` remains the recommended spelling.
      - commit: da6c1744707bd10ae02a34a4446727606d5223d3
        title: Arg.AnyType does not match generic ref parameters
        kind: bug
        verify_seconds: 40
        statement: |
          For a method such as `void Update<T>(ref T value)`, calling it on a substitute and then checking
          `sub.Received().Update(ref Arg.Any<Arg.AnyType>())` reports that no matching call was received. `Arg.AnyType` should
          stand for any type argument when the parameter is passed by reference, just as it does when it is passed by value.
      - commit: 3dd1f75550787cf586ddf58086c627b813093c88
        title: Match generic calls whose type argument is nested in another parameter type
        kind: bug
        verify_seconds: 36
        statement: |
          Calls made through `ILogger` extension methods such as `LogDebug` cannot be verified. They end up in
          `Log<TState>(LogLevel, EventId, TState, Exception, Func<TState, Exception, string>)`, where `TState` is an
          inaccessible struct, and `Received().Log(...)` finds no match because of the `Func` parameter.

          Both of these ways of matching should work, for generic methods in general:
          - With the wildcard: `Arg.Any<Arg.AnyType>()` for the state and `Arg.Any<Func<Arg.AnyType, Exception, string>>()`
            for the formatter.
          - With an interface that the actual type implements, even if that type is a struct: `Arg.Any<I>()` or
            `Arg.Is<I>(predicate)` for the state and `Arg.Any<Func<I, Exception, string>>()` for the formatter. For logging,
            `I` would be `IReadOnlyList<KeyValuePair<string, object>>`.

          Predicates must still be evaluated against the actual state, so that `DidNotReceive()` passes when the message
          template or a logged value differs.
      - commit: 6db536b8c01250179b41e0eaa6c15e7aed42ea8c
        title: Use Arg.AnyType with Arg.Is and with constrained type parameters
        kind: bug
        verify_seconds: 38
        statement: |
          `Arg.AnyType` has two gaps: it cannot be used with a predicate, and it cannot stand in for a type parameter that has
          constraints.
          - Make `Arg.AnyType` an interface, and treat every type implementing it as the same wildcard. For
            `Sort<T>(T item) where T : IComparable`, users can declare
            `abstract class AnyComparable : IComparable, Arg.AnyType` and pass `Arg.Any<AnyComparable>()` to match calls with
            any `T`, in `Received`, `When..Do` and `Returns`.
          - Add `Arg.Is<T>(Expression<Predicate<object>> predicate)` for wildcard types `T`. The predicate receives the actual
            argument, as in `Arg.Is<Arg.AnyType>(o => (long)o > 5)`.
          - `Arg.Do<T>(Action<object>)` should work with these user-defined wildcards as well, receiving the actual argument.

          `Arg.Is<T>` and `Arg.Do<T>` must be typed as `T`, so that they satisfy the method's constraints. Keep `Arg.Compat`
          and `CompatArg` in step with `Arg`.
      - commit: 41bba78843f74965ba904097fbb9bee9e976953e
        title: Add Arg.AnyType to match generic methods with any type argument
        kind: new-api
        verify_seconds: 36
        statement: |
          A call to a generic method such as `void Store<T>(string key, T value)` cannot be configured or verified without
          knowing `T`. Add a placeholder type `Arg.AnyType`, nested in `Arg`, that stands for any type argument, value types
          included.
          - `Arg.Any<Arg.AnyType>()` matches any value of any `T`, both in `Received()` checks and in `When(...).Do(...)`,
            where the callback sees the actual argument, for instance through `ArgAt<double>(1)`.
          - `Arg.Do<Arg.AnyType>(callback)` runs the callback for matching calls and passes it the actual argument typed as
            `object`, so that `Arg.Do<Arg.AnyType>(o => total += (double)o)` compiles and works.

          Matching with concrete types should be unchanged. Keep `Arg.Compat` and `CompatArg` in step with `Arg`.
      - commit: a6ce8c1997b2478ed7bb183915da6842fa679b00
        title: Add ThrowsAsync to configure faulted tasks
        kind: new-api
        verify_seconds: 26
        statement: |
          `Throws` makes an asynchronous member throw synchronously, whereas real async methods return a faulted task. Add
          `ThrowsAsync` and `ThrowsAsyncForAnyArgs` extension methods to `NSubstitute.ExceptionExtensions`, returning
          `ConfiguredCall`. A matching call should return an already faulted task holding the exception. `ThrowsAsync`
          respects the specified arguments, while `ThrowsAsyncForAnyArgs` ignores them.

          They should work for members returning `Task`, `Task<T>` and, on .NET 5 and later, `ValueTask<T>`. Each comes in
          three forms:
          - taking an `Exception`;
          - taking a `Func<CallInfo, Exception>`;
          - taking only an exception type with a parameterless constructor. For both `Task` and `Task<T>` this needs a single
            type argument, as in `ThrowsAsync<TimeoutException>()`. For `ValueTask<T>` the result type comes first, as in
            `ThrowsAsync<string, TimeoutException>()`.
  - name: CsvHelper
    url: https://github.com/JoshClose/CsvHelper.git
    commit: 33970e5183383bdac1fbce3b3fbcdf46b318ca52
    changes:
      - commit: 4bb46f4de23016824796c231bf914c457ea52876
        title: Fall back to the default value for nullable members when conversion fails
        kind: bug
        verify_seconds: 271
        statement: |
          A member can be mapped with a default and with `UseDefaultOnConversionFailure`, so that text which cannot be
          converted yields the default. This does not work for nullable members. Reading `n/a` into an `int?` member whose
          default is `7`, or whose default is `null`, still throws `TypeConverterException`.

          When the option is on and a default has been set, a failed conversion should return that default whenever the member
          can hold it: any value assignable to the member's type, or `null` for a nullable value type or a reference type.

          A `TypeConverterException` is still thrown when the option is off, when no default was set, or when the default does
          not fit the member. Text listed in `NullValues` still converts to `null`.
      - commit: ce6c8e6b2692433653e3e00f103dd4567f042d20
        title: WriteRecords evaluates a lazy sequence twice
        kind: bug
        verify_seconds: 254
        statement: |
          When the record type is only known from the records themselves, as with an `IEnumerable<object>`,
          `CsvWriter.WriteRecords` starts enumerating the sequence twice. For a lazy LINQ query, the projection therefore runs
          twice for the first record. If it hands out ticket numbers starting at 100, the first row in the file has ticket
          101.

          Every overload of `WriteRecords` and `WriteRecordsAsync` should enumerate its input only once. The output should
          otherwise stay as it is: the header comes first, followed by every record including the first, and an empty sequence
          of a known class type still produces its header.
      - commit: c65e69e860a2c80fb9bd6a9429b705f9d8fdcd4e
        title: Field lookups by name use an old header after a new one is read
        kind: bug
        verify_seconds: 211
        statement: |
          A file can hold several sections, each with its own header, so `ReadHeader()` may be called more than once. Suppose
          the first header is `Code,Price`, and `GetField<string>("Price")` is called on one of its rows. After a second
          header with only `Code` has been read, `TryGetField<string>("Price", out _)` still acts as though the column
          existed, and can throw instead of returning false.

          After `ReadHeader()`, lookups by name should reflect only the header that was just read. `TryGetField` returns false
          for a name that is no longer there, and a column that has moved is found at its new position.
      - commit: 78a0ac9afdd822498f2090bd07e9a8061f8ec489
        title: CopyTo on a dynamic record does not fill the array
        kind: bug
        verify_seconds: 59
        statement: |
          Records read as `dynamic` also implement `IDictionary<string, object>`, but their `CopyTo(array, arrayIndex)` does
          not copy anything into the array. Given a record with the fields `City` and `Zip` and a new array of two key-value
          pairs, the call fails instead of filling it.

          `CopyTo` should write the record's pairs into the array in the order they were added, starting at `arrayIndex`, and
          leave the other elements and the record unchanged.
          - It throws `ArgumentOutOfRangeException` when `arrayIndex` is negative, or is equal to or greater than the array's
            length. This holds even for an empty record.
          - Otherwise, it throws a plain `ArgumentException` when the pairs do not fit between `arrayIndex` and the end of the
            array.
      - commit: 73f2c52142bccb826632f957ee51e7a12d6da22a
        title: Report an invalid Guid like any other conversion failure
        kind: bug
        verify_seconds: 41
        statement: |
          Reading text such as `12-34` into a `Guid` makes `GuidConverter` throw a raw `FormatException`, whereas the numeric
          converters report bad text with a `TypeConverterException`.

          `GuidConverter.ConvertFromString` should treat any text that is not a valid GUID, including null, empty and blank
          text, as an ordinary conversion failure, which means a `TypeConverterException` by default. All the standard GUID
          formats (`N`, `D`, `B`, `P` and `X`) should still be accepted, and writing is unchanged.
      - commit: 9a7f0934633687f8ec58b58b5d81cb69633c541c
        title: A generic type converter cannot write null values
        kind: bug
        verify_seconds: 47
        statement: |
          A custom converter derived from `TypeConverter<T>` cannot write a null value. With a `TypeConverter<decimal?>`, for
          example, calling `ITypeConverter.ConvertToString` with `null`, as the writer does for an empty member, throws
          `InvalidCastException`.

          When `T` can hold null, the null should reach the converter's own `ConvertToString` override, and whatever that
          returns should be the result. Non-null values and reading should work as before.
      - commit: f9a43d93ac4c6265cdcce5853fc1fcf53ee78ca7
        title: An unclosed quote swallows later rows even when line breaks in quotes are bad data
        kind: bug
        verify_seconds: 46
        statement: |
          With `LineBreakInQuotedFieldIsBadData` set to true, a field whose closing quote is missing still makes the parser
          read on through the following lines until it meets another quote. Good rows are lost that way. For example, the
          three lines `7,"Ann`, `8,"Bob"` and `9,"Cy"` do not come back as three rows.

          With this option on, a line break (CR, LF or CRLF) inside a quoted field should end both the field and the row. That
          field is bad data and is reported in the usual way, so by default accessing it throws `BadDataException`. The next
          line is parsed as a fresh row, unaffected by the broken one. With `BadDataFound = null`, the example gives three
          rows of two fields each. The same goes for a field left open by a doubled quote at the end of a line, and when
          trimming is enabled.

          Nothing changes when the option is off.
      - commit: 53a709bd35581f93a93af0d0bb01ac80ac19bfda
        title: Writing fails for a Convert column that is not tied to a member
        kind: bug
        verify_seconds: 44
        statement: |
          A class map can add a computed column without naming a member, as in
          `Map().Index(2).Name("Total").Convert(args => ((Order)args.Value).Sum().ToString())`. Writing a `List<Order>` with
          such a map registered throws an exception instead of producing the column.

          Writing should succeed. The function receives the current record as `args.Value`, the string it returns is written
          as the field, and the header shows the given name. This should also work when a map consists only of such columns.
          `Convert` on a mapped member should keep working as it does today.
      - commit: a676f56b00cb290365f9b63c24dffcefe5175fed
        title: Do not assign a type converter to a member that is mapped with Convert
        kind: bug
        verify_seconds: 45
        statement: |
          When a class map is registered, or added to a `ClassMapCollection`, every member without an explicit type converter
          is given the default converter for its type. This happens even when the member is mapped with `Convert(...)`, which
          is meant to take over the conversion. It is a problem for member types that the built-in converters cannot handle,
          such as a custom collection class.

          A member that has a `Convert` function, whether for reading or for writing, should not be given a type converter
          automatically: its `Data.TypeConverter` stays `null` after the map is added. A converter that was set explicitly is
          kept, and members without `Convert` get their default converter as before.
      - commit: 90dcb88c2951cccc95e33b280dd9e755fa697803
        title: Escape the escape character when writing fields
        kind: bug
        verify_seconds: 58
        statement: |
          When `Escape` is set to something other than the quote character, the writer escapes quotes but leaves the escape
          character itself alone, so the output cannot be read back correctly. With a backslash as `Escape`, the value
          `C:\tmp "x"` is written as `"C:\tmp \"x\""`.

          Each escape character in the value should be doubled, so the example becomes `"C:\\tmp \"x\""`.
          - In `CsvMode.RFC4180`, this applies to fields that get quoted.
          - In `CsvMode.Escape`, it applies to every field, so the example is written as `C:\\tmp \"x\"`.

          Escape characters that the writer itself adds are not doubled. RFC 4180 output with the default settings, where the
          escape and the quote are the same character, must not change.
      - commit: 060b3be5feb5abc64f39d731c91e9936081a0b11
        title: Accept assignable values for Constant and Default in maps built at run time
        kind: bug
        verify_seconds: 38
        statement: |
          On the non-generic `MemberMap`, which `map.Map(type, member)` returns, `Constant(object)` and `Default(object)`
          insist that the value has exactly the member's type. That makes them unusable for nullable members: for a `decimal?`
          property, `Default(2.5m)` throws `ArgumentException`.

          Both methods should accept any value that is assignable to the member's type, including a value of a nullable
          member's underlying type. Reading then gives the member the constant, or the default when the field is empty. A
          value that is not assignable should still cause an `ArgumentException`, and the handling of `null` values stays as
          it is.
      - commit: 66514c9cc7cc7a9108ba2ef3c816bb05860d313b
        title: Make delimiter detection replaceable and more reliable
        kind: new-api
        verify_seconds: 34
        statement: |
          Users should be able to replace delimiter detection. In the namespace `CsvHelper.Delegates`, add
          `GetDelimiterArgs(string text, IParserConfiguration configuration)`, exposing `Text` and `Configuration`, and a
          delegate `string GetDelimiter(GetDelimiterArgs args)`. A new configuration property `GetDelimiter` is called when
          `DetectDelimiter` is on.

          Its default is the public static `ConfigurationFunctions.GetDelimiter(GetDelimiterArgs args)`, which can also be
          called directly, whatever `DetectDelimiter` says. It follows these rules:
          - Quoted or escaped text is ignored.
          - When `NewLine` is CRLF, CR or LF, any of the three ends a line.
          - Of several lines, the last is disregarded, even if a line break ends it. That final break does not start another
            line.
          - Only `DetectDelimiterValues` found on every remaining line qualify.
          - The culture's list separator wins if it qualifies and at least two lines remain. Today it wins even with one.
          - Otherwise the most frequent candidate wins, with ties going to the earliest listed.
          - If none qualifies, the configured `Delimiter` is returned.
      - commit: c411801f4cbb04100711016c8fa2e7cf894433f2
        title: Offer several ways to handle formula injection when writing
        kind: new-api
        verify_seconds: 51
        statement: |
          Replace the writer setting `SanitizeForInjection` with a property `InjectionOptions`, whose type is a new enum
          `CsvHelper.Configuration.InjectionOptions`.

          A field is affected when it starts with one of the `InjectionCharacters`, or when it is enclosed in quotes and such
          a character directly follows the opening quote. That includes quotes supplied by the caller, as with
          `WriteField(text, false)`. Other fields are written unchanged.
          - `None`, the default, does nothing.
          - `Escape` puts `InjectionEscapeCharacter` before the content and quotes the field unless it is already quoted. Both
            `@sum` and `"@sum"` become `"'@sum"`. Quotes inside a newly quoted field are escaped.
          - `Strip` removes all leading injection characters and keeps any enclosing quotes, so `+-sum` becomes `sum` and
            `"+-sum"` becomes `"sum"`.
          - `Exception` makes `WriteField` throw a `WriterException`.

          The default `InjectionCharacters` should also include tab and carriage return, and the default
          `InjectionEscapeCharacter` becomes an apostrophe.
      - commit: f3d8038950ee9d58c2f5e4cb31a69a4cb62528bd
        title: Detect the delimiter from several lines and prefer the culture separator
        kind: bug
        verify_seconds: 49
        statement: |
          With `DetectDelimiter` on, the parser picks whichever candidate is most frequent on the first line that has any.
          This is easily misled by the data. Detection should look at all the lines in the first buffer of text instead:
          - Quoted text in `RFC4180` mode, and escaped characters in `Escape` mode, are ignored.
          - When there are several lines, the last is disregarded because it may be cut short.
          - Only `DetectDelimiterValues` that occur on every remaining line qualify.
          - If the list separator of the configured culture qualifies, it is chosen even when another candidate is more
            frequent, and even when just one line remains. With the invariant culture, lines like `a|b|c,d` give a comma.
          - Otherwise the most frequent qualifying candidate is chosen, with ties going to the earliest listed.
          - If none qualifies, the configured `Delimiter` stays in use.
      - commit: 81550d783c81fd26d0b1d9366cc04a5eae1d6e87
        title: Apply a collection member's conversion options to its items
        kind: bug
        verify_seconds: 47
        statement: |
          When a collection member is read from a range of columns, the type converter options of that member are not applied
          to its items. For example, a `decimal?[]` property with `[Index(1, 3)]` and `[NullValues("n/a")]` fails with a
          conversion error on the fields `1.5`, `n/a` and `4`.

          Each item should be converted with the member's own options, such as null values, formats and culture, so the
          example gives `1.5`, `null` and `4`. An empty field still gives `null` for a nullable item. This applies to arrays,
          to generic collections such as `List<T>` and `IEnumerable<T>`, and to the values of generic dictionaries, whenever
          they are read by index.
      - commit: 542e301a156b261672937c42c44bea40493b2346
        title: Give ShouldSkipRecord the row instead of an array of fields
        kind: new-api
        verify_seconds: 60
        statement: |
          The `ShouldSkipRecord` callback receives a `string[]`, so every field of every row is materialized even if the
          callback looks at only one, or was never configured.

          Replace `ShouldSkipRecordArgs.Record` with `Row`, of type `IReaderRow`, and have the constructor take that row.
          Inside the callback, both `args.Row[2]` and `args.Row.Parser.Record` must give the data of the row under
          consideration. That includes the very first row of the file, with `Read` as well as `ReadAsync`.

          `ShouldSkipRecord` should default to `null`, which means that no row is skipped, and
          `ConfigurationFunctions.ShouldSkipRecord` goes away. Asking the parser for `Record` repeatedly on the same row
          should not build a new array each time.
      - commit: 2177b15c8c0f81b8ac2f5cf4c017ca87945ed5a3
        title: BadDataFound is called repeatedly for one bad field
        kind: bug
        verify_seconds: 46
        statement: |
          The `BadDataFound` callback can fire several times for a single bad field. If a file ends in the row `pen,"3,blue`,
          where the quote is never closed, calling `Read()` and then `GetRecord<T>()` reports that one field more than once.
          Code that counts or logs bad fields gets duplicates.

          A callback that returns normally should be called exactly once for each bad field that is read, however often the
          field or the whole record is accessed while on that row. Bad fields in later rows are still reported, and the field
          values that are returned stay the same.
      - commit: 9137bde39ccfe1423981bfa8883cc18f24a26412
        title: Read files without a header even when names are mapped
        kind: bug
        verify_seconds: 46
        statement: |
          With `HasHeaderRecord = false`, reading records throws a `ReaderException` as soon as a member has a column name,
          even if it also has an index. A property marked `[Index(0)]` and `[Name("Order No")]` therefore cannot be used both
          to write files with a header and to read files without one.

          When there is no header, mapped names should be ignored and fields should be read by position. This applies to
          members and to constructor parameters, whether the name comes from an attribute or from a class map. Where a name is
          given without an explicit index, the usual automatic position is used, such as the order of the constructor's
          parameters.

          Reading with a header, and writing, should behave as before.
  - name: Flurl
    url: https://github.com/tmenier/Flurl.git
    commit: 36a3fa2b7e29ba1e44a39edfd0d4ae36284a6c75
    changes:
      - commit: e0f915ac97d6c19241773b2a06ae146b58a3a49b
        title: Apply a globally configured base address to clientless calls
        kind: bug
        verify_seconds: 122
        statement: |
          A base address can be set for all clients by using `FlurlHttp.Clients.WithDefaults` with `ConfigureHttpClient` to
          assign `HttpClient.BaseAddress`. Clientless calls ignore it, though: `"orders/7".GetAsync()` fails because the URL
          is not absolute, and calling `GetAsync()` on an empty string throws too.

          Such calls should be resolved against the base URL of the client that sends them. With a base address of
          `https://shop.example`:
          - Both `"orders/7"` and `"/orders/7"` go to `https://shop.example/orders/7`.
          - An empty string goes to the base address itself, `https://shop.example/`, with its trailing slash.
          - An absolute URL is called as it is.
      - commit: 5fffebfb687353b0ff2799cb3e4b5e45a915e52b
        title: Clientless calls ignore the configured serializer for request bodies
        kind: bug
        verify_seconds: 128
        statement: |
          After `FlurlHttp.Clients.UseNewtonsoft(settings)`, a clientless call such as
          `"https://shop.example/orders".PostJsonAsync(order)` reads the response with Newtonsoft, but still writes the
          request body with the default System.Text.Json serializer. Newtonsoft attributes and settings, such as a custom date
          format, have no effect on what is sent.

          A clientless call should serialize its body with the serializer configured for the client that ends up sending it,
          just as a request started from an explicit client does. This applies to `PostJsonAsync`, `PutJsonAsync`,
          `PatchJsonAsync` and `SendJsonAsync`, and equally to a custom serializer for URL-encoded bodies. A serializer set on
          the request itself still takes priority.
      - commit: d0a43cf042ab4044148db6fc5cd154a9b378dad3
        title: Read a JSON error body as a dynamic object with Newtonsoft
        kind: bug
        verify_seconds: 78
        statement: |
          The `Flurl.Http.Newtonsoft` package can read a response body as `dynamic`, but a caught `FlurlHttpException` only
          offers the typed `GetResponseJsonAsync<T>()`.

          Add a non-generic extension method on `FlurlHttpException` in the `Flurl.Http.Newtonsoft` namespace:
          `Task<dynamic> GetResponseJsonAsync()`. It should give the same result as calling the package's dynamic
          `GetJsonAsync()` on the failed call's response, so for an error body of `{"reason":"busy"}` the result's `reason`
          member is `"busy"`. If the call has no response, the result is null.
      - commit: 439afe952275d4d13ecf1483d415d83c19477937
        title: Multi-part default headers are truncated when wrapping an HttpClient
        kind: bug
        verify_seconds: 92
        statement: |
          `new FlurlClient(httpClient)` copies the `HttpClient`'s `DefaultRequestHeaders` into the Flurl client's `Headers`,
          but only the first part of each header survives. A `User-Agent` of `ShopApp/2.1 (Linux; arm64) Engine/7` becomes
          just `ShopApp/2.1`, and a custom header with the values `red` and `green` becomes `red`.

          Each default header should become one entry in `Headers`, in the original order, that holds the complete value. A
          `User-Agent` must read exactly as it was given, with spaces between its parts, regardless of the casing used for the
          header name. The values of a custom header are joined by a comma with no space, as in `red,green`.
      - commit: d9924c4012de89e07fa8fb15edebf591acb1ca44
        title: Make AllowHttpStatus take integer status codes
        kind: new-api
        verify_seconds: 111
        statement: |
          Flurl exposes response status codes as integers, yet allowing specific codes requires `HttpStatusCode` values.
          Change that form of `AllowHttpStatus` to take `params int[] statusCodes` instead, so that one can write
          `AllowHttpStatus(401, 429)`.

          This applies everywhere the method is offered: on any settings container (requests, clients, client builders and
          `HttpTest`), where it returns the same object with its own type, and on `string`, `Url` and `Uri`. The listed codes
          no longer cause a `FlurlHttpException`, and 2xx responses remain allowed. The form that takes a string pattern is
          unchanged.
      - commit: cef9dfefd69487867f00a1cac174c924366f4788
        title: Add UseNewtonsoft shortcuts for client builders and caches
        kind: new-api
        verify_seconds: 101
        statement: |
          Switching to Newtonsoft currently means assigning the serializer by hand in the settings. Add two extension methods
          in the `Flurl.Http.Newtonsoft` namespace, both named `UseNewtonsoft` and both taking an optional
          `JsonSerializerSettings settings = null`:
          - On `IFlurlClientBuilder`, it returns the builder and applies to the client being built.
          - On `IFlurlClientCache`, it returns the cache and applies by default to every client the cache creates afterwards.

          In each case the client's `Settings.JsonSerializer` should be a `NewtonsoftJsonSerializer` that honours the given
          settings, such as a custom date format.
      - commit: a3c9d9086e65c771699fa93d089f8adc2eb8413f
        title: Stop the client cache's Get from creating clients
        kind: bug
        verify_seconds: 144
        statement: |
          `IFlurlClientCache.Get(name)` silently creates an unconfigured client when the name is unknown, so a typo such as
          `cache.Get("biling")` goes unnoticed.

          `Get` should only return clients that are already in the cache. For a name that was never added, or that has since
          been removed, it should throw `ArgumentException`. It should also throw, rather than create a replacement, when the
          cached client has been disposed. `GetOrAdd` remains the way to create a client on demand, and clientless calls such
          as `url.GetAsync()` must go on working without any client being registered first.
      - commit: 99cada72b36f585e01832afaa830991eeb84005d
        title: Add GetOrAdd to the client cache
        kind: new-api
        verify_seconds: 105
        statement: |
          There is no way to fetch a named client and configure it only if it has to be created. Add this method to
          `IFlurlClientCache` and `FlurlClientCache`:
          `IFlurlClient GetOrAdd(string name, string baseUrl = null, Action<IFlurlClientBuilder> configure = null)`.

          If the cache has no client of that name, or only a disposed one, it creates and caches a client with the given base
          URL, applying the cache-wide configuration first and then `configure`. Otherwise it returns the same cached instance
          and does not invoke `configure`, so repeated calls run the callback only once. `Get` and `Add` keep their current
          behaviour.
      - commit: 32df3c3d26b0b361c7cb9ffbd6063d639b4d42fe
        title: Default to HttpClientHandler and make SocketsHttpHandler opt-in
        kind: new-api
        verify_seconds: 89
        statement: |
          On modern .NET, Flurl always uses `SocketsHttpHandler` as the innermost handler, which is unavailable on platforms
          such as the browser. The default should be `HttpClientHandler` everywhere, and
          `IFlurlClientBuilder.ConfigureInnerHandler` should take an `Action<HttpClientHandler>` on every target.

          For .NET 5 and later, add `IFlurlClientBuilder UseSocketsHttpHandler(Action<SocketsHttpHandler> configure)` to the
          builder and its interface. The built client then uses a `SocketsHttpHandler`, which is passed to `configure`. With
          either handler, Flurl keeps managing cookies and redirects itself and responses are still decompressed.

          The two methods cannot be combined on one builder. In either order, the second call must immediately throw
          `FlurlConfigurationException`, a new public exception in the `Flurl.Http` namespace, without waiting for `Build()`.
      - commit: d5ff66e42dd5f0d55cc23c22bf4bdc00e1484295
        title: Use SocketsHttpHandler as the inner handler where it is available
        kind: bug
        verify_seconds: 102
        statement: |
          Flurl always builds its clients on `HttpClientHandler`, so options such as the pooled connection lifetime are out of
          reach. On targets that have `SocketsHttpHandler` (.NET Core 2.1 and later), that should be the default innermost
          handler, and `IFlurlClientBuilder.ConfigureInnerHandler` should take an `Action<SocketsHttpHandler>` that receives
          it when the client is built.

          On other targets, the handler and the callback's parameter remain `HttpClientHandler`. Each target has just one form
          of the method, so an untyped lambda is never ambiguous. As today, the handler must leave cookies and redirects to
          Flurl and decompress gzip and deflate responses.
      - commit: 98aeae32080b55f96ef0862ca8d8c7a326307455
        title: Sending a request rewrites its Content-Type header with an extra space
        kind: bug
        verify_seconds: 134
        statement: |
          If a request is given `WithHeader("Content-Type", "text/csv;header=present")` and is then sent with a body, for
          example by `PostStringAsync`, its `Headers` collection afterwards reports `text/csv; header=present`. A space has
          been inserted, which breaks code that relies on the exact value, such as request signing.

          A header value that was set explicitly on the request should stay in `Headers` exactly as written, both during and
          after the call. Content headers that the caller did not set should still show up in the request's `Headers`.
      - commit: 5a9f2d6e5fa2d68049761a9759681fd9897b7885
        title: Allow a CookieJar to be saved and restored
        kind: new-api
        verify_seconds: 82
        statement: |
          Cookies cannot currently be kept between runs. Make `CookieJar.ToString()` return a text form of the jar, and add
          `static CookieJar LoadFromString(string s)` to restore it. The format is free, but each cookie's name, value,
          attributes, origin URL and time received must survive. The restored jar enumerates in the same order and produces an
          identical string.

          Two `CookieCutter` changes go with this:
          - `ParseResponseHeader` now takes the header first:
            `(string headerValue, string url, DateTimeOffset? dateReceived = null)`. The date defaults to now.
          - A new `static string BuildResponseHeader(FlurlCookie cookie)` returns a `Set-Cookie` value. It starts with
            `name=value`, followed only by the attributes that are set, separated by `; `, in the order and format shown here,
            with the date in RFC 1123 form:

          `id=7; Domain=shop.example; Expires=Tue, 01 Jan 2030 08:00:00 GMT; HttpOnly; Max-Age=60; Path=/cart; Secure;
          SameSite=Strict`
      - commit: 69b3b1c4a140565fb6c6159cb69b840f20621a6d
        title: SetQueryParams drops values when a key is repeated
        kind: bug
        verify_seconds: 120
        statement: |
          When the collection of key/value pairs passed to `SetQueryParams` contains the same key more than once, only the
          last value is kept. The pairs `tag=red`, `page=4`, `tag=blue` currently produce `?tag=blue&page=4`.

          All of the pairs should be kept, in the order given, producing `?tag=red&page=4&tag=blue`. Parameters of the same
          name that were already in the URL before the call should still be overwritten, as they are now.
      - commit: dd4995f7047853ec01eb30205af60c6de1d2f80c
        title: Url.IsValid accepts strings that start with a slash
        kind: bug
        verify_seconds: 118
        statement: |
          `Url.IsValid` is meant to recognise absolute URLs, but it can return true for relative references: `"/orders/7"` is
          accepted on Linux and macOS, and so is `"//orders"`. Any string that starts with a slash should be reported as
          invalid on every platform.

          Absolute URLs that are accepted today must remain valid. That includes those whose path or query mixes
          percent-encoded reserved and non-ASCII characters, and those whose query contains raw non-ASCII characters or
          spaces. Strings that are rejected today, such as a bare host name, must remain invalid.
      - commit: d562a5e0b61f9bac9e9c052441c17de8ad07a27a
        title: Stop treating a repeated redirect URL as an error
        kind: bug
        verify_seconds: 173
        statement: |
          When a redirect chain comes back to a URL it has already visited, Flurl throws a `FlurlHttpException` about circular
          redirects. Such chains can be legitimate: `/account` may redirect to `/login`, which sets a cookie and redirects
          back to `/account`.

          Redirects to an already visited URL should be followed like any other. An endless loop is then bounded only by
          `MaxAutoRedirects`: with the default of 10, Flurl makes the original call plus ten more, and returns the last
          redirect response without throwing.
      - commit: 94f0c3d2d3462cb4b254cc2d8215e4d7e32eb3b5
        title: Rename the client cache's ConfigureAll to WithDefaults
        kind: new-api
        verify_seconds: 26
        statement: |
          The name `ConfigureAll` suggests that it affects every client in the cache, although it only applies to clients
          added afterwards. On both `IFlurlClientCache` and `FlurlClientCache`, rename it to
          `IFlurlClientCache WithDefaults(Action<IFlurlClientBuilder> configure)`.

          Its behaviour stays the same: clients already in the cache are unaffected, later defaults override earlier ones, and
          a client's own configuration wins over the defaults.
      - commit: 48256ed5337d0735c9013602797fb63c931bfcca
        title: Rename ConfigureRequest to WithSettings
        kind: new-api
        verify_seconds: 47
        statement: |
          Most of Flurl's fluent request methods are named `With...`, and `ConfigureRequest` does not fit in or say what it
          configures. Rename it to `WithSettings` everywhere it is offered, which is on `IFlurlRequest`, `string`, `Url` and
          `Uri`.

          It still takes an `Action<FlurlHttpSettings>`, applies it to the request's settings and returns the `IFlurlRequest`.
          The `Configure` method for clients keeps its name.
  - name: YamlDotNet
    url: https://github.com/aaubry/YamlDotNet.git
    commit: 748334a8fa7c227740018b284b71ad95cc6b7fc7
    changes:
      - commit: abc49b7ca9611f91cfa8b780d157d810a36bd2fa
        title: Serializing a null System.Type property throws
        kind: bug
        verify_seconds: 281
        statement: |
          Serializing an object with a property of type `System.Type` throws a `NullReferenceException` when that property is
          null.

          The key should be written with an empty value, as in `Handler:`, and deserializing that YAML should set the property
          to null again. This should also hold for a serializer built with `EnsureRoundtrip()`. A type that is not null is
          still written as its assembly-qualified name and read back as the same type.
      - commit: 95e6f0863cf2a0805237ae07d18633170ef744cb
        title: Let the deserializer limit nesting depth
        kind: new-api
        verify_seconds: 203
        statement: |
          The serializer can limit recursion, but the deserializer cannot, so deeply nested input can overflow the stack.

          Add `WithMaximumRecursion(int maximumRecursion)` to `DeserializerBuilder` and `StaticDeserializerBuilder`, returning
          the builder. When the input is nested deeper than the limit, deserializing throws
          `MaximumRecursionLevelReachedException` itself, not wrapped in another exception.

          Every node on the path from the root counts as one level: sequences, mappings and also scalars, starting with the
          root as level 1. So `{ x: [ 9 ] }` has three levels; it is accepted with a limit of 3 and rejected with a limit of
          2. Siblings do not add to the depth.

          A limit that is not positive causes an `ArgumentOutOfRangeException`. If the method is not called, there is no
          limit.
      - commit: 7de88b2964eb4d82052cfffd3f59f60b746995c0
        title: Limit nesting depth by default when deserializing
        kind: bug
        verify_seconds: 64
        statement: |
          Unless `WithMaximumRecursion` is called, the deserializer follows nesting to any depth. A document made of many
          thousands of nested sequences or mappings overflows the stack and kills the process.

          A deserializer created with `new Deserializer()` or with a default `DeserializerBuilder` should have a maximum
          recursion of 130, and throw `MaximumRecursionLevelReachedException` for input that goes deeper. This includes input
          whose brackets are never closed. `WithMaximumRecursion` can still raise or lower the limit.
      - commit: ba6dd7d1ff135ef4fc1db1ba1053564b33d0b100
        title: Bound the memory that untrusted YAML can claim
        kind: new-api
        verify_seconds: 199
        statement: |
          Untrusted input can exhaust memory in two ways.

          First, `MergingParser` expands merge keys without limit, so a small document in which each mapping merges the
          previous one several times grows exponentially. Add a constructor
          `MergingParser(IParser innerParser, int maxParsingEvents)`; the existing constructor uses a limit of 100,000. The
          limit applies to the total of the events read from the input and the events added by all merges, each counted once.
          As soon as it is exceeded, without finishing the expansion, `MoveNext` throws a `YamlException` whose message
          contains `Too many parsing events`. Documents within the limit parse as before, however long their chain of merges.
          A limit that is not positive causes an `ArgumentOutOfRangeException`.

          Second, anchor names, tag names and mapping keys stay in the runtime's string intern pool for the life of the
          process. Creating an `AnchorName`, a `TagName` or a key `Scalar` event should no longer add its value to that pool.
      - commit: a868b9558dea7e36fd3faa4a7fef0ab3fe903ee7
        title: Include the stack trace and inner exception in YamlException.ToString()
        kind: new-api
        verify_seconds: 51
        statement: |
          `YamlException.ToString()` returns only the position and the message, so logs lose the exception type, the inner
          exception and the stack trace.

          It should return the position prefix, `(start) - (end): `, followed by the standard .NET text for an exception, with
          all of those details. For example, it might begin with
          `(Line: 2, Col: 3, Idx: 8) - (Line: 2, Col: 6, Idx: 11): YamlDotNet.Core.YamlException: Bad value`.

          The short form that `ToString()` returns today should remain available, unchanged, from a new public method
          `string ToMessage()`. The `Message` property stays as it is.
      - commit: d6a3c1f462e54bb434aeff3b6cb61bf0a8cf5d40
        title: Output to an IndentedTextWriter loses its indentation
        kind: bug
        verify_seconds: 65
        statement: |
          When YAML is serialized to a `System.CodeDom.Compiler.IndentedTextWriter`, the writer's indentation is missing from
          the lines after the first. With an `Indent` of 3, for example, the entries of a list still start in the first
          column, so the YAML cannot be embedded in indented text.

          Every line after the first should start with the writer's indentation, followed by the usual YAML. The output for
          other writers should not change, and a line ending configured with `WithNewLine` or in `EmitterSettings` must still
          be used.
      - commit: d2128b2862f0aca24401bcc4fc9885ce2ea634bf
        title: JSON-compatible output uses an escape that JSON does not have
        kind: bug
        verify_seconds: 88
        statement: |
          A serializer built with `JsonCompatible()` writes characters outside the Basic Multilingual Plane with YAML's
          eight-digit escape. The rocket emoji, U+1F680, comes out as `\U0001F680`, which JSON parsers reject.

          In JSON-compatible output, such a character should be written as its UTF-16 surrogate pair: two `\u` escapes with
          four upper-case hexadecimal digits each, here `\uD83D\uDE80`. This applies to both `SerializerBuilder` and
          `StaticSerializerBuilder`. Ordinary YAML output keeps the eight-digit escape.
      - commit: 1055eb783640cba397b045bfef895daefeb1e855
        title: Honour YamlConverterAttribute when it is given as an attribute override
        kind: bug
        verify_seconds: 104
        statement: |
          Putting `[YamlConverter(typeof(MoneyConverter))]` on a property makes that registered converter handle the property.
          For a class that cannot be edited, the same should be possible with
          `WithAttributeOverride<Invoice>(i => i.Total, new YamlConverterAttribute(typeof(MoneyConverter)))`, but today this
          override is ignored.

          An overriding `YamlConverterAttribute` should have the same effect as one written on the property, for both
          serializing and deserializing, regardless of what the converter's `Accepts` returns. It takes priority over an
          attribute on the property itself. Properties without such an override behave as before.
      - commit: 1127009c5d3757a8d7a5994e410452b8d0b69efb
        title: Do not quote a string just because it starts with a backslash
        kind: bug
        verify_seconds: 64
        statement: |
          The emitter quotes any scalar that begins with a backslash, so `\temp\logs` is written as `'\temp\logs'`. A
          backslash has no special meaning at the start of a plain YAML scalar.

          Such a value should be written plain, without single or double quotes, unless something else about it requires
          quoting or a quoted style was requested. Values that begin with a real YAML indicator, including a quotation mark,
          are still quoted.
      - commit: 440d607625febc63f8fddd377d9fc37bbfd312fb
        title: Use the enum member name when EnumMember gives no value
        kind: bug
        verify_seconds: 52
        statement: |
          An enum member marked `[EnumMember]` without a `Value`, or with `Value = ""`, is not serialized under its name. For
          example, `[EnumMember] Pending` should be written as `Pending`, but the missing value is used instead.

          When the attribute's `Value` is null, empty or only white space, the member should be treated as if it had no such
          attribute: it is serialized as its own name, and that name deserializes to it. This applies both to the
          reflection-based serializer and deserializer and to the static ones that use a source-generated context. Members
          that do have a `Value` keep using it.
      - commit: 03f0e59ed71d2c1daec0e9bb615a4bc01f432f91
        title: Allow mapping keys longer than 1024 characters
        kind: new-api
        verify_seconds: 73
        statement: |
          The scanner does not recognize an implicit mapping key (`key: value`) that is longer than 1024 characters, and there
          is no way to read documents that have such keys.

          Add a constructor `Scanner(TextReader input, bool skipComments, int maxKeySize)` that sets this limit. A key of up
          to and including `maxKeySize` characters should give the same tokens as a short key does. With a limit of 4000, for
          example, a key of exactly 4000 characters is accepted. The existing constructor keeps the limit of 1024.
      - commit: 62b7f59ce99035cfc69eb5d49f8b3a7f46f9601c
        title: A flow mapping fails to parse when its last value has an anchor
        kind: bug
        verify_seconds: 83
        statement: |
          Parsing `{ port: &p 8080 }` throws a `SemanticErrorException` saying that an expected `,` or `}` was not found,
          although the YAML is valid. It happens when the scalar value just before the closing brace has an anchor.

          Such a mapping should parse normally: the mapping start, the key, the scalar value carrying its anchor, and the
          mapping end, followed by the rest of the document. A flow mapping that really lacks a comma between its entries must
          still be rejected.
      - commit: 2e317a52ef004ded7f6469609fd8e187d70bf773
        title: Handle properties that hide a base class property
        kind: bug
        verify_seconds: 87
        statement: |
          Deserializing fails for a class that hides an inherited property using `new` and a different type, even when the
          base property is marked `[YamlIgnore]`. An example is a base class with
          `[YamlIgnore] public object Payload { get; set; }` and a derived `Message<T>` with
          `public new T Payload { get; set; }`.

          A hiding property should be treated as a property of its own, and should not take on the attributes of the one it
          hides. In the example, the base property is ignored and the key `Payload` sets the derived one. This should work for
          set-only properties too, and the presence of a hidden get-only property must not get in the way.

          If the hidden base property is not ignored, so that two properties match the same key, deserializing that key should
          fail with a `YamlException`. A property declared with `override` still inherits the attributes of its base.
  - name: CommandLineParser
    url: https://github.com/commandlineparser/commandline.git
    commit: 1e3607b97af6141743edb3c434c06d5b492f6fb3
    changes:
      - commit: 18306085159a6385cc3de74ef65d63c194ffa6d2
        title: Accept resource properties that can be cast to string
        kind: bug
        verify_seconds: 214
        statement: |
          Localized texts such as `HelpText` are looked up as public static properties of the attribute's `ResourceType`, and
          today those properties must be of type `string`. Some localization libraries expose their own wrapper types instead.

          A resource property should also be accepted when its type defines an implicit or explicit conversion operator to
          `string`, possibly among conversions to other types. The converted value is then used as the text. Reading the text
          should still throw `ArgumentException` when the property's type has no conversion to `string`, as well as in the
          other cases that are invalid today.
      - commit: 00ae0f2254197746bf5efcfaf0502bc827aefa1c
        title: Parse into options classes with no public constructor or only explicit interface properties
        kind: bug
        verify_seconds: 93
        statement: |
          Two kinds of options classes cannot be parsed at present:
          - `Parser.ParseArguments<T>(Func<T> factory, IEnumerable<string> args)` demands a public parameterless constructor
            although the factory supplies the instance. It should compile and work for a class with settable options and, say,
            only a private constructor, using nothing but the factory to create it.
          - A class whose options are declared on an interface, and which implements all of those read/write properties
            explicitly, is mistaken for an immutable type and parsing fails. `ParseArguments<T>(args)` should create it
            normally and set the values, so that they can be read through the interface.

          Truly immutable options classes should work as before.
      - commit: 3c4e726c5c7289c46b1199106c409e75bd64645c
        title: Support options of a custom struct type with a string constructor
        kind: bug
        verify_seconds: 88
        statement: |
          An option can be of a custom class that has a public constructor taking one `string`, but the same does not work for
          a struct: given `struct Size { public Size(string text) { ... } }`, parsing `--size 640x480` yields a conversion
          error.

          Such structs should be created by passing the argument text to that constructor, just as classes are. Conversion of
          primitives, enums, `Guid` and the other value types supported today should not change.
      - commit: f1f4649855670e62450585e3855e4ed268907db2
        title: Mark the default verb in the help screen
        kind: bug
        verify_seconds: 130
        statement: |
          The list of verbs printed for `--help` does not reveal which verb is the default. The description of a verb declared
          with `isDefault: true` should be prefixed with `(Default Verb)` and one space, so that the help text
          `Start the server.` appears as `(Default Verb) Start the server.` in the description column. The other verbs, their
          order and the layout should stay as they are.
      - commit: e826508c52814f6f65e0453d75ca4b4072f76b84
        title: Add support for a default verb
        kind: new-api
        verify_seconds: 97
        statement: |
          It should be possible to run an application with verbs without naming one. Give `VerbAttribute` an optional second
          constructor parameter, `bool isDefault = false`, exposed as `IsDefault`, as in `[Verb("serve", true)]`.

          When parsing with several verb types, if there are no arguments or the first is not a known verb, all arguments are
          parsed as the default verb's. Naming a verb explicitly, `help` and `version` work as before, as does everything when
          there is no default verb.

          If more than one verb is the default, parsing fails, even for empty arguments, with a new
          `CommandLine.MultipleDefaultVerbsError` as its error. It needs its own `ErrorType` value and must be printable in
          the automatic help output.

          The single-type `ParseArguments<T>(args)` should stay as it is and go on disregarding any `Verb` attribute on `T`,
          even one with a null name.
      - commit: 81dc3f28b94c22a107c98f6a33c876716f8214c2
        title: Fix option group validation for defaults, several groups and exclusive sets
        kind: new-api
        verify_seconds: 125
        statement: |
          Option groups (`Group` on `[Option]`) need three corrections:
          - A group in which some option has a `Default` value should count as satisfied. Today it gives a
            `MissingGroupOptionError` if none of its options is on the command line.
          - When several groups have no value, only one error is reported. There should be one `MissingGroupOptionError` per
            group, each with its group's name and option names.
          - An option must not have both `Group` and `SetName`. Parsing should fail with one error for each such option,
            whether or not it was supplied. The error is a new `CommandLine.GroupOptionAmbiguityError`, a `NamedError` with
            its own `ErrorType` value. Like `MissingRequiredOptionError`, it is constructed from just the `NameInfo` holding
            the option's short and long names.
  - name: FluentValidation
    url: https://github.com/FluentValidation/FluentValidation.git
    commit: bae8916523805170e5dee6ee3e23c2937d2e2ec3
    changes:
      - commit: e2e2ba4e2a9aada49b26a766b63e560ee880f14e
        title: Add PrecisionScale as the successor of ScalePrecision
        kind: new-api
        verify_seconds: 205
        statement: |
          `ScalePrecision` takes the scale before the precision, the reverse of the familiar SQL `decimal(precision, scale)`
          order, so the two are easily swapped.

          Add a rule builder extension `PrecisionScale(int precision, int scale, bool ignoreTrailingZeros)` for both `decimal`
          and `decimal?` properties, returning the usual `IRuleBuilderOptions`. `PrecisionScale(9, 3, true)` should be
          equivalent to today's `ScalePrecision(3, 9, true)`: the rule's validator is still a `ScalePrecisionValidator<T>`,
          with the same results and error messages. The `ScalePrecision` methods should keep working but be marked obsolete.
      - commit: 29b99ec5bcc0576fbaae4701d551b048af9577a7
        title: IncludeProperties with expressions ignores a custom PropertyNameResolver
        kind: bug
        verify_seconds: 197
        statement: |
          When `ValidatorOptions.Global.PropertyNameResolver` is customised, for example to produce snake_case names,
          selecting properties by expression stops working. Validating with `IncludeProperties(x => x.FirstName)` skips the
          rule for `FirstName`, and an invalid object is reported as valid.

          An expression passed to `IncludeProperties` should select the rules declared for that same expression, whatever name
          the resolver gives it. This includes nested expressions such as `x => x.Contact.Email`, even when the resolver
          returns a single name for the whole path. Behaviour with the default resolver should not change.
      - commit: a6199dc9833ff7e2beeef84299257e69e8c930a6
        title: Allow DependentRules after Custom and CustomAsync
        kind: new-api
        verify_seconds: 48
        statement: |
          `DependentRules` can follow the built-in validators, but it does not compile after `Custom(...)` or
          `CustomAsync(...)`. Make `DependentRules(Action action)` available on the
          `IRuleBuilderOptionsConditions<T, TProperty>` that these methods return, returning that same builder type for
          further chaining.

          It should work as it does for other rules. The rules declared inside the action run only when the custom rule adds
          no failure; if the custom rule does add one, it is reported and the dependent rules are skipped.
      - commit: 2fed49066a73c2265692ee5598bcd433e42a6010
        title: Support collection indexes and wildcards in IncludeProperties
        kind: bug
        verify_seconds: 76
        statement: |
          `IncludeProperties` cannot select a property of a collection's elements. Given `RuleForEach(x => x.Lines)` with
          child rules, validating with `IncludeProperties("Lines[2].Price")` runs nothing at all.

          Such paths should be supported:
          - `Lines[2].Price` runs only the `Price` rules, and only for the element at index 2.
          - `Lines[].Price`, with empty brackets, runs the `Price` rules for every element.
          - Empty brackets work at several levels, as in `Lines[].Taxes[].Rate`.

          Rules for the elements' other properties and for unrelated properties must not run. Failures keep their real indexes
          in `PropertyName`, such as `Lines[4].Taxes[0].Rate`, and their usual messages. Selecting a plain nested path such as
          `Customer.Contact.Email` must still run only that property's rules.
      - commit: 41ca85666caf5e1694f0c3ecf4bc3edb6e1e44c5
        title: IncludeProperties runs unselected rules when Include calls are nested
        kind: bug
        verify_seconds: 97
        statement: |
          Suppose validator A includes validator B, and B first includes validator C and then declares its own rule for
          `Email`. C has a rule for `Phone`. Validating with A and `IncludeProperties("Phone")` reports failures for `Email`
          as well, although that property was not selected.

          Only the rules for the selected properties should run, however deeply `Include` calls are nested and wherever they
          appear among a validator's other rules. In this example, the `Phone` rule should be the only one to run.
      - commit: d37d15f5599fba2f35da60cf7f6756abcb364ac8
        title: ChildRules makes a nested validator run rule sets that were not requested
        kind: bug
        verify_seconds: 56
        statement: |
          When a rule inside `ChildRules` attaches another validator with `SetValidator`, that validator runs all of its rule
          sets, regardless of which were requested. For example, take a `ChildRules` block declared in
          `RuleSet("create, update", ...)` that sets a validator whose rules are in the `update` rule set. Validating with
          `IncludeRuleSets("create")` reports failures from those `update` rules.

          The nested validator should run only the rule sets that the caller asked for, also when it is attached to collection
          elements with `RuleForEach`. Rules written directly in a `ChildRules` block must still run whenever the rule that
          contains the block is selected.
      - commit: f4a7a16386e3d5fd9caee8b36dc54939d8323c9f
        title: ValidationResult does not round-trip through System.Text.Json
        kind: bug
        verify_seconds: 68
        statement: |
          Serializing a failed `ValidationResult` with `System.Text.Json` and deserializing it again gives a result with no
          errors, which claims to be valid.

          With default serializer options, the round trip should preserve `Errors` in order, including each failure's
          `PropertyName` and `ErrorMessage`, as well as `RuleSetsExecuted`, and `IsValid` should be false accordingly. A round
          trip through Newtonsoft.Json should preserve the same data. `RuleSetsExecuted` should also become publicly settable,
          so that callers can assign it in an object initializer.
  - name: MediatR
    url: https://github.com/jbogard/MediatR.git
    commit: 916ef1b3d68ccdc96db8f914eaf1b32fc7db52c5
    changes:
      - commit: bc00beadd23fe59078e03b21424bc548dc91bcfc
        title: Exception handlers and actions can run more than once for one exception
        kind: bug
        verify_seconds: 150
        statement: |
          With a container that resolves generic variance, such as StructureMap, a general `IRequestExceptionAction<TRequest>`
          or `IRequestExceptionHandler<TRequest, TResponse>` runs several times when the request fails with a derived
          exception. For example, a `FileNotFoundException` triggers it once for each level of that exception's class
          hierarchy.

          Each matching action, and each matching handler that leaves the exception unhandled, should run only once per
          failure. Everything else stays the same: those for more specific exception types come first, handlers stop once one
          marks the exception as handled, and an unhandled exception reaches the caller.
      - commit: fdbb95aa2e1fc8c82141b42b111fead4456eabc6
        title: Run exception actions registered for base exception types
        kind: bug
        verify_seconds: 102
        statement: |
          `RequestExceptionActionProcessorBehavior` ignores actions registered for a base class of the thrown exception. If a
          handler throws `FileNotFoundException`, an `IRequestExceptionAction<TRequest, IOException>` is not executed.

          Actions registered for the exception's own type and for each of its base types, up to `Exception`, should all be
          executed, the most specific first. Actions for unrelated or sibling exception types must not run, and the original
          exception should still reach the caller afterwards.
      - commit: 9977853fee011c92daa2328ae249ad420557edb2
        title: The non-generic Send wraps handler exceptions in AggregateException
        kind: bug
        verify_seconds: 110
        statement: |
          When an asynchronous request handler fails, say with a `TimeoutException`, awaiting `mediator.Send(request)` throws
          that exception if the request is strongly typed. If the same request is passed as `object`, an `AggregateException`
          is thrown instead. Both overloads should surface the handler's original exception, with its stack trace preserved.
  - name: serilog
    url: https://github.com/serilog/serilog.git
    commit: 6d9fc0b84e004418f2677b5961b9c8970349d0be
    changes:
      - commit: a7eb5a75640319a0791d2e3afc3497fbe7edcf7a
        title: Add a UtcTimestamp token to output templates
        kind: bug
        verify_seconds: 335
        statement: |
          In an output template, `{Timestamp}` shows an event's time with its original offset, and there is no way to print it
          in UTC.

          `MessageTemplateTextFormatter` should support a built-in `{UtcTimestamp}` token, which renders the event's timestamp
          as a UTC `DateTime` and honours the format string and format provider just as `{Timestamp}` does. For an event at
          09:30 with an offset of +02:00, `{UtcTimestamp:HH:mm}` gives `07:30`.

          Add the matching constant to `Serilog.Formatting.Display.OutputProperties`: a public `const string` named
          `UtcTimestampPropertyName` with the value `UtcTimestamp`. Nothing else in the public API should change.
      - commit: 56a26bd61cae72a8f919c6d55e61fcbb703a11c7
        title: Match minimum level overrides regardless of case
        kind: bug
        verify_seconds: 177
        statement: |
          Minimum level overrides are matched to the source context case-sensitively, so an override for `Shop.Billing` does
          not apply to a logger whose context is `shop.billing`.

          The match should ignore case, independently of the current culture. It should still cover only the whole context or
          a prefix that ends at a dot: that override applies to `shop.billing` and `SHOP.Billing.Invoices`, but not to
          `shop.billingtools`. The most specific override still wins.
      - commit: 920b8c87eff7ae6ae19ea48b6cc2168da0976017
        title: Allow symbols in the format of a template property
        kind: bug
        verify_seconds: 109
        statement: |
          A property tag whose format contains a symbol such as `$`, `<` or `=` is parsed as plain text. For example,
          `{Price:$0.00}` is printed literally instead of formatting the value.

          A format should be able to contain any printable ASCII character other than `}`, including the space, the backtick
          and all other symbols. The example should give a property token named `Price` with the format `$0.00`. The rules for
          property names and alignment do not change.
      - commit: 3a2363671d777413b1798bfbba9321fdf4f5dcc3
        title: Treat an alignment with a plus sign as text
        kind: bug
        verify_seconds: 92
        statement: |
          In a message template, an alignment consists of digits with an optional leading minus sign. The parser also accepts
          a leading plus sign, so `{Name,+8}` becomes a property with a width of 8.

          A tag whose alignment starts with `+` should be treated as malformed, and be parsed as a single text token that
          holds the whole tag, braces included. Alignments such as `{Name,8}` and `{Name,-8}`, and a width of zero, should
          work as they do today.
