package testhint;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/** What a test could read from an object, each under the Java that reads it, such as ".getItems().size()". */
final class Parts {
  private static final int MAX_PARTS = 120;
  private static final int MAX_DEPTH = 3;
  private static final int MAX_ELEMENTS = 3;
  private static final Pattern QUERY = Pattern.compile("(get|is|has|can|as)[A-Z].*|size|length|count|build|toString");
  private static final Pattern DESCRIBES_ITSELF =
      Pattern.compile(
          "javax\\..*Name|java\\.(math\\.Big.*|time\\..*|net\\.UR[IL]|util\\.(UUID|Locale)|lang\\.StringBu.*"
              + "|io\\.(StringWriter|ByteArrayOutputStream))");
  private static final Pattern PLAIN_KEY = Pattern.compile("[\\w .:/-]{0,40}");

  private final Map<String, Object> found = new LinkedHashMap<>();
  private final Map<Object, Object> visited = new IdentityHashMap<>();
  private final Queue<Runnable> pending = new ArrayDeque<>();

  /** The nearest first. */
  static Map<String, Object> of(Object value) {
    Parts parts = new Parts();
    parts.enter("", value, Object.class, 0);
    if (value != null && isMock(value)) {
      parts.addInteractions(value);
    }
    while (!parts.pending.isEmpty()) {
      parts.pending.remove().run();
    }
    return parts.found;
  }

  /** The arguments of each call that is more than a query, under a name such as "!send#0". */
  private void addInteractions(Object mock) {
    try {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      Method detailsOf = loader.loadClass("org.mockito.Mockito").getMethod("mockingDetails", Object.class);
      Method callsOf = loader.loadClass("org.mockito.MockingDetails").getMethod("getInvocations");
      Class<?> invocation = loader.loadClass("org.mockito.invocation.InvocationOnMock");
      Map<String, Integer> counts = new TreeMap<>();
      for (Object each : (Collection<?>) callsOf.invoke(detailsOf.invoke(null, mock))) {
        Method called = (Method) invocation.getMethod("getMethod").invoke(each);
        if (!QUERY.matcher(called.getName()).matches() && found.size() < MAX_PARTS) {
          int earlier = counts.merge(called.getName(), 1, Integer::sum) - 1;
          found.put("!" + called.getName() + "#" + earlier, invocation.getMethod("getArguments").invoke(each));
        }
      }
    } catch (ReflectiveOperationException | RuntimeException notMockito) {
      // Another library's proxy keeps no record that could be read.
    }
  }

  private void enter(String path, Object value, Class<?> declared, int depth) {
    if (value == null || depth == MAX_DEPTH || isMock(value) || visited.put(value, value) != null) {
      return;
    }
    Map<String, Reader> readers = new LinkedHashMap<>();
    if (value.getClass().isArray()) {
      readers.put(".length", new Reader(() -> Array.getLength(value)));
      for (int i = 0; i < Math.min(MAX_ELEMENTS, Array.getLength(value)); i++) {
        int place = i;
        readers.put("[" + i + "]", new Reader(() -> Array.get(value, place)));
      }
    } else if (!(value instanceof Enum)) {
      addForJdk(value, readers);
      addForOthers(value, declared == Object.class ? value.getClass() : declared, readers);
    }
    readers.forEach((step, reader) -> pending.add(() -> read(path + step, reader, depth + 1)));
  }

  private void read(String path, Reader reader, int depth) {
    try {
      if (found.size() < MAX_PARTS) {
        Object value = reader.value.call();
        found.put(path, value);
        enter(path, value, reader.declared, depth);
      }
    } catch (Exception | LinkageError unreadable) {
      // A getter may refuse in this state, and then there is nothing to check.
    }
  }

  private static void addForJdk(Object value, Map<String, Reader> readers) {
    if (value instanceof Collection) {
      readers.put(".size()", new Reader(((Collection<?>) value)::size));
      for (int i = 0; value instanceof List && i < MAX_ELEMENTS; i++) {
        int place = i;
        readers.put(".get(" + i + ")", new Reader(() -> ((List<?>) value).get(place)));
      }
    } else if (value instanceof Map) {
      Map<?, ?> map = (Map<?, ?>) value;
      readers.put(".size()", new Reader(map::size));
      map.keySet().stream()
          .limit(MAX_PARTS / 6)
          .filter(key -> key instanceof String && PLAIN_KEY.matcher((String) key).matches())
          .forEach(key -> readers.put(".get(\"" + key + "\")", new Reader(() -> map.get(key))));
    } else if (value instanceof Optional) {
      readers.put(".isPresent()", new Reader(((Optional<?>) value)::isPresent));
      readers.put(".get()", new Reader(((Optional<?>) value)::get));
    } else if (value instanceof Throwable) {
      readers.put(".getMessage()", new Reader(((Throwable) value)::getMessage));
    } else if (value instanceof Date) {
      readers.put(".getTime()", new Reader(((Date) value)::getTime));
    } else if (value instanceof Class) {
      readers.put(".getName()", new Reader(((Class<?>) value)::getName));
    } else if (DESCRIBES_ITSELF.matcher(value.getClass().getName()).matches()) {
      readers.put(".toString()", new Reader(value::toString));
    }
  }

  private static void addForOthers(Object value, Class<?> type, Map<String, Reader> readers) {
    if (isJdk(type)) {
      return;
    }
    Map<String, Reader> byName = new TreeMap<>();
    for (Method[] methods : new Method[][] {type.getDeclaredMethods(), type.getMethods()}) {
      for (Method method : methods) {
        boolean isQuery = QUERY.matcher(method.getName()).matches() || isNamedAfterField(method);
        if (isQuery && method.getParameterCount() == 0 && isReadable(method) && !isJdk(method.getDeclaringClass())) {
          Callable<Object> call = () -> { method.setAccessible(true); return method.invoke(value); };
          byName.putIfAbsent("." + method.getName() + "()", new Reader(call, method.getReturnType()));
        }
      }
    }
    for (Field field : type.getFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        Callable<Object> read = () -> { field.setAccessible(true); return field.get(value); };
        byName.put("." + field.getName(), new Reader(read, field.getType()));
      }
    }
    readers.putAll(byName);
  }

  /** As a record's accessors are. */
  private static boolean isNamedAfterField(Method method) {
    return Arrays.stream(method.getDeclaringClass().getDeclaredFields())
            .anyMatch(field -> field.getName().equals(method.getName()))
        && !method.getName().matches("hashCode|next|iterator")
        && method.getReturnType() != method.getDeclaringClass();
  }

  private static boolean isReadable(Method method) {
    boolean isHidden = (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) != 0;
    return !isHidden && !method.isSynthetic() && method.getReturnType() != void.class;
  }

  private static boolean isJdk(Class<?> type) {
    return type.getClassLoader() == null || type.getName().startsWith("java.");
  }

  /** Reading a mock would count as an interaction. */
  private static boolean isMock(Object value) {
    return Proxy.isProxyClass(value.getClass()) || value.getClass().getName().matches(".*(Mockito|EnhancerBy).*");
  }

  private static final class Reader {
    final Callable<Object> value;
    final Class<?> declared;

    Reader(Callable<Object> value) {
      this(value, Object.class);
    }

    Reader(Callable<Object> value, Class<?> declared) {
      this.value = value;
      this.declared = declared;
    }
  }
}
