package testhint.drivers;

import java.lang.reflect.Method;
import java.util.Optional;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import testhint.Driver;
import testhint.Events;
import testhint.Request;

/** JUnit 5 and 6, and whatever else has an engine for their platform. */
public final class PlatformDriver implements Driver {
  private Launcher launcher;

  @Override
  public void run(Class<?> testClass, String method, Request request) {
    LauncherDiscoveryRequestBuilder discovery = LauncherDiscoveryRequestBuilder.request();
    if (method == null) {
      discovery.selectors(DiscoverySelectors.selectClass(testClass));
    } else {
      for (Method overload :
          ReflectionSupport.findMethods(
              testClass, found -> found.getName().equals(method), HierarchyTraversalMode.TOP_DOWN)) {
        discovery.selectors(DiscoverySelectors.selectMethod(testClass, overload));
      }
    }
    if (!request.all("group").isEmpty()) {
      discovery.filters(TagFilter.includeTags(request.all("group")));
    }
    if (!request.all("excluded_group").isEmpty()) {
      discovery.filters(TagFilter.excludeTags(request.all("excluded_group")));
    }
    for (String parameter : request.all("parameter")) {
      String[] pair = parameter.split("=", 2);
      discovery.configurationParameter(pair[0], pair[1]);
    }
    // A launcher keeps the listeners and engines that it found, and the project's own would go stale.
    if (launcher == null || request.one("project_has_services") != null) {
      launcher = LauncherFactory.create();
    }
    launcher.execute(discovery.build(), new Listener(testClass.getName()));
  }

  private static final class Listener implements TestExecutionListener {
    private final String askedClass;
    private TestPlan plan;

    Listener(String askedClass) {
      this.askedClass = askedClass;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
      this.plan = plan;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
      // What makes a method's arguments is part of that method.
      if (test.isTest() || method(test) != null) {
        Events.started(className(test), method(test));
      }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
      Events.skipped(className(test), method(test), reason);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
      Throwable thrown = result.getThrowable().orElse(null);
      if (result.getStatus() == TestExecutionResult.Status.FAILED) {
        Events.failed(className(test), method(test), thrown);
      } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
        Events.skipped(className(test), method(test), thrown == null ? null : thrown.getMessage());
      } else if (test.isTest()) {
        Events.passed(className(test), method(test));
      }
    }

    private String className(TestIdentifier test) {
      TestSource source = source(test);
      if (source instanceof MethodSource) {
        return ((MethodSource) source).getClassName();
      }
      return source instanceof ClassSource ? ((ClassSource) source).getClassName() : askedClass;
    }

    private String method(TestIdentifier test) {
      TestSource source = source(test);
      return source instanceof MethodSource ? ((MethodSource) source).getMethodName() : null;
    }

    /** A dynamic test counts as the method that made it. */
    private TestSource source(TestIdentifier test) {
      Optional<TestSource> inherited = plan.getParent(test).map(this::source);
      return inherited.filter(MethodSource.class::isInstance).orElse(test.getSource().orElse(null));
    }
  }
}
