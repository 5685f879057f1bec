package testhint;

import java.util.Map;

/**
 * Mocking libraries make objects with Objenesis, which remembers how by the name of each class. A later run
 * would get objects of an earlier run's classes.
 */
final class MockCaches {
  /** Each is a class, and the fields that lead from it to an Objenesis. */
  private static final String[][] HOLDERS = {
    {"org.mockito.internal.creation.jmock.ClassImposterizer", "INSTANCE", "objenesis"},
    {"org.mockito.internal.creation.instance.InstantiatorProvider", "INSTANCE", "objenesis"},
    {"org.mockito.internal.creation.instance.DefaultInstantiatorProvider", "INSTANCE", "objenesis"},
    {"org.objenesis.ObjenesisHelper", "OBJENESIS_STD"},
  };

  private MockCaches() {}

  static void clear(Libraries libraries) throws ReflectiveOperationException {
    for (String[] holder : HOLDERS) {
      if (libraries.loaded(holder[0]) != null) {
        try {
          clear(libraries, holder);
        } catch (NoSuchFieldException otherVersion) {
          // If it needed clearing, its tests fail here and get JVMs of their own.
        }
      }
    }
  }

  private static void clear(Libraries libraries, String[] holder) throws ReflectiveOperationException {
    Object value = GlobalState.field(libraries.loaded(holder[0]), holder[1]).get(null);
    for (int i = 2; i < holder.length; i++) {
      value = GlobalState.field(value.getClass(), holder[i]).get(value);
    }
    Object cache = GlobalState.field(value.getClass().getSuperclass(), "cache").get(value);
    if (cache != null) {
      ((Map<?, ?>) cache).clear();
    }
  }
}
