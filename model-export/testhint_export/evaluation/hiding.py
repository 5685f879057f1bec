"""Makes a commit that lacks its author's test changes, where the rest of it still builds and passes."""

from collections.abc import Iterable, Mapping

from testhint.diff.changes import Changes
from testhint.diff.git import IDENTITY, git, git_line
from testhint.flags.related import test_classes
from testhint.index.index import is_test_path
from testhint.index.scope import Scope
from testhint.index.source import COMMENTS, Source
from testhint.index.testcases import id_of, tests_in
from testhint.index.tokens import lex
from testhint.judge.judge import Judge
from testhint.judge.trials import TestId, Trial
from testhint.project import Project
from testhint.targets import old_sources


class Unfit(Exception):
    """Why a commit cannot be used."""


def changed_tests(project: Project, changes: Changes) -> list[Scope]:
    return [
        test
        for each in changes.files
        if is_test_path(each.path)
        for test in tests_in(project.members, project.index.readable_source(each.path), each.added)
    ]


def require_build(judge: Judge, changes: Changes) -> None:
    if reason := next(filter(None, (judge.unavailable(each.path) for each in changes.files)), None):
        raise Unfit(f"it does not build: {reason}")
    if (outcome := judge.run(Trial())).status != "compiles":
        raise Unfit(f"it does not build: {outcome.reason or outcome.diagnostics[0].message}")


def hide_tests(project: Project, judge: Judge, changes: Changes, parent: str) -> str:
    """Gives the new commit. Raises Unfit."""
    if any(is_test_path(each.path) for each in changes.deleted):
        raise Unfit("it moves or deletes tests")
    olds = old_sources(project.index, [*changes.files, *changes.deleted])
    earlier = {each.path: "" for each in changes.files} | {old.path: old.text for old in olds.values()}
    hidden = {path: text for path, text in earlier.items() if is_test_path(path)}
    new = [test for test in changed_tests(project, changes) if test.name not in lex(hidden[test.source.path])]
    if not new:
        raise Unfit("it adds no test")
    if (own := judge.run(Trial(tests=_classes(project, hidden)))).status != "passes":
        failure = next((each.failure.message for each in own.results if each.failure), own.reason)
        raise Unfit(f"its own tests do not pass: {failure}")
    old_main = {path: text for path, text in earlier.items() if path not in hidden}
    if judge.run(Trial(old_main, tuple(map(id_of, new)))).status not in ("fails", "does-not-compile"):
        raise Unfit("its new tests pass without it")

    # An old test that the change breaks is kept as the author mended it, with the helpers that it may need.
    if broken := _broken_files(project, judge, hidden):
        helpers = [path for path in hidden if not any(test.source.path == path for test in new)]
        for path in hidden.keys() & {*broken, *helpers}:
            hidden[path] = without_tests(project.index.source(path), new)
        if _broken_files(project, judge, hidden):
            raise Unfit("the old tests need the new ones")
    return _commit(project, changes, hidden, parent)


def _classes(project: Project, paths: Iterable[str]) -> tuple[TestId, ...]:
    return tuple(each for path in paths for each in test_classes(project.members, path))


def _broken_files(project: Project, judge: Judge, texts: Mapping[str, str]) -> set[str]:
    outcome = judge.run(Trial(texts))
    if outcome.status == "compiles":
        outcome = judge.run(Trial(texts, _classes(project, filter(texts.get, texts))))
    failing = {each.test.path for each in outcome.results if each.status == "fails"}
    return failing.union(each.path for each in outcome.diagnostics)


def without_tests(source: Source, tests: Iterable[Scope]) -> str:
    text = source.text
    for node in reversed([test.node for test in tests if test.source.path == source.path]):
        above = node.prev_sibling
        start = above.start_byte if above and above.type in COMMENTS else node.start_byte
        text = text[:start].rstrip() + text[node.end_byte :]
    return text


def _commit(project: Project, changes: Changes, texts: Mapping[str, str], parent: str) -> str:
    """An empty text deletes its file."""
    root = project.tree.root
    git(root, "read-tree", str(changes.commit))
    for path, text in texts.items():
        content = text.encode(project.index.encoding_of(path), "replace")
        blob = git(root, "hash-object", "-w", "--stdin", stdin=content).decode().strip()
        entry = f"{'100644' if text else '0'} {blob}\t{path}\n"
        git(root, "update-index", "--index-info", stdin=entry.encode())
    tree = git_line(root, "write-tree")
    commit = git_line(root, *IDENTITY, "commit-tree", tree, "-p", parent, "-m", "Without its tests")
    git(root, "tag", "--force", f"hidden-{changes.commit:.8}", commit)
    return commit
