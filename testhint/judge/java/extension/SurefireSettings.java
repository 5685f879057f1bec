package testhint.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.LocalRepositoryManager;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import testhint.Json;

/** Reports how Surefire would run the tests, and keeps it from doing so. */
final class SurefireSettings {
  private static final String[] FIELDS = {
    "additionalClasspathElements", "argLine", "classesDirectory", "classpathDependencyExcludes",
    "classpathDependencyScopeExclude", "enableAssertions", "environmentVariables", "excludedGroups", "excludes",
    "excludesFile", "groups", "includes", "includesFile", "jvm", "properties", "skip", "skipExec", "skipTests",
    "suiteXmlFiles", "systemProperties", "systemPropertiesFile", "systemPropertyVariables",
    "testClassesDirectory", "useModulePath", "workingDirectory"
  };

  /** The coverage tools use JaCoCo's internals, so its version is fixed. */
  private static final String[] JACOCO = {
    "org.jacoco:org.jacoco.core:0.8.15",
    "org.ow2.asm:asm:9.10.1", "org.ow2.asm:asm-commons:9.10.1", "org.ow2.asm:asm-tree:9.10.1"
  };

  private SurefireSettings() {}

  static void recordAndSkip(MojoExecutionEvent event, RepositorySystem repositories) throws Exception {
    Object mojo = event.getMojo();
    MavenProject project = event.getProject();
    Map<String, Object> facts = Members.getAll(mojo, FIELDS);
    Toolchain toolchain = (Toolchain) Members.call(mojo, "getToolchain");
    List<Artifact> pluginArtifacts = event.getExecution().getMojoDescriptor().getPluginDescriptor().getArtifacts();
    facts.putAll(
        Json.object(
            "version", event.getExecution().getVersion(),
            "toolchainJava", toolchain == null ? null : toolchain.findTool("java"),
            "localRepository", event.getSession().getLocalRepository().getBasedir(),
            "projectProperties", project.getProperties(),
            "userProperties", event.getSession().getUserProperties(),
            "artifacts", describe(project.getArtifacts()),
            "pluginArtifacts", describe(pluginArtifacts),
            "jacoco", jacoco(event, repositories),
            "platform", platform(event, repositories)));
    Report.add("surefire", project, facts);
    Members.set(mojo, "skipTests", true);
  }

  private static List<Object> describe(Collection<Artifact> artifacts) {
    List<Object> described = new ArrayList<>();
    for (Artifact artifact : artifacts) {
      if (artifact.getFile() != null && artifact.getArtifactHandler().isAddedToClasspath()) {
        String name = artifact.getGroupId() + ":" + artifact.getArtifactId();
        described.add(Json.object("name", name, "scope", artifact.getScope(), "file", artifact.getFile()));
      }
    }
    return described;
  }

  /** The parts of JUnit that Surefire adds itself, in the versions that match the project's. */
  private static Map<String, File> platform(MojoExecutionEvent event, RepositorySystem repositories) {
    Map<String, String> versions = new HashMap<>();
    event.getProject().getArtifacts().forEach(each -> versions.put(each.getArtifactId(), each.getBaseVersion()));
    String platform = versions.getOrDefault("junit-platform-engine", versions.get("junit-platform-commons"));
    String jupiter = versions.get("junit-jupiter-api");
    String[][] parts = {
      {"org.junit.platform", "junit-platform-launcher", platform},
      {"org.junit.platform", "junit-platform-engine", platform},
      {"org.junit.jupiter", "junit-jupiter-engine", jupiter},
      {"org.junit.vintage", "junit-vintage-engine", versions.containsKey("junit") ? jupiter : null},
    };
    Map<String, File> files = new HashMap<>();
    for (String[] part : parts) {
      if (part[2] != null && !versions.containsKey(part[1])) {
        files.put(part[1], resolve(new DefaultArtifact(part[0], part[1], "jar", part[2]), event, repositories));
      }
    }
    return files;
  }

  /** For a jar that cannot be had, the place where Maven would put it. */
  private static List<File> jacoco(MojoExecutionEvent event, RepositorySystem repositories) {
    LocalRepositoryManager local = event.getSession().getRepositorySession().getLocalRepositoryManager();
    List<File> jars = new ArrayList<>();
    boolean isMissing = false;
    for (String name : JACOCO) {
      DefaultArtifact artifact = new DefaultArtifact(name);
      File jar = isMissing ? null : resolve(artifact, event, repositories);
      isMissing = jar == null;
      jars.add(isMissing ? new File(local.getRepository().getBasedir(), local.getPathForLocalArtifact(artifact)) : jar);
    }
    return jars;
  }

  /** Null if it cannot be had. */
  private static File resolve(DefaultArtifact artifact, MojoExecutionEvent event, RepositorySystem repositories) {
    ArtifactRequest request = new ArtifactRequest(artifact, event.getProject().getRemoteProjectRepositories(), null);
    try {
      return repositories.resolveArtifact(event.getSession().getRepositorySession(), request).getArtifact().getFile();
    } catch (ArtifactResolutionException missing) {
      return null;
    }
  }
}
