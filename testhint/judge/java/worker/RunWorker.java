package testhint;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Runs one test class or method on request, each time on a thread and in a class loader of its own. */
public final class RunWorker {
  static final boolean ON_JDK_8 = System.getProperty("java.specification.version").startsWith("1.");
  private static final int HEARTBEAT_MILLIS = 100;

  private final ClassLoader system = ClassLoader.getSystemClassLoader();
  private final GlobalState globalState = new GlobalState();
  private final Driver driver;
  private volatile boolean restored;
  private boolean hasStrays;
  private String pluginVersion;

  private RunWorker(String driverName) throws ReflectiveOperationException {
    driver = (Driver) system.loadClass(driverName).getConstructor().newInstance();
  }

  public static void main(String[] arguments) throws Exception {
    Wire.open();
    Runtime.getRuntime().addShutdownHook(new Thread(RunWorker::reportExit));
    if (ClassLoader.getSystemClassLoader() instanceof Libraries) {
      System.setProperty("java.class.path", System.getenv("TESTHINT_CLASS_PATH"));
    }
    RunWorker worker = new RunWorker(arguments[0]);
    while (true) {
      worker.serve(Wire.next());
    }
  }

  private static void reportExit() {
    Wire.send("exit");
    Runtime.getRuntime().halt(0);
  }

  private void serve(Request request) throws Exception {
    if (pluginVersion != null && !pluginVersion.equals(request.one("version"))) {
      // A library may still hold the old classes. testhint asks again, of a new JVM.
      Runtime.getRuntime().halt(0);
    }
    Wire.send("ready", "has_strays", hasStrays);
    Probe.SEEN.set(0);
    Hits.reset(request.one("method") == null);
    restored = false;
    Set<Thread> before = threads();
    ClassLoader loader = loader(request);
    Thread thread = new Thread(() -> run(request, loader), "main");
    thread.setContextClassLoader(loader);
    thread.start();
    await(thread);
    Hits.report();
    if (loader instanceof ProjectClasses && ((ProjectClasses) loader).hasLoadedAny(request.all("plugin"))) {
      pluginVersion = request.one("version");
    }
    Set<Thread> after = threads();
    int threadCount = after.size();
    after.removeAll(before);
    hasStrays |= !after.isEmpty();
    Runtime runtime = Runtime.getRuntime();
    double heapUsed = (double) (runtime.totalMemory() - runtime.freeMemory()) / runtime.maxMemory();
    Wire.send(
        "done", "restored", restored, "strays", stacks(after), "threads", threadCount, "heap_used", heapUsed);
  }

  private ClassLoader loader(Request request) throws Exception {
    if (!(system instanceof Libraries)) {
      return system;
    }
    ClassLoader loader = new ProjectClasses((Libraries) system);
    if (!request.all("module").isEmpty()) {
      // By name, because it is not compiled on JDK 8.
      Class.forName("testhint.ProjectModules")
          .getDeclaredMethod("define", ClassLoader.class, Request.class)
          .invoke(null, loader, request);
    }
    return loader;
  }

  private void run(Request request, ClassLoader loader) {
    try {
      driver.run(Class.forName(request.one("class"), false, loader), request.one("method"), request);
    } catch (Throwable thrown) {
      Events.failed(request.one("class"), null, thrown);
    }
    try {
      globalState.restore();
      restored = true;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError stuck) {
      restored = false;
    }
  }

  /** A test that still loads classes is slow because the JVM is cold, and does not hang. */
  private static void await(Thread thread) throws InterruptedException {
    for (thread.join(HEARTBEAT_MILLIS); thread.isAlive(); thread.join(HEARTBEAT_MILLIS)) {
      long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
      // Mockito starts another JVM to attach its agent, and waits for it.
      boolean attaching = Arrays.toString(thread.getStackTrace()).contains("net.bytebuddy.agent.");
      Wire.send("heartbeat", "loaded", loaded, "attaching", attaching, "worked", secondsWorked(thread));
    }
  }

  /** Unlike the clock, this hardly grows while the machine is busy with something else. */
  @SuppressWarnings("deprecation")
  private static double secondsWorked(Thread thread) {
    long collecting = 0;
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      collecting += collector.getCollectionTime();
    }
    return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()) / 1e9 + collecting / 1e3;
  }

  private static Set<Thread> threads() {
    Thread[] threads = new Thread[Thread.activeCount() + 16];
    Set<Thread> alive = new HashSet<>();
    for (int i = Thread.enumerate(threads); i-- > 0; ) {
      alive.add(threads[i]);
    }
    return alive;
  }

  /** The classes that these threads are in. One that has only just been started gets a moment. */
  private static List<String> stacks(Set<Thread> threads) throws InterruptedException {
    List<String> classes = new ArrayList<>();
    for (Thread thread : threads) {
      if (thread.getState() == Thread.State.RUNNABLE) {
        thread.join(5);
      }
      for (StackTraceElement frame : thread.getStackTrace()) {
        classes.add(frame.getClassName());
      }
    }
    return classes;
  }
}
