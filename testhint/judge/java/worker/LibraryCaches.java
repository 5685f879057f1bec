package testhint;

import java.util.Map;

/** Where libraries remember a class by its name, so that a later run would get the class of an earlier one. */
final class LibraryCaches {
  /** Each is a class, and the fields that lead from it to a map. */
  private static final String[][] PATHS = {
    {"org.mockito.internal.creation.jmock.ClassImposterizer", "INSTANCE", "objenesis", "cache"},
    {"org.mockito.internal.creation.instance.InstantiatorProvider", "INSTANCE", "objenesis", "cache"},
    {"org.mockito.internal.creation.instance.DefaultInstantiatorProvider", "INSTANCE", "objenesis", "cache"},
    {"org.objenesis.ObjenesisHelper", "OBJENESIS_STD", "cache"},
    {"org.springframework.boot.test.context.AnnotatedClassFinder", "cache"},
    {"org.springframework.boot.test.context.SpringBootConfigurationFinder", "cache"},
  };

  private LibraryCaches() {}

  static void clear(Libraries libraries) throws IllegalAccessException {
    for (String[] path : PATHS) {
      Class<?> holder = libraries.loaded(path[0]);
      Object value = read(holder, null, path[1]);
      for (int i = 2; i < path.length && value != null; i++) {
        value = read(value.getClass(), value, path[i]);
      }
      if (value instanceof Map) {
        ((Map<?, ?>) value).clear();
      }
    }
  }

  /** Null where this version of the library has no such field. */
  private static Object read(Class<?> type, Object owner, String name) throws IllegalAccessException {
    try {
      return type == null ? null : GlobalState.field(type, name).get(owner);
    } catch (NoSuchFieldException inheritedOrAbsent) {
      return read(type.getSuperclass(), owner, name);
    }
  }
}
