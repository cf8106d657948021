# Changes of candidates.yaml that were found valid, as docs/corpus.md describes. A run verifies them again.
# A model wrote the titles and statements, from each change and its tests.
statement_by: model
repos:
  - name: Scrutor
    url: https://github.com/khellang/Scrutor.git
    commit: 7f315dab5b0f7134a6be58941db1da8c904507e2
    changes:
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
  - name: NSubstitute
    url: https://github.com/nsubstitute/NSubstitute.git
    commit: 00871cc12ccb90db25d8a7fdcefed0971d87ada1
    changes:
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
  - name: Flurl
    url: https://github.com/tmenier/Flurl.git
    commit: 36a3fa2b7e29ba1e44a39edfd0d4ae36284a6c75
    changes:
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
