package testhint.maven;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.maven.execution.MojoExecutionEvent;

/** Stands between the compiler plugin and javac: notes the arguments, and compiles whatever compiles. */
final class RecordingCompiler implements InvocationHandler {
  private static final int MAX_ATTEMPTS = 5;

  private final Object compiler;
  private final MojoExecutionEvent event;

  private RecordingCompiler(Object compiler, MojoExecutionEvent event) {
    this.compiler = compiler;
    this.event = event;
  }

  static void install(MojoExecutionEvent event) throws IllegalAccessException {
    Object mojo = event.getMojo();
    if (event.getExecution().getGoal().equals("testCompile")) {
      Members.set(mojo, "skip", false);
    }
    Field field = Members.field(mojo, "compilerManager");
    Object manager = field.get(mojo);
    InvocationHandler getCompiler =
        (self, method, arguments) ->
            proxy(method.getReturnType(), new RecordingCompiler(method.invoke(manager, arguments), event));
    field.set(mojo, proxy(field.getType(), getCompiler));
  }

  private static Object proxy(Class<?> type, InvocationHandler handler) {
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }

  @Override
  public Object invoke(Object self, Method method, Object[] arguments) throws Throwable {
    try {
      return record(method, arguments);
    } catch (InvocationTargetException wrapped) {
      throw wrapped.getCause();
    }
  }

  private Object record(Method method, Object[] arguments) throws Exception {
    // Before version 3, the plugin calls "compile" and gets a list of messages.
    if (!method.getName().matches("performCompile|compile")) {
      return method.invoke(compiler, arguments);
    }
    Object configuration = arguments[0];
    Map<String, Object> facts =
        Members.getAll(event.getMojo(), "compilerId", "includes", "excludes", "testIncludes", "testExcludes");
    facts.putAll(Members.getAll(configuration, "sourceLocations", "outputLocation", "executable"));
    facts.put("isTest", event.getExecution().getGoal().equals("testCompile"));
    facts.put("arguments", Members.call(compiler, "createCommandLine", configuration));
    dropGates(configuration);
    Object result = compileWhatCompiles(method, configuration);
    facts.put("checksums", checksums(Paths.get((String) facts.get("outputLocation"))));
    Report.add("compiler", event.getProject(), facts);
    Members.set(event.getMojo(), "failOnWarning", false);
    Members.set(result, "success", true);
    Members.set(result, "compilerMessages", null);
    return result instanceof List ? new ArrayList<>() : result;
  }

  private static void dropGates(Object configuration) throws ReflectiveOperationException {
    Members.set(configuration, "failOnWarning", false);
    Object custom = Members.get(configuration, "customCompilerArguments");
    if (custom == null) {
      return;
    }
    Collection<?> entries = custom instanceof Map ? ((Map<?, ?>) custom).entrySet() : (Collection<?>) custom;
    entries.removeIf(
        entry -> String.valueOf(((Map.Entry<?, ?>) entry).getKey()).trim().matches(System.getenv("TESTHINT_STRICT")));
  }

  /** Later steps may need the classes. The worker compiles what is left out, and reports its errors. */
  private Object compileWhatCompiles(Method compile, Object configuration) throws Exception {
    for (int attempt = 1; ; attempt++) {
      Object result = compile.invoke(compiler, configuration);
      Set<?> given = (Set<?>) Members.get(configuration, "sourceFiles");
      if (given == null || Boolean.TRUE.equals(Members.get(result, "success")) || attempt == MAX_ATTEMPTS) {
        return result;
      }
      Set<Object> sources = new HashSet<>(given);
      for (Object message : (List<?>) (result instanceof List ? result : Members.call(result, "getCompilerMessages"))) {
        String file = (String) Members.get(message, "file");
        // Without its descriptor, a module would be compiled by other rules.
        if (file != null && !file.endsWith("module-info.java") && (Boolean) Members.call(message, "isError")) {
          sources.remove(new File(file));
        }
      }
      if (sources.isEmpty() || sources.size() == given.size()) {
        return result;
      }
      Members.set(configuration, "sourceFiles", sources);
    }
  }

  /** By these testhint tells which classes a later step rewrote. */
  private static Map<Path, Long> checksums(Path output) throws IOException {
    Map<Path, Long> checksums = new HashMap<>();
    try (Stream<Path> files = Files.isDirectory(output) ? Files.walk(output) : Stream.empty()) {
      for (Path file : (Iterable<Path>) files.filter(path -> path.toString().endsWith(".class"))::iterator) {
        CRC32 checksum = new CRC32();
        checksum.update(Files.readAllBytes(file));
        checksums.put(file, checksum.getValue());
      }
    }
    return checksums;
  }
}
