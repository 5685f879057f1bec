package testhint.maven;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.FileUtils;

/** Classes that shading relocates exist only in the jar, which `mvn test` would not make. */
final class Shading {
  private static final Pattern NEW_PACKAGE = Pattern.compile("<shadedPattern>\\s*([^<\\s]+)");

  private Shading() {}

  /** A module that its siblings use as a jar needs Maven after every edit, so only those that must be are. */
  static void packageIfNeeded(MavenProject project, List<MavenProject> dependents) throws IOException {
    Plugin shade = project.getPlugin("org.apache.maven.plugins:maven-shade-plugin");
    Plugin jar = project.getPlugin("org.apache.maven.plugins:maven-jar-plugin");
    if (shade == null || jar == null || !mention(dependents, newPackages(shade))) {
      return;
    }
    for (Plugin plugin : new Plugin[] {jar, shade}) {
      plugin.getExecutions().forEach(execution -> execution.setPhase("test"));
      project.getBuild().removePlugin(plugin);
      project.getBuild().addPlugin(plugin);
    }
  }

  private static List<String> newPackages(Plugin shade) {
    List<String> packages = new ArrayList<>();
    for (PluginExecution execution : shade.getExecutions()) {
      for (Matcher found = NEW_PACKAGE.matcher(String.valueOf(execution.getConfiguration())); found.find(); ) {
        packages.add(found.group(1));
      }
    }
    return packages;
  }

  private static boolean mention(List<MavenProject> projects, List<String> packages) throws IOException {
    for (MavenProject project : projects) {
      File sources = new File(project.getBasedir(), "src");
      if (packages.isEmpty() || !sources.isDirectory()) {
        continue;
      }
      for (File file : FileUtils.getFiles(sources, "**/*.java,**/*.kt,**/*.scala,**/*.groovy", null)) {
        if (packages.stream().anyMatch(FileUtils.fileRead(file, "ISO-8859-1")::contains)) {
          return true;
        }
      }
    }
    return false;
  }
}
