package testhint;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Makes named modules of the project's classes, with the tests patched in as Surefire does it. */
final class ProjectModules implements ModuleFinder {
  private final Map<String, ModuleReference> modules = new HashMap<>();

  /** The first module of the request is the one under test. */
  static void define(ClassLoader loader, Request request) throws IOException {
    ProjectModules finder = new ProjectModules();
    List<String> folders = request.all("module");
    Set<String> testPackages = packages(Paths.get(request.one("patch")));
    String tested = finder.add(Paths.get(folders.get(0)), testPackages);
    for (String sibling : folders.subList(1, folders.size())) {
      finder.add(Paths.get(sibling), Set.of());
    }
    ModuleLayer boot = ModuleLayer.boot();
    Configuration resolved = boot.configuration().resolve(finder, ModuleFinder.of(), finder.modules.keySet());
    ModuleLayer.Controller layer = ModuleLayer.defineModules(resolved, List.of(boot), name -> loader);
    Module module = layer.layer().findModule(tested).get();
    for (ClassLoader outer = loader; outer != null; outer = outer.getParent()) {
      Module unnamed = outer.getUnnamedModule();
      // Siblings too, since their measured classes call Hits.
      layer.layer().modules().forEach(each -> layer.addReads(each, unnamed));
      testPackages.forEach(name -> layer.addOpens(module, name, unnamed));
    }
  }

  private String add(Path folder, Set<String> patched) throws IOException {
    Set<String> packages = packages(folder);
    packages.addAll(patched);
    ModuleDescriptor descriptor;
    try (InputStream in = Files.newInputStream(folder.resolve("module-info.class"))) {
      descriptor = ModuleDescriptor.read(in, () -> packages);
    }
    modules.put(
        descriptor.name(),
        new ModuleReference(descriptor, folder.toUri()) {
          @Override
          public ModuleReader open() throws IOException {
            return ModuleFinder.of(folder).findAll().iterator().next().open();
          }
        });
    return descriptor.name();
  }

  private static Set<String> packages(Path folder) throws IOException {
    Set<String> packages = new HashSet<>();
    try (Stream<Path> files = Files.walk(folder)) {
      files
          .filter(file -> file.toString().endsWith(".class"))
          .map(file -> folder.relativize(file.getParent()).toString().replace(File.separatorChar, '.'))
          .filter(name -> !name.isEmpty() && !name.contains("-"))
          .forEach(packages::add);
    }
    return packages;
  }

  @Override
  public Optional<ModuleReference> find(String name) {
    return Optional.ofNullable(modules.get(name));
  }

  @Override
  public Set<ModuleReference> findAll() {
    return new HashSet<>(modules.values());
  }
}
