package testhint;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** Lets a candidate show a value to testhint. */
public final class Probe {
  private static final int MAX_VALUES = 1000;
  private static final int MAX_ELEMENTS = 20;
  private static final int MAX_DEPTH = 3;
  private static final int MAX_TEXT = 10_000;

  static final AtomicInteger SEEN = new AtomicInteger();

  private Probe() {}

  public static void see(Object value) {
    if (SEEN.incrementAndGet() <= MAX_VALUES) {
      Wire.send("saw", "value", describe(value, 0));
    }
  }

  /** Also shows what its getters give, and theirs in turn. */
  public static void explore(Object value) {
    Map<String, Object> described = describe(value, 0);
    Map<String, Object> parts = Json.object();
    Parts.of(value).forEach((path, part) -> parts.put(path, describe(part, MAX_DEPTH - 1)));
    described.put("parts", parts);
    Wire.send("saw", "value", described);
  }

  private static Map<String, Object> describe(Object value, int depth) {
    if (value == null) {
      return Json.object("type", "null");
    }
    if (value instanceof Enum) {
      Enum<?> constant = (Enum<?>) value;
      return Json.object("type", name(constant.getDeclaringClass()), "constant", constant.name());
    }
    Map<String, Object> described =
        Json.object("type", name(value.getClass()), "text", text(value), "elements", elements(value, depth));
    described.put("identity", System.identityHashCode(value));
    return described;
  }

  private static String name(Class<?> type) {
    return type.getCanonicalName() != null ? type.getCanonicalName() : type.getName();
  }

  /** Only of strings and boxed primitives: any other toString is the project's code. */
  private static String text(Object value) {
    boolean plain =
        value instanceof String
            || value instanceof Character
            || value instanceof Boolean
            || value instanceof Number && value.getClass().getName().startsWith("java.lang.");
    return plain && value.toString().length() <= MAX_TEXT ? value.toString() : null;
  }

  private static List<Object> elements(Object value, int depth) {
    try {
      Object array = value;
      if (value instanceof Collection && ((Collection<?>) value).size() <= MAX_ELEMENTS) {
        array = ((Collection<?>) value).toArray();
      }
      if (depth == MAX_DEPTH || !array.getClass().isArray() || Array.getLength(array) > MAX_ELEMENTS) {
        return null;
      }
      List<Object> elements = new ArrayList<>();
      for (int i = 0; i < Array.getLength(array); i++) {
        elements.add(describe(Array.get(array, i), depth + 1));
      }
      return elements;
    } catch (RuntimeException unreadable) {
      return null;
    }
  }
}
