"""How a test writes values of the JDK's types.

`$0` and `$1` stand for values of the type's arguments, and `$String` and the like for values of that type.
There is no file, socket or clock here: a test must do no harm, and pass on any day.
"""

_LISTS = (
    "Arrays.asList($0, $0)",
    "Arrays.asList($0, $0, $0)",
    "Collections.singletonList($0)",
    "new ArrayList<>()",
)
_SETS = ("Collections.singleton($0)", "new LinkedHashSet<>(Arrays.asList($0, $0))", "new LinkedHashSet<>()")
_MAPS = ("Collections.singletonMap($0, $1)", "new LinkedHashMap<>()")
_BYTES_IN = ("new ByteArrayInputStream($String.getBytes(StandardCharsets.UTF_8))",)
_FAILURES = ('new IllegalStateException("failed")',)

TEMPLATES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("java.util.List", "java.util.Collection", "java.lang.Iterable"), _LISTS),
    **dict.fromkeys(
        (
            "java.lang.Throwable",
            "java.lang.Exception",
            "java.lang.RuntimeException",
            "java.lang.IllegalStateException",
        ),
        _FAILURES,
    ),
    **dict.fromkeys(("java.io.InputStream", "java.io.ByteArrayInputStream"), _BYTES_IN),
    **dict.fromkeys(
        ("java.io.OutputStream", "java.io.ByteArrayOutputStream"), ("new ByteArrayOutputStream()",)
    ),
    **dict.fromkeys(("java.io.Writer", "java.io.StringWriter"), ("new StringWriter()",)),
    **dict.fromkeys(("java.lang.Appendable", "java.lang.StringBuilder"), ("new StringBuilder()",)),
    **dict.fromkeys(
        ("java.lang.Object", "java.io.Serializable", "java.lang.Comparable"), ("$String", "$String", "$int")
    ),
    **dict.fromkeys(("java.lang.Class", "java.lang.reflect.Type"), ("String.class", "Integer.class")),
    "byte[]": ("$String.getBytes(StandardCharsets.UTF_8)", "new byte[] {1, 2, 3}", "new byte[0]"),
    "char[]": ("$String.toCharArray()",),
    "java.io.BufferedReader": ("new BufferedReader(new StringReader($String))",),
    "java.io.IOException": ('new IOException("failed")',),
    "java.io.PrintStream": ("new PrintStream($OutputStream, true)",),
    "java.io.PrintWriter": ("new PrintWriter($Writer, true)",),
    "java.io.Reader": ("new StringReader($String)",),
    "java.lang.Number": ("$int", "$double", "$long"),
    "java.lang.StringBuffer": ("new StringBuffer()",),
    "java.math.BigDecimal": ("BigDecimal.valueOf($int)", "BigDecimal.valueOf($double)"),
    "java.math.BigInteger": ("BigInteger.valueOf($int)",),
    "java.net.URI": ('URI.create("https://example.test/a/b?c=d")',),
    "java.net.URL": ('new URL("https://example.test/a/b?c=d")',),
    "java.nio.ByteBuffer": ("ByteBuffer.wrap(new byte[] {1, 2, 3, 4})", "ByteBuffer.allocate(16)"),
    "java.nio.charset.Charset": ("StandardCharsets.UTF_8", "StandardCharsets.ISO_8859_1"),
    "java.time.Clock": ("Clock.fixed(Instant.EPOCH, ZoneOffset.UTC)",),
    "java.time.Duration": ("Duration.ofSeconds($int)",),
    "java.time.Instant": ("Instant.ofEpochSecond($int)",),
    "java.time.LocalDate": ("LocalDate.of(2020, 1, 31)", "LocalDate.of(2019, 6, 15)"),
    "java.time.LocalDateTime": (
        "LocalDateTime.of(2020, 1, 31, 12, 30)",
        "LocalDateTime.of(2019, 6, 15, 0, 0)",
    ),
    "java.time.LocalTime": ("LocalTime.of(12, 30)", "LocalTime.MIDNIGHT"),
    "java.time.OffsetDateTime": ('OffsetDateTime.parse("2020-01-31T12:30:00Z")',),
    "java.time.ZonedDateTime": (
        'ZonedDateTime.parse("2020-01-31T12:30:00Z")',
        'ZonedDateTime.parse("2019-06-15T00:00:00Z")',
    ),
    "java.time.ZoneId": ("ZoneOffset.UTC",),
    "java.util.ArrayList": ("new ArrayList<>(Arrays.asList($0, $0))", "new ArrayList<>()"),
    "java.util.Comparator": ("Collections.reverseOrder()",),
    "java.util.Date": ("new Date(0L)", "new Date(1580473800000L)"),
    "java.util.HashMap": ("new HashMap<>(Collections.singletonMap($0, $1))", "new HashMap<>()"),
    "java.util.Iterator": ("Arrays.asList($0, $0).iterator()",),
    "java.util.Locale": ("Locale.US", "Locale.GERMANY"),
    "java.util.Map": _MAPS,
    "java.util.Optional": ("Optional.of($0)", "Optional.empty()"),
    "java.util.Properties": ("new Properties()",),
    "java.util.Set": _SETS,
    "java.util.SortedMap": ("new TreeMap<>(Collections.singletonMap($0, $1))", "new TreeMap<>()"),
    "java.util.SortedSet": ("new TreeSet<>(Arrays.asList($0, $0))",),
    "java.util.TimeZone": ('TimeZone.getTimeZone("UTC")',),
    "java.util.UUID": ("new UUID(1L, 2L)",),
    "java.util.regex.Pattern": ('Pattern.compile("[a-z]+")',),
    "java.util.stream.Stream": ("Stream.of($0, $0)",),
}
