package testhint;

import java.util.ArrayList;
import java.util.List;

/** What happened to each test. A null method stands for the class, as when its set-up fails. */
public final class Events {
  private static final int MAX_CAUSES = 10;
  private static final int MAX_FRAMES = 256;
  private static final int MAX_MESSAGE = 4000;

  private Events() {}

  public static void started(String className, String method) {
    send("started", "class_name", className, "method", method);
  }

  public static void passed(String className, String method) {
    send("passed", "class_name", className, "method", method);
  }

  public static void skipped(String className, String method, String reason) {
    send("skipped", "class_name", className, "method", method, "reason", reason);
  }

  public static void failed(String className, String method, Throwable thrown) {
    List<Object> chain = new ArrayList<>();
    for (Throwable link = thrown; link != null && chain.size() < MAX_CAUSES; link = link.getCause()) {
      chain.add(Json.object("type", link.getClass().getName(), "message", message(link), "frames", frames(link)));
    }
    send("failed", "class_name", className, "method", method, "thrown", chain);
  }

  private static synchronized void send(String event, Object... namesAndValues) {
    Hits.report();
    Wire.send(event, namesAndValues);
  }

  private static String message(Throwable thrown) {
    try {
      String message = thrown.getMessage();
      return message == null ? "" : message.substring(0, Math.min(message.length(), MAX_MESSAGE));
    } catch (RuntimeException | StackOverflowError broken) {
      return "";
    }
  }

  private static List<Object> frames(Throwable thrown) {
    List<Object> frames = new ArrayList<>();
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frames.size() < MAX_FRAMES) {
        frames.add(new Object[] {frame.getClassName(), frame.getLineNumber()});
      }
    }
    return frames;
  }
}
