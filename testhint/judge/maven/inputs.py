"""Which files can change what Maven would say or make, and which the worker takes care of itself."""

import os
import posixpath
import re
import shutil
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from testhint.diff.tree import Entry
from testhint.judge.files import digest, stamp_of
from testhint.judge.maven.model import Module, below
from testhint.judge.maven.poms import folders_above, is_inside
from testhint.judge.worker.jdk import java_code_version

_SETTINGS = ("pom.xml", ".mvn", "mvnw", "lombok.config")
_USER_SETTINGS = (".m2/settings.xml", ".m2/toolchains.xml", ".mavenrc")
_DOCUMENTS = re.compile(
    r"src/(site|changes|docs?|it|main/(javadoc|asciidoc))/.*|.*\.(md|adoc)|.*/package\.html"
)


class Listing:
    """A tree's files, quick to list by folder."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self._paths = sorted(entries)

    def under(self, path: str) -> list[str]:
        if path in self.entries:
            return [path]
        if not path:
            return self._paths
        # "0" is the character after "/".
        return self._paths[bisect_left(self._paths, path + "/") : bisect_left(self._paths, path + "0")]


def surroundings(maven_arguments: Sequence[str]) -> str:
    """Names all that Maven's answer depends on outside the tree."""
    variables = [os.environ.get(name) for name in ("JAVA_HOME", "MAVEN_ARGS", "MAVEN_OPTS")]
    files = [shutil.which("mvn"), shutil.which("java"), *(Path.home() / path for path in _USER_SETTINGS)]
    stamps = [stamp_of(Path(file).resolve()) for file in files if file]
    return digest(list(maven_arguments), variables, stamps, java_code_version("extension"))


def fingerprint(module: Module, listing: Listing, outside: str) -> str:
    contents = [(path, listing.entries[path].blob) for path in sorted(set(_inputs(module, listing)))]
    # A new class beside one that the build rewrites may be rewritten too.
    watched = {posixpath.dirname(path) for path in module.rewritten}.union(module.empty_roots)
    names = [[path for path in listing.under(folder) if path.endswith(".java")] for folder in sorted(watched)]
    return digest(outside, contents, names, [stamp_of(file) for file in module.outside_files])


def _inputs(module: Module, listing: Listing) -> Iterator[str]:
    for folder in folders_above(posixpath.join(module.folder, "pom.xml")):
        for name in _SETTINGS:
            yield from listing.under(posixpath.join(folder, name))
    yield from module.rewritten.intersection(listing.entries)
    roots = [root for each in module.source_sets for root in each.roots] + module.empty_roots
    for named in module.named_inputs:
        yield from (path for path in listing.under(named) if not _is_plain_source(path, roots))
    copied = set()
    for source, _target, filtered in _resources(module, listing):
        copied.add(source)
        if filtered:
            yield source
    for folder in {posixpath.join(module.folder, "src"), *roots}:
        for path in listing.under(folder):
            if not (_is_plain_source(path, roots) or path in copied or _is_document(path, module)):
                yield path


def _is_plain_source(path: str, roots: Sequence[str]) -> bool:
    is_java = path.endswith(".java") and not path.endswith("module-info.java")
    return is_java and any(is_inside(path, root) for root in roots)


def _is_document(path: str, module: Module) -> bool:
    return bool(_DOCUMENTS.fullmatch(below(path, module.folder)))


def _resources(module: Module, listing: Listing) -> Iterator[tuple[str, str, bool]]:
    for resources in module.resources:
        for path in listing.under(resources.folder):
            if target := resources.target(path):
                yield path, target, resources.filtered


def plain_resources(module: Module, listing: Listing) -> dict[str, str]:
    """By target, the source of each resource that Maven only copies."""
    return {target: source for source, target, filtered in _resources(module, listing) if not filtered}
