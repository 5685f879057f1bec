package testhint;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;

/** Runs javac on request, and says what it reported and which files it wrote. */
public final class CompileWorker {
  private final Map<List<String>, Javac> compilers = new HashMap<>();

  public static void main(String[] arguments) throws Exception {
    Wire.open();
    CompileWorker worker = new CompileWorker();
    Tools tools = new Tools();
    while (true) {
      Request request = Wire.next();
      if (request.one("tool") == null) {
        worker.compile(request);
      } else {
        tools.serve(request);
      }
    }
  }

  private void compile(Request request) {
    List<Object> diagnostics = new ArrayList<>();
    List<Object> written = new ArrayList<>();
    StringWriter said = new StringWriter();
    boolean succeeded = false;
    try {
      Javac javac = javac(request.all("option"));
      succeeded = javac.compile(request, said, diagnostic -> diagnostics.add(describe(diagnostic)), written);
    } catch (RuntimeException | StackOverflowError | LinkageError crash) {
      said.append(crash.toString());
    }
    Wire.send("done", "succeeded", succeeded, "diagnostics", diagnostics, "written", written, "said", said);
  }

  private Javac javac(List<String> options) {
    if (!compilers.containsKey(options)) {
      compilers.put(options, new Javac(options));
    }
    return compilers.get(options);
  }

  private static Object describe(Diagnostic<? extends JavaFileObject> diagnostic) {
    return Json.object(
        "kind", diagnostic.getKind(),
        "code", diagnostic.getCode(),
        "file", diagnostic.getSource() == null ? null : diagnostic.getSource().getName(),
        "offset", diagnostic.getPosition(),
        "message", diagnostic.getMessage(Locale.ROOT));
  }
}
