package testhint.maven;

import java.io.File;
import java.io.IOException;
import java.util.regex.Pattern;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.FileUtils;

/** Changes the plan of the build before it starts. */
@Named("testhint")
@Singleton
public final class Preparation extends AbstractMavenLifecycleParticipant {
  @Override
  public void afterSessionStart(MavenSession session) {
    Thread watcher = new Thread(Preparation::haltWhenAbandoned, "testhint-watcher");
    watcher.setDaemon(true);
    watcher.start();
  }

  /** testhint holds the other end of standard input for as long as it lives. */
  private static void haltWhenAbandoned() {
    try {
      while (System.in.read() >= 0) {}
    } catch (IOException closed) {
      return;
    }
    Runtime.getRuntime().halt(1);
  }

  @Override
  public void afterProjectsRead(MavenSession session) throws MavenExecutionException {
    Pattern gates = Pattern.compile(System.getenv("TESTHINT_GATES"));
    for (MavenProject project : session.getProjects()) {
      clean(project);
      Report.addProject(session, project);
      for (Plugin plugin : project.getBuildPlugins()) {
        dropGates(plugin, gates);
      }
      try {
        Shading.packageIfNeeded(project, session.getProjectDependencyGraph().getDownstreamProjects(project, true));
      } catch (IOException failure) {
        throw new MavenExecutionException(failure.getMessage(), failure);
      }
    }
  }

  /** An up-to-date module would never call its compiler. Nothing outside the copy is touched. */
  private static void clean(MavenProject project) throws MavenExecutionException {
    try {
      File folder = new File(project.getBuild().getDirectory()).getCanonicalFile();
      if (!folder.toPath().startsWith(System.getenv("TESTHINT_COPY"))) {
        throw new MavenExecutionException("the build writes outside the repository, to " + folder, project.getFile());
      }
      if (!project.getBasedir().toPath().startsWith(folder.toPath())) {
        FileUtils.deleteDirectory(folder);
      }
    } catch (IOException failure) {
      throw new MavenExecutionException(failure.getMessage(), failure);
    }
  }

  private static void dropGates(Plugin plugin, Pattern gates) {
    for (PluginExecution execution : plugin.getExecutions()) {
      execution
          .getGoals()
          .removeIf(goal -> gates.matcher(plugin.getArtifactId() + ":" + goal + "@" + execution.getId()).find());
    }
  }
}
