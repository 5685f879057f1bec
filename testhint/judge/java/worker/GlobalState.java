package testhint;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.util.ArrayList;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;

/** The settings of the JVM that a test may change, as they were before the first test. */
final class GlobalState {
  private final TimeZone zone = TimeZone.getDefault();
  private final Locale locale = Locale.getDefault();
  private final Locale formatLocale = Locale.getDefault(Locale.Category.FORMAT);
  private final Locale displayLocale = Locale.getDefault(Locale.Category.DISPLAY);
  private final Properties properties = (Properties) System.getProperties().clone();
  private final Class<?> springContexts =
      library("org.springframework.test.context.cache.DefaultCacheAwareContextLoaderDelegate");

  void restore() throws ReflectiveOperationException {
    if (springContexts != null) {
      closeSpringContexts();
    }
    if (ClassLoader.getSystemClassLoader() instanceof Libraries) {
      LibraryCaches.clear((Libraries) ClassLoader.getSystemClassLoader());
    }
    TimeZone.setDefault(zone);
    Locale.setDefault(locale);
    Locale.setDefault(Locale.Category.FORMAT, formatLocale);
    Locale.setDefault(Locale.Category.DISPLAY, displayLocale);
    System.setProperties((Properties) properties.clone());
    Thread.setDefaultUncaughtExceptionHandler(null);
    Authenticator.setDefault(null);
    CookieHandler.setDefault(null);
    Wire.muteStandardStreams();
  }

  /** Spring keeps a test's context, with its ports and databases, until the JVM ends. */
  private void closeSpringContexts() throws ReflectiveOperationException {
    Object cache = field(springContexts, "defaultContextCache").get(null);
    Map<?, ?> contexts = (Map<?, ?>) field(cache.getClass(), "contextMap").get(cache);
    for (Object context : new ArrayList<>(contexts.values())) {
      Method close = AutoCloseable.class.getMethod("close");
      close.invoke(context);
    }
    cache.getClass().getMethod("reset").invoke(cache);
  }

  static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static Class<?> library(String name) {
    try {
      return Class.forName(name, false, ClassLoader.getSystemClassLoader());
    } catch (ClassNotFoundException | LinkageError absent) {
      return null;
    }
  }
}
