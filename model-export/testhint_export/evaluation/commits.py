"""Picks real commits by their message and diff alone, and gives each build a clone of its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from testhint.diff.changes import Changes, range_changes
from testhint.diff.git import git, git_line
from testhint.diff.tree import Entry, Tree, committed_tree
from testhint.index.index import is_test_path
from testhint.index.tokens import is_literal, lex
from testhint.judge.files import digest

_MOST_ADDED_LINES = 300
_MOST_FROM_ONE_BUILD = 8
_LOGIC = re.compile(r" (?:if|for|while|case|catch|throw|&&|\|\||return(?! (?:this \. )?\w+ ;))(?= )")
_TEST = re.compile(r"@ (?:Parameterized)?Test |public void test")
_REFACTORS = re.compile(
    r"refactor|(?:\b|re)format|\brenam|clean|\bextract|simplif|\binlin|\btidy|reorder|sort members|whitespace"
    r"|indent|unused|redundant|unnecessary|\bfinal\b|style|polish|\bmov(?:e|ed|ing)\b|warning|diamond",
    re.IGNORECASE,
)
_CHANGES_BEHAVIOUR = re.compile(
    r"\b(?:fix(?!\w* (?:\w+ )?(?:warning|indent|format))|bug|add|support|implement|allow|new|feat|handl)",
    re.IGNORECASE,
)
_LOG_ENTRY = re.compile(r"^\0(\w+) (\w+) (.*)\n((?:\n?:.*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Commit:
    root: Path
    id: str
    parent: str
    title: str
    blobs: dict[str, tuple[str, str]]
    """By path, before and after. A file that is absent has only zeros."""

    def code(self, *, of_tests: bool) -> tuple[str, str]:
        """The tokens of the changed files, before and after, with spaces around each."""
        before, after = (
            " ".join(
                ["", *(" ".join(own) for path, own in side.items() if is_test_path(path) == of_tests), ""]
            )
            for side in self.tokens
        )
        return before, after

    @cached_property
    def tokens(self) -> list[dict[str, tuple[str, ...]]]:
        """Of each Java file, before and after."""
        sides = (
            {
                path: Entry("100644", blobs[side])
                for path, blobs in self.blobs.items()
                if path.endswith(".java") and blobs[side].strip("0")
            }
            for side in (0, 1)
        )
        return [
            {path: lex(text.decode("latin-1")) for path, text in Tree(self.root, side).read_all(side).items()}
            for side in sides
        ]

    @cached_property
    def changes(self) -> Changes:
        return range_changes(self.root, self.parent, self.id)

    @property
    def added_code(self) -> list[str]:
        """The new lines of main code that are neither comments nor imports."""
        added = {each.path: each.added for each in self.changes.files if not is_test_path(each.path)}
        return [
            line
            for path, content in self.changes.tree.read_all(added).items()
            for number, line in enumerate(content.decode("latin-1").split("\n"), 1)
            if number in added[path] and re.match(r"\s*(?!import |package )[^\s/*]", line)
        ]


def adds_logic_and_test(commit: Commit) -> bool:
    """More branches, throws or computed results in main code, and more tests."""
    if len({is_test_path(path) for path in commit.blobs if path.endswith(".java")}) < 2:
        return False
    return all(
        len(pattern.findall(after)) > len(pattern.findall(before))
        for pattern, (before, after) in (
            (_TEST, commit.code(of_tests=True)),
            (_LOGIC, commit.code(of_tests=False)),
        )
    )


def only_refactors(commit: Commit) -> bool:
    """Its title says so, and it changes only Java, brings no literal or logic, and keeps the tests."""
    if not _REFACTORS.search(commit.title) or _CHANGES_BEHAVIOUR.search(commit.title):
        return False
    if not all(path.endswith(".java") for path in commit.blobs):
        return False
    before, after = ({token for own in side.values() for token in own} for side in commit.tokens)
    old_tests, new_tests = (len(_TEST.findall(code)) for code in commit.code(of_tests=True))
    old_logic, new_logic = (Counter(_LOGIC.findall(code)) for code in commit.code(of_tests=False))
    new_logic.pop(" return", None)  # An extracted method has one more.
    return not any(map(is_literal, after - before)) and old_tests == new_tests and new_logic <= old_logic


def pick(root: Path, prefix: str, is_wanted: Callable[[Commit], bool]) -> Iterator[tuple[str, Commit]]:
    """Each with a name for its build. Setting one up is the main cost, so the most shared come first."""
    by_build = defaultdict[str, list[Commit]](list)
    for commit in _history(root, prefix):
        keeps_build = not any(map(_is_pom, commit.blobs))
        if keeps_build and is_wanted(commit) and 0 < len(commit.added_code) <= _MOST_ADDED_LINES:
            entries = committed_tree(root, commit.id).entries
            if f"{prefix}pom.xml" in entries:
                poms = [entries[path].blob for path in ("pom.xml", f"{prefix}pom.xml") if path in entries]
                by_build[digest(poms)[:8]].append(commit)
    for build, commits in sorted(by_build.items(), key=lambda each: -len(each[1])):
        yield from ((build, commit) for commit in reversed(commits[:_MOST_FROM_ONE_BUILD]))


def clone(root: Path, folder: Path) -> Path:
    """testhint keeps one set-up for each working tree."""
    if not folder.exists():
        git(root, "clone", "--quiet", "--shared", "--no-checkout", ".", str(folder.absolute()))
    return folder


def _is_pom(path: str) -> bool:
    return path.endswith("pom.xml")


def _history(root: Path, prefix: str) -> Iterator[Commit]:
    """The newest first, with neither merges nor the first commit."""
    options = ("--min-parents=1", "--max-parents=1", "--raw", "--no-abbrev", "--no-renames", "--full-diff")
    log = git_line(root, "log", *options, "--format=%x00%H %P %s", "--", f"{prefix}*.java") + "\n"
    for commit, parent, title, listing in _LOG_ENTRY.findall(log):
        files = re.findall(r"^:\d+ \d+ (\w+) (\w+) \w\t(.*)", listing, re.MULTILINE)
        yield Commit(root, commit, parent, title, {path: (old, new) for old, new, path in files})
