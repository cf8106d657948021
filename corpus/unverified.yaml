# Candidates that have a statement, and that are not verified yet. docs/corpus.md says how to verify them.
# A model wrote the titles and statements, from each change and its tests.
statement_by: model
repos:
  - name: Ardalis.GuardClauses
    url: https://github.com/ardalis/GuardClauses.git
    commit: 41162c46946214600a1f5a55b0abc94b0744691a
    changes:
      - commit: d54c66ae6b8fd4f81716db3a74069b53e078409a
        title: Let the predicate guards take asynchronous predicates
        statement: |
          Guards that take a predicate cannot be used when the check itself has to be awaited, such as a database lookup. Add
          these `IGuardClause` extensions:
          - `Task<T> InvalidInputAsync<T>(T input, string parameterName, Func<T, Task<bool>> predicate, string? message =
            null)` works for any `T`. It yields `input` when the predicate yields true. Otherwise it throws
            `ArgumentException` whose `ParamName` is `parameterName` (even when that is null) and whose message is `message`
            or, when there is none, `Input {parameterName} did not satisfy the options`, just as `InvalidInput` does.
          - `Task<T> AgainstExpressionAsync<T>(Func<T, Task<bool>> func, T input, string message)` is the awaitable
            counterpart of `AgainstExpression` for value types.
      - commit: 54b8c2e37e99efaaead0304477fe3484537d5f2d
        title: Custom messages are lost when NullOrEmpty or NullOrWhiteSpace gets null
        statement: |
          With a null `city`, `Guard.Against.NullOrEmpty(city, "city", "City is required")` throws an `ArgumentNullException`
          that says `Value cannot be null. (Parameter 'city')`, so the custom message is lost. It should say
          `City is required (Parameter 'city')`.

          The custom message should be honoured for null input by `NullOrEmpty` for strings, GUIDs and sequences alike, and by
          `NullOrWhiteSpace` for null as well as empty input. Exception types, parameter names and the default messages used
          when no custom one is supplied stay as they are.
      - commit: 435a3e5cf389caabc9d6e798a46b95cc152f0a09
        title: Let OutOfRange work with any comparable type
        statement: |
          `Guard.Against.OutOfRange(input, parameterName, rangeFrom, rangeTo, message)` only supports a fixed list of types.
          It should work for every type that implements `IComparable` and `IComparable<T>`, for instance `uint` or a value
          tuple such as `(int, int)`, using the type's own ordering and returning the input as that same type. The form that
          checks each element of a sequence should accept such types too.

          The rules stay as they are for `int`. Bounds are inclusive, and reversed bounds throw a plain `ArgumentException`. A
          value outside the range throws `ArgumentOutOfRangeException` with the message
          `Input {parameterName} was out of range` plus the usual parameter suffix or, if the optional `message` is given,
          exactly that text with no suffix. Existing calls must keep compiling and behaving the same.
      - commit: 9d82b154b5f187852a86eab14d3f82d32d4614bc
        title: Allow a one-off guard to be written as a predicate
        statement: |
          A check that none of the built-in guards covers currently requires writing a new extension method. Add a general
          `IGuardClause` extension, `T AgainstExpression<T>(Func<T, bool> func, T input, string message)`, usable with any
          value type, including user-defined structs.

          The predicate describes a valid value: if it returns true for `input`, the guard returns `input`; if it returns
          false, the guard throws `ArgumentException` with `message`. For example,
          `Guard.Against.AgainstExpression(n => n % 2 == 0, 7, "Must be even")` throws.
      - commit: e44297dbacb0c617d34c1697d9fd665cc65b4ea4
        title: Add a guard for lookups that found nothing
        statement: |
          When a lookup by key returns null, an `ArgumentNullException` is the wrong signal. Add a public `NotFoundException`
          in the `Ardalis.GuardClauses` namespace, and an `IGuardClause` extension called as
          `Guard.Against.NotFound(key, input, parameterName)`.

          The key can be a string or any value type, such as `int` or `Guid`, and `input` can be of any type; type arguments
          should be inferred. When `input` is null, the guard throws `NotFoundException` with a message that mentions
          `parameterName` and the key. Otherwise it returns `input` with its own type. Only null counts as missing, so empty
          strings and default struct values pass.
      - commit: 799c1a048d1b57a43be7a58f31068b9afcd2d43f
        title: Support TimeSpan in the numeric and range guards
        statement: |
          Durations cannot be checked with the guards that exist for numbers. Make these accept `TimeSpan`, with the same
          parameter order as for numbers, returning the input when it passes:
          - `Zero`, `Negative` and `NegativeOrZero` throw `ArgumentException` for a zero, a negative, and a negative or zero
            duration respectively.
          - `OutOfRange(input, parameterName, rangeFrom, rangeTo)` throws `ArgumentOutOfRangeException` when the duration lies
            outside the inclusive range.
          - The same `OutOfRange` call on an `IEnumerable<TimeSpan>` throws `ArgumentOutOfRangeException` when any element
            lies outside the inclusive range.

          Both range guards throw a plain `ArgumentException` instead when `rangeFrom` is greater than `rangeTo`.
      - commit: 9f0a2501b660a7cb6c271b04e0001895a8590541
        title: Add guards for string formats, predicates and ranges over sequences
        statement: |
          Add three kinds of `IGuardClause` extension. Each returns its input when the check passes.
          - `string InvalidFormat(string input, string parameterName, string regexPattern)` throws `ArgumentException` unless
            the pattern matches the entire input, even if the pattern has no anchors. With `[a-z]+`, `"cat"` passes and
            `"cat9"` fails.
          - `T InvalidInput<T>(T input, string parameterName, Func<T, bool> predicate)` works for any `T` and throws
            `ArgumentException` when the predicate returns false.
          - `OutOfRange(input, parameterName, rangeFrom, rangeTo)` should also accept an `IEnumerable<T>` of `short`, `int`,
            `long`, `float`, `double` or `decimal`, with bounds of the element type. It throws `ArgumentOutOfRangeException`
            if any element is outside the inclusive range. When `rangeFrom` is greater than `rangeTo`, it throws a plain
            `ArgumentException` instead.
      - commit: e4814d75244268f8165816d9704c3c8c057ce47d
        title: Enum range guards leave ParamName unset
        statement: |
          When `Guard.Against.OutOfRange` rejects an undefined enum value, as in
          `Guard.Against.OutOfRange((DayOfWeek)42, "day")`, the `InvalidEnumArgumentException` it throws has a null
          `ParamName`. Handlers therefore cannot tell which argument was wrong.

          The exception should keep its type and have `ParamName` equal to the name the caller supplied, `"day"` here. The
          same goes for the form that takes an integer, such as `Guard.Against.OutOfRange<DayOfWeek>(42, "day")`.
      - commit: 8c3165cf9f43ec12b16f04a41c66cc51c7d8f86f
        title: Throw InvalidEnumArgumentException for undefined enum values
        statement: |
          `Guard.Against.OutOfRange((DayOfWeek)42, "day")` and `Guard.Against.OutOfRange<DayOfWeek>(42, "day")` both throw
          `ArgumentOutOfRangeException` today. .NET has a dedicated exception for a value that an enum does not define, and
          both forms should throw that instead: `System.ComponentModel.InvalidEnumArgumentException`.

          Defined values are still returned, and the range guards for numbers and dates do not change. It is acceptable for
          the package to require .NET Standard 2.0 in place of 1.1 from now on.
      - commit: e6789a4aec18f858762f10157ec7915f4c543435
        title: Let NullOrEmpty check GUIDs
        statement: |
          `Guard.Against.NullOrEmpty` handles strings and sequences, but identifiers are often GUIDs. It should also accept a
          `Guid` or a `Guid?`, followed by the parameter name, as in `Guard.Against.NullOrEmpty(orderId, "orderId")`.

          A null value throws `ArgumentNullException`, `Guid.Empty` throws `ArgumentException`, and any other value is
          returned as a non-nullable `Guid`.
      - commit: 6e4d6da9ac167cdf4285a2715e75923b38d94d8d
        title: Let OutOfRange check double and float values
        statement: |
          `Guard.Against.OutOfRange(input, parameterName, rangeFrom, rangeTo)` is available for `int`, `short`, `decimal` and
          `DateTime`, but a call such as `Guard.Against.OutOfRange(0.75, "ratio", 0.25, 0.5)` does not compile.

          Support `double` and `float` too, with the usual rules. Both bounds are inclusive and may be equal, a value outside
          them throws `ArgumentOutOfRangeException`, and a `rangeFrom` greater than `rangeTo` throws a plain
          `ArgumentException` whatever the value is.
  - name: NSubstitute
    url: https://github.com/nsubstitute/NSubstitute.git
    commit: 00871cc12ccb90db25d8a7fdcefed0971d87ada1
    changes:
      - commit: b119cc33b03b3fa9c5eff761dd0b2a9f96fa9515
        title: Raising an event fails after a null handler was subscribed
        statement: |
          Subscribing null to an ordinary .NET event is harmless. On a substitute, however, `sub.Closed += null` followed by
          `sub.Closed += Raise.Event<Action>()` throws a `NullReferenceException`. Null handlers should be ignored, and every
          other subscribed handler should still be called when the event is raised.
      - commit: e66e8b445010d0853a0f516b5066a8276dfb57c4
        title: Remember values set on properties with non-public accessors
        statement: |
          Substitutes remember a value assigned to a read/write property and return it from the getter, but only if both
          accessors are public. With `public abstract string Name { get; protected set; }` on a substituted class, a value
          assigned by the class's own code is lost, and `Name` keeps returning its automatic value.

          Assigned values should be remembered for every property that the substitute intercepts, whether the setter, the
          getter or the whole property is protected or internal.
  - name: CsvHelper
    url: https://github.com/JoshClose/CsvHelper.git
    commit: 33970e5183383bdac1fbce3b3fbcdf46b318ca52
    changes:
      - commit: b62760c9d133922bd869627952463924d69d95bf
        title: Support DateOnly and TimeOnly on .NET 6
        statement: |
          The library should also target .NET 6 and, on that target, read and write `DateOnly` and `TimeOnly` values without
          any setup. Add the public converters `DateOnlyConverter` and `TimeOnlyConverter` in `CsvHelper.TypeConversion`, each
          with a parameterless constructor, and use them by default for those types.

          They should behave like the `DateTime` converter:
          - `ConvertFromString` honours the member's culture, date-time style and formats. Without formats, it accepts the
            culture's usual form and the round-trip (`o`) form, and tolerates surrounding spaces. Null text causes a
            `TypeConverterException`.
          - `ConvertToString` formats a value in the standard way, even one of another type, and gives an empty string for
            null.

          The existing target frameworks must keep building.
  - name: NodaTime
    url: https://github.com/nodatime/nodatime.git
    commit: d3964660c5770de6d3a98988bc136cbfe7d6881d
    changes:
      - commit: 34fc82c925565b1c98019165d533c3405bb8b81b
        title: Convert Duration64 and Instant64 to and from BCL types
        statement: |
          `Duration64` and `Instant64` in `NodaTime.HighPerformance` lack the BCL conversions that `Duration` and `Instant`
          have. Add these, following the library's conventions for struct methods:
          - Static `Duration64.FromTimeSpan(TimeSpan)`, and `ToTimeSpan()`, which truncates fractions of a tick towards zero.
          - Static `Instant64.FromDateTimeUtc(DateTime)`, which throws `ArgumentException` unless the kind is `Utc`.
          - Static `Instant64.FromDateTimeOffset(DateTimeOffset)`, which takes the offset into account.
          - `Instant64.ToDateTimeUtc()`, returning a `DateTime` of kind `Utc`, and `Instant64.ToDateTimeOffset()`, returning a
            value with a zero offset. Both truncate fractions of a tick towards the start of time, also before 1970.

          The conversions to BCL types succeed for every value, including `MinValue` and `MaxValue`. The conversions from BCL
          types accept every value within the target type's range, and throw `OverflowException` for anything even one tick
          outside it.
      - commit: d32e15b5e523326aa16770ac78ee6dab25f913a8
        title: Add Period.NanosecondsBetween for local times
        statement: |
          `Period.DaysBetween` gives the distance between two dates as a plain number, but there is nothing similar for times
          of day. Add a public static method `long Period.NanosecondsBetween(LocalTime start, LocalTime end)` returning the
          number of nanoseconds from `start` to `end`. The result is negative when `end` is the earlier time; it never wraps
          around midnight.
  - name: FluentValidation
    url: https://github.com/FluentValidation/FluentValidation.git
    commit: bae8916523805170e5dee6ee3e23c2937d2e2ec3
    changes:
      - commit: 943979089b55664ceb8390547ea1eb84ee99252a
        title: Add a way to get the parent of a PropertyChain
        statement: |
          Code that groups validation failures by their owning object needs the path of a property's parent. Add a public
          method `PropertyChain GetParentChain()` to `PropertyChain`.

          It returns a new chain without the final member and leaves the original untouched. Indexers on the remaining members
          are kept, so the parent of `Invoice.Lines[3].Price` is `Invoice.Lines[3]`. For a chain with one member or none, the
          result is an empty chain whose `ToString()` is the empty string.
  - name: RestSharp
    url: https://github.com/restsharp/RestSharp.git
    commit: 6a5082169257438cd085f822f050d93256a8e499
    changes:
      - commit: 8cafdd1dbc83b42c942c6bfb75dd1288f5263599
        title: Expect100Continue should not alter the HttpClient's default headers
        statement: |
          Creating a `RestClient` with `RestClientOptions.Expect100Continue` set changes
          `DefaultRequestHeaders.ExpectContinue` on the underlying `HttpClient`. When that `HttpClient` is shared, the option
          leaks into requests made by unrelated code.

          Whether the option is true or false, RestSharp should leave `DefaultRequestHeaders.ExpectContinue` untouched, so it
          stays null unless the caller set it. This holds both for an `HttpClient` passed in and for one that RestSharp
          creates itself. The option must still take effect on every request the `RestClient` sends, including those that
          follow a redirect.
      - commit: 046795231e33ca08c72cb906e9085b4e94bcbdae
        title: Quote part names in multipart form data by default
        statement: |
          In a multipart request, file parts have quoted names, but other parts are sent as
          `Content-Disposition: form-data; name=title`, which some servers reject. By default they should be sent as
          `Content-Disposition: form-data; name="title"`.

          `RestRequest.MultipartFormQuoteParameters` should therefore default to true. It should also govern named body parts,
          such as a JSON body sent within a multipart form, which are currently left unquoted even when it is on. Names that
          contain spaces must still get exactly one pair of quotes, and setting the property to false restores the previous
          output.
      - commit: acdf9af5027aaa77a88a9233f4768d60907f0a24
        title: Format parameter values with the invariant culture
        statement: |
          Non-string parameter values are formatted with the current culture. On a machine set to Italian,
          `AddQueryParameter("weight", 2.5)` sends `2,5` instead of `2.5`.

          Values should be turned into strings with the invariant culture by default in:
          - The generic value-type forms of `AddParameter`, `AddOrUpdateParameter`, `AddQueryParameter`, `AddUrlSegment`,
            `AddHeader` and `AddOrUpdateHeader`.
          - `Parameter.CreateParameter`, and so the methods that take an `object` value with a parameter type.
          - The properties read by `AddObject`, including dates and array elements, with or without a `RequestProperty`
            format.

          The six generic methods should also gain a final optional parameter, `CultureInfo? culture = null`, for callers who
          want a specific culture. Passing `culture: new CultureInfo("it-IT")` for the value above makes the parameter's
          `Value` the string `2,5`.
      - commit: 2802d8a69d03a9a236a6b5dc2d5e1e673cef72fc
        title: Report the root cause of a failure in ErrorMessage
        statement: |
          When a request fails with a wrapped exception, `RestResponse.ErrorMessage` shows only the outer message. A failed
          TLS handshake or a reset connection, for instance, gives a generic text about sending the request and hides what
          actually went wrong.

          `ErrorMessage` should be exactly the message of the innermost exception in the chain, or the exception's own message
          if it wraps nothing. `ErrorException` must remain the original outer exception with its inner exceptions intact, and
          `ResponseStatus` is unaffected.
      - commit: eb9e3d1fe9b9097e249f83ed0e218f8198309700
        title: ResponseUri should point to the redirect target when redirects are not followed
        statement: |
          With `FollowRedirects = false`, a request to `https://shop.example/old` that is answered by a 302 with
          `Location: /new` yields a `ResponseUri` of `https://shop.example/old`.

          For a 3xx response that has a `Location` header, `ResponseUri` should be the redirect target as an absolute URI,
          here `https://shop.example/new`; a relative location is resolved against the request's URL. The status code remains
          that of the redirect. Other responses are unaffected, and when redirects are followed, `ResponseUri` is still the
          final URL.
      - commit: 991130b00a021da3b54c7617cb87c4b17073aac4
        title: Expose request and default parameters together on the response
        statement: |
          `response.Request.Parameters` lists only what was added to the request, so logging code cannot see the client's
          default headers and parameters that were also applied.

          Add a publicly readable, never null `ParametersCollection MergedParameters` property to responses, both
          `RestResponse` and `RestResponse<T>`. After execution it contains the request's own parameters and the client's
          default parameters as they were at that time, each with its name, value and type.

          Executing a request must not add the defaults to the request itself, so a reused request picks up later changes to
          them. Defaults must still appear in `BuildUriString`, and several defaults with the same name must all still be sent
          when that is allowed.
      - commit: ea557db018015b1b97465cf2f44bbbdada2eafd5
        title: Add a way to build the request URL without re-encoding raw query values
        statement: |
          A query parameter added with encoding turned off, such as `AddQueryParameter("tags", "red|blue", false)`, still
          shows up as `tags=red%7Cblue` in the `AbsoluteUri` of what `BuildUri` returns.

          Add an `IRestClient` extension, `string BuildUriString(RestRequest request)`, that returns the complete absolute URL
          as text. It combines the base URL, resource, URL segments and query parameters as `BuildUri` does, and likewise
          supports an absolute resource on a client without a base URL. Query parameters that are not to be encoded must
          appear exactly as supplied, including `|`, `:` and existing escapes with their letter case, such as `%2f`. No `?` is
          added when there is no query.

          Executing a request should use this URL, so the server sees `tags=red|blue`. `BuildUri` remains available and still
          returns a `Uri`.
  - name: serilog
    url: https://github.com/serilog/serilog.git
    commit: 6d9fc0b84e004418f2677b5961b9c8970349d0be
    changes:
      - commit: 60935b4d7abad71cf6157b45a10f5c3c65ead527
        title: Warn in SelfLog when arguments are passed to a template without properties
        statement: |
          A call such as `log.Information("Cache cleared", 17)` drops its argument silently, because the template has no
          properties. Other mismatches between a template and its arguments are reported through `SelfLog`.

          This case should write one `SelfLog` message: `Parameters provided for message template with no properties: `
          followed by the template text, with nothing after it. The arguments are still not captured. Nothing is written when
          there are no arguments, and the existing messages for other mismatches stay as they are.
      - commit: cd6420aeafcdedd3790da1a03a419e389f0faa64
        title: Push a span or any sequence of enrichers onto LogContext
        statement: |
          `LogContext.Push` accepts one enricher or an array, so other collections have to be copied first. Add two static
          overloads that return `IDisposable` and behave like the array one:
          - `Push(params ReadOnlySpan<ILogEventEnricher> enrichers)`
          - `Push(params IEnumerable<ILogEventEnricher> enrichers)`, which throws `ArgumentNullException` for null

          Both existing overloads stay. To keep calls unambiguous, including those that pass an array or sequence of a
          concrete enricher type, all four should carry `System.Runtime.CompilerServices.OverloadResolutionPriorityAttribute`,
          with these priorities: 3 for the single enricher, 2 for the span, 1 for the enumerable and 0 for the array.

          The overloads should be available on every target framework, and nothing else in the public API should change.
      - commit: e4e0b025db0b55f22b25a773b99fb7021956596d
        title: Let enrichers add a missing property through a property factory
        statement: |
          To add a property only when it is missing, an enricher has to create the property first, which is wasted work if the
          event already has it.

          `LogEvent` should offer this public method:
          `void AddPropertyIfAbsent(ILogEventPropertyFactory factory, string name, object? value,
          bool destructureObjects = false)`.
          If the event has no property with that name, the method creates one with the factory and adds it, so later enrichers
          see it. Otherwise it leaves the event alone. A null `factory` causes an `ArgumentNullException`. Nothing else in the
          public API should change.
      - commit: 0e316b7cb072ee660b97976098b1bbdb20ac6da0
        title: Support dotted property names in message templates by default
        statement: |
          Names such as `{http.request.method}` are only parsed as properties when an experimental `AppContext` switch is on.
          A plain `new MessageTemplateParser()` should always accept them, as one named property whose name includes the dots,
          and the switch should go.

          The rules for names should be tightened at the same time. A name is either:
          - all digits, which makes it positional, or
          - one or more identifiers joined by single dots, where each identifier starts with a letter or an underscore and
            continues with letters, digits or underscores.

          A tag with any other name is kept as a single text token. That covers leading, trailing or consecutive dots, as in
          `{.user}`, `{user.}` and `{user..id}`, and names that start with a digit without being a number, as in `{2nd}`,
          `{3_}` and `{4.id}`.
      - commit: 29137db8fbc93f0ac5185f36b592fb0eb7fb4d71
        title: Capture arrays of any rank as nested sequences
        statement: |
          Arrays with two or three dimensions are captured as nested sequences, but an array with four or more is replaced by
          an error message. Empty and large multidimensional arrays also lose their shape.

          An array of any rank should be captured as nested `SequenceValue`s, with one level per dimension and the first
          dimension outermost.
          - A dimension of length zero gives an empty sequence at that level, so `new int[0, 5]` is `[]` and `new int[2, 0]`
            is `[[], []]`.
          - `Destructure.ToMaximumCollectionCount` limits each dimension separately, as it does for jagged arrays. With a
            maximum of 3, a 5 by 4 array gives the first three elements of each of its first three rows.
      - commit: 6e6507c4f05acb2a1249444cf7bcda7d31524096
        title: Capture two- and three-dimensional arrays
        statement: |
          Logging a multidimensional array, as in `log.Information("{@Grid}", new int[,] { { 1, 2 }, { 3, 4 } })`, records an
          error message in place of the values.

          An array with two or three dimensions should be captured as one flat `SequenceValue` holding all its elements in
          row-major order, so the example gives `[1, 2, 3, 4]`.

          Arrays with more dimensions remain unsupported. The event is still logged, and the property is the scalar string
          `Capturing the property value threw an exception: NotSupportedException`.
      - commit: b5085aae221387bfcea93a82936ada87f421ac24
        title: CloseAndFlushAsync does not dispose a logger that is only IDisposable
        statement: |
          If `Log.Logger` is a custom logger that implements `IDisposable` but not `IAsyncDisposable`,
          `await Log.CloseAndFlushAsync()` resets `Log.Logger` without disposing the old logger, so buffered events can be
          lost.

          Such a logger should have its `Dispose()` method called. A logger that implements `IAsyncDisposable` should still be
          disposed asynchronously only, and `Log.Logger` is still reset to the silent logger in every case.
      - commit: 68881e15fde7f977ff472fff61f042ad47c5b098
        title: Do not capture properties whose getter is not public
        statement: |
          When an object is destructured, a public property with a private getter, such as
          `public string Password { private get; set; }`, is read and included in the event. That exposes a value which the
          class does not let its callers read.

          Only properties with a public getter should be captured. Those whose getter is private, protected or internal should
          be left out of the structure altogether, while the object's other properties are captured as before.
