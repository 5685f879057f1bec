"""Turns Maven's report, and the files that it left in the copy, into a module and its classes."""

import os
import posixpath
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from testhint.diff.tree import blob_id
from testhint.judge.compiling.classfile import read_class
from testhint.judge.compiling.units import Compiled, Unit, names_in, origin_of
from testhint.judge.files import files_under
from testhint.judge.maven import javac, surefire
from testhint.judge.maven.inputs import Listing, plain_resources
from testhint.judge.maven.model import Module, Patterns, Resources, SourceSet, TestSettings
from testhint.judge.maven.poms import is_inside, pom_of
from testhint.judge.maven.report import Compile, CopiedResources, Line, Project, Step, Surefire, present
from testhint.judge.worker.jdk import Jdk
from testhint.judge.workspace import Workspace

_MAX_FILES = 2000
_MAX_BYTES = 100 << 20

L = TypeVar("L", bound=Line)


class Harvest:
    def __init__(self, workspace: Workspace, listing: Listing, lines: Sequence[Line], jdk: Jdk) -> None:
        self._workspace, self._listing, self._lines = workspace, listing, lines
        self._project = self._all(Project)[-1]
        self.module = self._describe(jdk)
        self.compiled = {each.name: Compiled() for each in self.module.source_sets}

    def _all(self, kind: type[L]) -> list[L]:
        return [line for line in self._lines if isinstance(line, kind)]

    def _relative(self, paths: Iterable[str]) -> list[str]:
        """Those of the paths that are in the copy."""
        found = (self._workspace.relative(str(Path(self._project.folder, path))) for path in paths)
        return [path for path in dict.fromkeys(found) if path is not None]

    def _describe(self, jdk: Jdk) -> Module:
        workspace, project = self._workspace, self._project
        [folder] = self._relative([project.folder])
        sets = [javac.source_set(workspace, folder, *each, jdk) for each in enumerate(self._all(Compile))]
        # A build that skips its tests by default has only skipped executions.
        executions = [each for each in self._all(Surefire) if not surefire.is_skipped(each)]
        settings = [
            surefire.settings_of(workspace, each, sets, jdk) for each in executions or self._all(Surefire)
        ]
        roots = self._relative(map(os.path.realpath, project.main_roots + project.test_roots))
        empty_roots = [root for root in roots if not any(root in each.roots for each in sets)]
        if sets and settings and not any(each.is_test for each in sets):
            test_roots = self._relative(project.test_roots)
            sets.append(javac.first_tests(workspace, sets[0], test_roots, settings[0].class_path))
        upstream = self._relative(project.upstream)
        named = self._relative(file for step in self._all(Step) for file in step.files)
        jacoco = next((line.jacoco for line in self._all(Surefire)), [])
        used = _class_paths(sets, settings) + [each.jdk.tool("javac") for each in sets] + jacoco
        return Module(
            folder=folder,
            build_folder=javac.inside_copy(workspace, project.build_folder),
            upstream=upstream,
            source_sets=sets,
            empty_roots=empty_roots,
            resources=[each for line in self._all(CopiedResources) for each in self._resources(line)],
            test_settings=settings,
            named_inputs=[path for path in named if not is_inside(folder, path)]
            + list(map(pom_of, upstream)),
            outside_files=[path for path in dict.fromkeys(used) if workspace.relative(path) is None],
            jacoco=tuple(jacoco),
            rewritten=set(),
            products={},
        )

    def _resources(self, line: CopiedResources) -> list[Resources]:
        patterns = Patterns(present(line.includes), present(line.excludes))
        outputs = self._relative([str(Path(line.output, line.target_path))])
        folders = self._relative([line.directory]) if line.directory else []
        return [
            Resources(folder, patterns, output, line.filtered) for folder in folders for output in outputs
        ]

    def collect(self) -> None:
        """Stores the build's outputs, and finds the source of each class."""
        module, entries = self.module, self._listing.entries
        files = {path for folder in self._output_folders() for path in self._files(folder)}
        module.products = {path: self._store(path) for path in sorted(files.difference(entries))}
        for target, source in plain_resources(module, self._listing).items():
            if module.products.get(target) == entries[source].blob:
                del module.products[target]
            else:
                module.named_inputs.append(source)
        checksums = {
            self._workspace.relative(file): checksum
            for line in self._all(Compile)
            for file, checksum in line.checksums.items()
        }
        # The innermost output first: that of a multi-release jar lies inside the main one.
        for source_set in sorted(module.source_sets, key=lambda each: -len(each.output)):
            units = self._units(source_set)
            self.compiled[source_set.name].units = units
            for source, unit in units.items():
                classes = (path for path in unit.files if path.endswith(".class"))
                if any(checksums.get(path) != zlib.crc32(self._read(path)) for path in classes):
                    module.rewritten.add(source)

    def note_use_by(self, others: Iterable[SourceSet]) -> None:
        """A module that its siblings use as a jar, or as a processor, changes only when Maven runs."""
        module = self.module
        used = self._relative(entry for each in others for entry in each.class_path)
        jars = [path for path in used if is_inside(path, module.build_folder) and path.endswith(".jar")]
        module.products |= {jar: self._store(jar) for jar in jars}
        for main in (each for each in module.source_sets if not each.is_test):
            is_processor = main.output in used and self._files(f"{main.output}/{javac.PROCESSOR_LIST}")
            if jars or is_processor:
                module.rewritten.update(self.compiled[main.name].units)

    def _output_folders(self) -> list[str]:
        module = self.module
        sets = module.source_sets
        used = self._relative(_class_paths(sets, module.test_settings))
        generated = self._relative(filter(None, (each.option("-s") for each in sets)))
        return [
            *(folder for each in sets for folder in (each.output, *each.roots)),
            *(each.output for each in module.resources),
            *(path for path in used + generated if is_inside(path, module.build_folder)),
            *self._other_products(),
        ]

    def _other_products(self) -> list[str]:
        """Tests may read what other steps left in the build folder. Whole toolchains are not kept."""
        copy, folder = self._workspace.copy, self.module.build_folder
        children = [
            f"{folder}/{child.name}" for child in (copy / folder).glob("*") if child.name != "maven-status"
        ]
        sizes = {child: [(copy / path).stat().st_size for path in self._files(child)] for child in children}
        return [child for child, each in sizes.items() if len(each) <= _MAX_FILES and sum(each) <= _MAX_BYTES]

    def _units(self, source_set: SourceSet) -> dict[str, Unit]:
        """A source that has no class here is left for the worker to compile."""
        products, entries = self.module.products, self._listing.entries
        found = (path for root in source_set.roots for path in self._files(root))
        sources = [path for path in found if self.module.owner(path) is source_set]
        folders = self._relative(filter(None, [source_set.option("-s")]))
        generated = [path for folder in folders for path in self._files(folder) if path in products]
        by_name = defaultdict(list)
        for path in sources + generated:
            by_name[posixpath.basename(path)].append(path)
        origins = {path: origin_of(path, sources) for path in generated}
        files = defaultdict(list)
        for path, origin in origins.items():
            files[origin].append(path)
        for path in self._files(source_set.output):
            if path.endswith(".class") and path in products and (source := self._source_of(path, by_name)):
                files[origins.get(source, source)].append(path)
        blobs = {path: entries[path].blob if path in entries else products[path] for path in sources}
        return {
            source: Unit(
                blobs[source],
                {path: products.pop(path) for path in paths},
                names=names_in(
                    self._read(source).decode(source_set.encoding, "replace"), map(self._read, paths)
                ),
            )
            for source, paths in files.items()
            if source and any(path.endswith(".class") for path in paths)
        }

    def _source_of(self, path: str, by_name: dict[str, list[str]]) -> str | None:
        if not (parsed := read_class(self._read(path))):
            return None
        name = parsed.source_file or posixpath.basename(parsed.name).partition("$")[0] + ".java"
        expected = posixpath.join("/", posixpath.dirname(parsed.name), name)
        candidates = by_name.get(name, [])
        # javac lets a file lie in another folder than its package's.
        matching = [each for each in candidates if f"/{each}".endswith(expected)] or candidates
        return min(matching, key=len) if matching else None

    def _files(self, path: str) -> list[str]:
        copy = self._workspace.copy
        found = [path] if (copy / path).is_file() else files_under(copy, path)
        return [each for each in found if (copy / each).is_file()]

    def _read(self, path: str) -> bytes:
        return (self._workspace.copy / path).read_bytes()

    def _store(self, path: str) -> str:
        content = self._read(path)
        self._workspace.store(blob := blob_id(content), content)
        return blob


def _class_paths(sets: Sequence[SourceSet], settings: Sequence[TestSettings]) -> list[str]:
    paths = [each.class_path for each in sets] + [each.class_path for each in settings]
    return [entry for path in paths for entry in path]
