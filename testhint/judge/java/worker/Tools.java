package testhint;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Calls code that needs a library, in a class loader that the project's processors cannot see. */
final class Tools {
  private final Map<List<String>, ClassLoader> loaders = new HashMap<>();

  /** Answers each of the request's questions. */
  void serve(Request request) {
    List<Object> answers = new ArrayList<>();
    for (String question : request.all("question")) {
      try {
        answers.add(Json.object("value", tool(request).apply(question)));
      } catch (IOException | ReflectiveOperationException | RuntimeException | LinkageError failure) {
        answers.add(Json.object("error", failure.toString()));
      }
    }
    Wire.send("done", "answers", answers);
  }

  @SuppressWarnings("unchecked")
  private Function<String, Object> tool(Request request) throws IOException, ReflectiveOperationException {
    List<String> jars = request.all("jar");
    if (!loaders.containsKey(jars)) {
      URL[] urls = new URL[jars.size()];
      for (int i = 0; i < urls.length; i++) {
        urls[i] = new File(jars.get(i)).toURI().toURL();
      }
      loaders.put(jars, new URLClassLoader(urls));
    }
    return (Function<String, Object>) loaders.get(jars).loadClass(request.one("tool")).getConstructor().newInstance();
  }
}
