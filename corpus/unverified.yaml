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
      - commit: 6f75ebc395cbcb58f92c01c9c504ce2c384e46bb
        title: Argument matchers fail for structs with a parameterless constructor
        statement: |
          Take a struct whose explicit parameterless constructor sets a field to a non-default value, such as
          `struct Retry { public int Count; public Retry() { Count = 3; } }`. Calling `sub.Run(Arg.Any<Retry>())` on a
          substitute throws an exception about the argument matchers.

          Matchers should work for these structs as for any other value type. Wherever NSubstitute needs the default value of
          such a struct, it should be the same as `default(Retry)`. The default for nullable value types must remain null.
      - commit: af8df59f2df7435d613e840f600750814370567d
        title: Support ThrowsAsync for members returning a plain ValueTask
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
        statement: |
          When a generic method is configured with `Arg.AnyType`, the callback cannot find out which type was really used,
          unless it can be guessed from an argument. Add a method `Type[] GenericArgs()` to `CallInfo` that returns the
          generic type arguments of the actual call, in declaration order, or an empty array for a non-generic method.

          For example, after `factory.CreateList<Arg.AnyType>().Returns(call => ...)`, a call to `factory.CreateList<Uri>()`
          should let the callback see `typeof(Uri)` in `call.GenericArgs()[0]`, so that it can build and return a suitable
          value.
      - commit: d24adb5bddaad34b802294f4f7be13a61185c5fe
        title: Wait for asynchronous event handlers and When..Do callbacks
        statement: |
          Raising an event on a substitute with `Raise.Event` returns as soon as an asynchronous handler reaches its first
          incomplete `await`, so assertions that follow run too early. When a handler returns a `Task`, raising the event
          should block until that task has completed, and pass on its exception if it fails.

          `sub.When(...).Do(async call => { ... })` has the same problem. `Do` should accept a `Func<CallInfo, Task>`, and the
          call on the substitute should not return until the callback's task has completed. Synchronous handlers and callbacks
          should behave as before.
      - commit: ee11ef006ad368dc5c49f844c960f58e11ab4243
        title: Configure and verify protected virtual methods by name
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
        statement: |
          Take `class Both : IReader<Guid>, IReader<bool>` and a substitute with a method `IReader<T> Open<T>()`. Only one of
          `sub.Open<Guid>().Returns(new Both())` and `sub.Open<bool>().Returns(new Both())` works; the other is rejected as a
          type mismatch.

          An object should count as compatible with every constructed form of a generic interface that it implements, both as
          a return value and when arguments are matched.
      - commit: 116db20854b6c6483af81a35f7cff34038685468
        title: Describe custom argument matchers in failure messages
        statement: |
          When a `Received()` check fails and uses a custom `IArgumentMatcher<T>` passed to `ArgumentMatcher.Enqueue`, the
          expected call shows the name of an NSubstitute type in place of that argument, which tells the reader nothing.

          Add a public interface `NSubstitute.Core.IDescribeSpecification` with one method, `string DescribeSpecification()`.
          If a matcher implements it, the expected call should show that text, as in `Resize(8, an even number)`. A null
          description should appear as an empty string, giving `Resize(8, )`. A matcher without the interface should be shown
          through its own `ToString()`. This applies whether or not the matcher also implements `IDescribeNonMatches`.
      - commit: 4d258a28aba054ea18785d36b4bdd83da023aefb
        title: Add substitutes that forward an interface to a real class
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
        statement: |
          Given `void Publish<T>(IMessage<T> message)` and `class Greeting : IMessage<char>`, calling
          `bus.Publish(new Greeting())` and then checking `bus.Received().Publish(Arg.Any<IMessage<Arg.AnyType>>())` fails.

          That matcher should accept any object that implements `IMessage<T>` for some `T`, directly or through a base class.
          Matchers for a specific type should work as they do now: `Arg.Any<IMessage<char>>()` and `Arg.Any<Greeting>()`
          accept a `Greeting` or a subclass, and `Arg.Any<Greeting>()` does not accept an unrelated class that merely
          implements the same interface.
      - commit: 0c0d798acb01ab5d6d4da28e4f0db0b749637279
        title: Make When(...).Throws work like When(...).Throw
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
        statement: |
          For a method such as `void Update<T>(ref T value)`, calling it on a substitute and then checking
          `sub.Received().Update(ref Arg.Any<Arg.AnyType>())` reports that no matching call was received. `Arg.AnyType` should
          stand for any type argument when the parameter is passed by reference, just as it does when it is passed by value.
      - commit: 3dd1f75550787cf586ddf58086c627b813093c88
        title: Match generic calls whose type argument is nested in another parameter type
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
      - commit: 78a0ac9afdd822498f2090bd07e9a8061f8ec489
        title: CopyTo on a dynamic record does not fill the array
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
        statement: |
          Reading text such as `12-34` into a `Guid` makes `GuidConverter` throw a raw `FormatException`, whereas the numeric
          converters report bad text with a `TypeConverterException`.

          `GuidConverter.ConvertFromString` should treat any text that is not a valid GUID, including null, empty and blank
          text, as an ordinary conversion failure, which means a `TypeConverterException` by default. All the standard GUID
          formats (`N`, `D`, `B`, `P` and `X`) should still be accepted, and writing is unchanged.
      - commit: 9a7f0934633687f8ec58b58b5d81cb69633c541c
        title: A generic type converter cannot write null values
        statement: |
          A custom converter derived from `TypeConverter<T>` cannot write a null value. With a `TypeConverter<decimal?>`, for
          example, calling `ITypeConverter.ConvertToString` with `null`, as the writer does for an empty member, throws
          `InvalidCastException`.

          When `T` can hold null, the null should reach the converter's own `ConvertToString` override, and whatever that
          returns should be the result. Non-null values and reading should work as before.
      - commit: f9a43d93ac4c6265cdcce5853fc1fcf53ee78ca7
        title: An unclosed quote swallows later rows even when line breaks in quotes are bad data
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
        statement: |
          A class map can add a computed column without naming a member, as in
          `Map().Index(2).Name("Total").Convert(args => ((Order)args.Value).Sum().ToString())`. Writing a `List<Order>` with
          such a map registered throws an exception instead of producing the column.

          Writing should succeed. The function receives the current record as `args.Value`, the string it returns is written
          as the field, and the header shows the given name. This should also work when a map consists only of such columns.
          `Convert` on a mapped member should keep working as it does today.
      - commit: a676f56b00cb290365f9b63c24dffcefe5175fed
        title: Do not assign a type converter to a member that is mapped with Convert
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
        statement: |
          The `BadDataFound` callback can fire several times for a single bad field. If a file ends in the row `pen,"3,blue`,
          where the quote is never closed, calling `Read()` and then `GetRecord<T>()` reports that one field more than once.
          Code that counts or logs bad fields gets duplicates.

          A callback that returns normally should be called exactly once for each bad field that is read, however often the
          field or the whole record is accessed while on that row. Bad fields in later rows are still reported, and the field
          values that are returned stay the same.
      - commit: 9137bde39ccfe1423981bfa8883cc18f24a26412
        title: Read files without a header even when names are mapped
        statement: |
          With `HasHeaderRecord = false`, reading records throws a `ReaderException` as soon as a member has a column name,
          even if it also has an index. A property marked `[Index(0)]` and `[Name("Order No")]` therefore cannot be used both
          to write files with a header and to read files without one.

          When there is no header, mapped names should be ignored and fields should be read by position. This applies to
          members and to constructor parameters, whether the name comes from an attribute or from a class map. Where a name is
          given without an explicit index, the usual automatic position is used, such as the order of the constructor's
          parameters.

          Reading with a header, and writing, should behave as before.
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
  - name: Flurl
    url: https://github.com/tmenier/Flurl.git
    commit: 36a3fa2b7e29ba1e44a39edfd0d4ae36284a6c75
    changes:
      - commit: 7314cf3956ba5452315502cf84f5fca8f5fdf78b
        title: Make the client cache's Add always return the cache
        statement: |
          `IFlurlClientCache.Add` returns a client builder when called with a name and URL, but returns the cache when a
          callback is passed too, which makes call chains confusing.

          There should be a single method on `IFlurlClientCache` and `FlurlClientCache`:
          `IFlurlClientCache Add(string name, string baseUrl = null, Action<IFlurlClientBuilder> configure = null)`. It always
          returns the cache, so `cache.Add("billing").Add("search")` works, and the form that returns a builder goes away. The
          optional callback configures the new client and takes priority over the cache's defaults. Adding a name twice still
          throws `ArgumentException`, and `FlurlHttp.ConfigureClientForUrl` still returns a builder for its client.
      - commit: 94f0c3d2d3462cb4b254cc2d8215e4d7e32eb3b5
        title: Rename the client cache's ConfigureAll to WithDefaults
        statement: |
          The name `ConfigureAll` suggests that it affects every client in the cache, although it only applies to clients
          added afterwards. On both `IFlurlClientCache` and `FlurlClientCache`, rename it to
          `IFlurlClientCache WithDefaults(Action<IFlurlClientBuilder> configure)`.

          Its behaviour stays the same: clients already in the cache are unaffected, later defaults override earlier ones, and
          a client's own configuration wins over the defaults.
      - commit: 48256ed5337d0735c9013602797fb63c931bfcca
        title: Rename ConfigureRequest to WithSettings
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
      - commit: 7de88b2964eb4d82052cfffd3f59f60b746995c0
        title: Limit nesting depth by default when deserializing
        statement: |
          Unless `WithMaximumRecursion` is called, the deserializer follows nesting to any depth. A document made of many
          thousands of nested sequences or mappings overflows the stack and kills the process.

          A deserializer created with `new Deserializer()` or with a default `DeserializerBuilder` should have a maximum
          recursion of 130, and throw `MaximumRecursionLevelReachedException` for input that goes deeper. This includes input
          whose brackets are never closed. `WithMaximumRecursion` can still raise or lower the limit.
      - commit: ba6dd7d1ff135ef4fc1db1ba1053564b33d0b100
        title: Bound the memory that untrusted YAML can claim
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
        statement: |
          When YAML is serialized to a `System.CodeDom.Compiler.IndentedTextWriter`, the writer's indentation is missing from
          the lines after the first. With an `Indent` of 3, for example, the entries of a list still start in the first
          column, so the YAML cannot be embedded in indented text.

          Every line after the first should start with the writer's indentation, followed by the usual YAML. The output for
          other writers should not change, and a line ending configured with `WithNewLine` or in `EmitterSettings` must still
          be used.
      - commit: d2128b2862f0aca24401bcc4fc9885ce2ea634bf
        title: JSON-compatible output uses an escape that JSON does not have
        statement: |
          A serializer built with `JsonCompatible()` writes characters outside the Basic Multilingual Plane with YAML's
          eight-digit escape. The rocket emoji, U+1F680, comes out as `\U0001F680`, which JSON parsers reject.

          In JSON-compatible output, such a character should be written as its UTF-16 surrogate pair: two `\u` escapes with
          four upper-case hexadecimal digits each, here `\uD83D\uDE80`. This applies to both `SerializerBuilder` and
          `StaticSerializerBuilder`. Ordinary YAML output keeps the eight-digit escape.
      - commit: 1055eb783640cba397b045bfef895daefeb1e855
        title: Honour YamlConverterAttribute when it is given as an attribute override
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
        statement: |
          The emitter quotes any scalar that begins with a backslash, so `\temp\logs` is written as `'\temp\logs'`. A
          backslash has no special meaning at the start of a plain YAML scalar.

          Such a value should be written plain, without single or double quotes, unless something else about it requires
          quoting or a quoted style was requested. Values that begin with a real YAML indicator, including a quotation mark,
          are still quoted.
      - commit: 440d607625febc63f8fddd377d9fc37bbfd312fb
        title: Use the enum member name when EnumMember gives no value
        statement: |
          An enum member marked `[EnumMember]` without a `Value`, or with `Value = ""`, is not serialized under its name. For
          example, `[EnumMember] Pending` should be written as `Pending`, but the missing value is used instead.

          When the attribute's `Value` is null, empty or only white space, the member should be treated as if it had no such
          attribute: it is serialized as its own name, and that name deserializes to it. This applies both to the
          reflection-based serializer and deserializer and to the static ones that use a source-generated context. Members
          that do have a `Value` keep using it.
      - commit: 03f0e59ed71d2c1daec0e9bb615a4bc01f432f91
        title: Allow mapping keys longer than 1024 characters
        statement: |
          The scanner does not recognize an implicit mapping key (`key: value`) that is longer than 1024 characters, and there
          is no way to read documents that have such keys.

          Add a constructor `Scanner(TextReader input, bool skipComments, int maxKeySize)` that sets this limit. A key of up
          to and including `maxKeySize` characters should give the same tokens as a short key does. With a limit of 4000, for
          example, a key of exactly 4000 characters is accepted. The existing constructor keeps the limit of 1024.
      - commit: 62b7f59ce99035cfc69eb5d49f8b3a7f46f9601c
        title: A flow mapping fails to parse when its last value has an anchor
        statement: |
          Parsing `{ port: &p 8080 }` throws a `SemanticErrorException` saying that an expected `,` or `}` was not found,
          although the YAML is valid. It happens when the scalar value just before the closing brace has an anchor.

          Such a mapping should parse normally: the mapping start, the key, the scalar value carrying its anchor, and the
          mapping end, followed by the rest of the document. A flow mapping that really lacks a comma between its entries must
          still be rejected.
      - commit: 2e317a52ef004ded7f6469609fd8e187d70bf773
        title: Handle properties that hide a base class property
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
      - commit: a6199dc9833ff7e2beeef84299257e69e8c930a6
        title: Allow DependentRules after Custom and CustomAsync
        statement: |
          `DependentRules` can follow the built-in validators, but it does not compile after `Custom(...)` or
          `CustomAsync(...)`. Make `DependentRules(Action action)` available on the
          `IRuleBuilderOptionsConditions<T, TProperty>` that these methods return, returning that same builder type for
          further chaining.

          It should work as it does for other rules. The rules declared inside the action run only when the custom rule adds
          no failure; if the custom rule does add one, it is reported and the dependent rules are skipped.
      - commit: 2fed49066a73c2265692ee5598bcd433e42a6010
        title: Support collection indexes and wildcards in IncludeProperties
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
        statement: |
          Suppose validator A includes validator B, and B first includes validator C and then declares its own rule for
          `Email`. C has a rule for `Phone`. Validating with A and `IncludeProperties("Phone")` reports failures for `Email`
          as well, although that property was not selected.

          Only the rules for the selected properties should run, however deeply `Include` calls are nested and wherever they
          appear among a validator's other rules. In this example, the `Phone` rule should be the only one to run.
      - commit: d37d15f5599fba2f35da60cf7f6756abcb364ac8
        title: ChildRules makes a nested validator run rule sets that were not requested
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
        statement: |
          Serializing a failed `ValidationResult` with `System.Text.Json` and deserializing it again gives a result with no
          errors, which claims to be valid.

          With default serializer options, the round trip should preserve `Errors` in order, including each failure's
          `PropertyName` and `ErrorMessage`, as well as `RuleSetsExecuted`, and `IsValid` should be false accordingly. A round
          trip through Newtonsoft.Json should preserve the same data. `RuleSetsExecuted` should also become publicly settable,
          so that callers can assign it in an object initializer.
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
      - commit: 920b8c87eff7ae6ae19ea48b6cc2168da0976017
        title: Allow symbols in the format of a template property
        statement: |
          A property tag whose format contains a symbol such as `$`, `<` or `=` is parsed as plain text. For example,
          `{Price:$0.00}` is printed literally instead of formatting the value.

          A format should be able to contain any printable ASCII character other than `}`, including the space, the backtick
          and all other symbols. The example should give a property token named `Price` with the format `$0.00`. The rules for
          property names and alignment do not change.
      - commit: 3a2363671d777413b1798bfbba9321fdf4f5dcc3
        title: Treat an alignment with a plus sign as text
        statement: |
          In a message template, an alignment consists of digits with an optional leading minus sign. The parser also accepts
          a leading plus sign, so `{Name,+8}` becomes a property with a width of 8.

          A tag whose alignment starts with `+` should be treated as malformed, and be parsed as a single text token that
          holds the whole tag, braces included. Alignments such as `{Name,8}` and `{Name,-8}`, and a width of zero, should
          work as they do today.
