package testhint;

import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The system class loader of a warm JVM. It loads the classes of the jars, once, and none of the
 * project's. It finds the resources of both, in the order of Maven's class path.
 */
public final class Libraries extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  final List<File> projectFolders = new ArrayList<>();
  private final URLClassLoader resources;
  private final Set<String> absent = ConcurrentHashMap.newKeySet();
  private final Map<String, Optional<URL>> firstInJars = new ConcurrentHashMap<>();
  private final Map<String, List<URL>> allInJars = new ConcurrentHashMap<>();

  public Libraries(ClassLoader parent) throws MalformedURLException {
    super(new URL[0], parent);
    List<URL> everything = new ArrayList<>();
    for (String entry : System.getenv("TESTHINT_CLASS_PATH").split(File.pathSeparator)) {
      File file = new File(entry);
      everything.add(file.toURI().toURL());
      if (file.isDirectory()) {
        projectFolders.add(file);
      } else {
        addURL(file.toURI().toURL());
      }
    }
    resources = new URLClassLoader(everything.toArray(new URL[0]), null);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (absent.contains(name)) {
      throw new ClassNotFoundException(name);
    }
    try {
      return super.findClass(name);
    } catch (ClassNotFoundException missing) {
      absent.add(name);
      throw missing;
    }
  }

  @Override
  public URL getResource(String name) {
    if (isInProject(name)) {
      return resources.getResource(name);
    }
    if (!firstInJars.containsKey(name)) {
      firstInJars.put(name, Optional.ofNullable(super.getResource(name)));
    }
    return firstInJars.get(name).orElse(null);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    if (isInProject(name)) {
      return resources.getResources(name);
    }
    if (!allInJars.containsKey(name)) {
      allInJars.put(name, Collections.list(super.getResources(name)));
    }
    return Collections.enumeration(allInJars.get(name));
  }

  /** Null for a class that nothing has needed yet. */
  Class<?> loaded(String name) {
    return findLoadedClass(name);
  }

  /** Jars do not change, so what is only there is looked for once. */
  private boolean isInProject(String name) {
    return projectFolders.stream().anyMatch(folder -> new File(folder, name).exists());
  }

  /** The JVM calls this by name for each agent. */
  void appendToClassPathForInstrumentation(String jar) throws MalformedURLException {
    addURL(new File(jar).toURI().toURL());
    absent.clear();
    firstInJars.clear();
  }
}
