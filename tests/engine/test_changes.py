import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from testhint.diff.changes import path_changes, range_changes, staged_changes
from testhint.judge.submodules import with_submodules
from testhint.problem import UsageProblem
from tests.repositories import Repository


def numbered(*numbers):
    return "".join(f"int line{number};\n" for number in numbers)


def added(changes):
    return {each.path: sorted(each.added) for each in changes.files}


def test_only_what_is_staged_counts(repository):
    repository.commit({"A.java": numbered(1, 2), "notes.txt": ""})
    repository.stage({"A.java": numbered(1, 9, 2), "notes.txt": "new"})
    repository.write({"A.java": numbered(7, 8, 1, 9, 2)})
    changes = staged_changes(repository.root)
    assert added(changes) == {"A.java": [2]}
    assert changes.tree.read("A.java").decode() == numbered(1, 9, 2)


def test_the_first_commit_is_all_new(repository):
    repository.stage({"A.java": numbered(1, 2)})
    assert added(staged_changes(repository.root)) == {"A.java": [1, 2]}


@pytest.mark.parametrize(
    "path",
    [
        "a b/x b/A.java",
        'q"uote/A.java',
        "größe/日本.java",
        "new\nline/A.java",
        "-x/[A].java",
        os.fsdecode(b"\xff/A.java"),
    ],
)
def test_any_legal_path(repository, path):
    repository.commit({path: numbered(1)})
    repository.stage({path: numbered(1, 2)})
    assert added(staged_changes(repository.root)) == {path: [2]}


def test_user_configuration_changes_nothing(repository, monkeypatch):
    repository.commit({"sub/A.java": numbered(1, 2, 3), ".gitattributes": "*.java -diff\n"})
    for setting in (
        "color.ui=always",
        "diff.noprefix=true",
        "diff.external=false",
        "diff.context=9",
        "diff.interHunkContext=9",
        "diff.renames=copies",
    ):
        repository.git("config", *setting.split("="))
    repository.stage({"sub/A.java": numbered(8, 1, 2, 3, 9)})
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u5")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert added(staged_changes(repository.root)) == {"sub/A.java": [1, 5]}


def test_renames_deletions_links_and_reindenting(repository):
    repository.commit(
        {"Old.java": numbered(*range(20)), "Gone.java": "class Gone {}", "Flat.java": " int a;\n"}
    )
    repository.git("mv", "Old.java", "New.java")
    repository.git("rm", "--quiet", "Gone.java")
    (repository.root / "Link.java").symlink_to("New.java")
    repository.stage({"New.java": numbered(*range(20), 99), "Flat.java": "\tint a;\r\n"})
    changes = staged_changes(repository.root)
    assert added(changes) == {"New.java": [21]}
    assert changes.files[0].old_path == "Old.java"
    assert [each.path for each in changes.deleted] == ["Gone.java", "Old.java"]


def test_a_merge_counts_only_what_neither_parent_has(repository):
    repository.commit({"A.java": numbered(1)})
    repository.git("switch", "--quiet", "--create", "other")
    repository.commit({"A.java": numbered(1, 2), "B.java": numbered(5)})
    repository.git("switch", "--quiet", "main")
    repository.commit({"A.java": numbered(1, 3)})
    repository.git("merge", "other", check=False)
    repository.stage({"A.java": numbered(1, 2, 3, 4)})
    assert added(staged_changes(repository.root)) == {"A.java": [4]}


def test_a_range_starts_where_the_branch_left(repository):
    repository.commit({"A.java": numbered(1)})
    repository.git("switch", "--quiet", "--create", "work")
    head = repository.commit({"A.java": numbered(1, 2)})
    repository.git("switch", "--quiet", "main")
    repository.commit({"B.java": numbered(1)})
    repository.git("switch", "--quiet", "work")
    changes = range_changes(repository.root, "main")
    assert (added(changes), changes.commit) == ({"A.java": [2]}, head)
    with pytest.raises(UsageProblem, match="nowhere is not a commit"):
        range_changes(repository.root, "nowhere")


def test_paths_are_read_from_disk(repository):
    repository.commit({"src/A.java": numbered(1), "B.java": "", ".gitignore": "Ignored.java"})
    repository.write({"src/A.java": numbered(2), "src/New.java": "", "src/Ignored.java": ""})
    changes = path_changes(repository.root, [repository.root / "src"])
    assert [each.path for each in changes.files] == ["src/A.java", "src/New.java"]
    assert changes.tree.read("src/A.java").decode() == numbered(2)
    with pytest.raises(UsageProblem, match="outside the repository"):
        path_changes(repository.root, [repository.root.parent])


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from(["keep", "add", "remove"]), max_size=12),
    st.sampled_from(["\n", "\r\n", "\f\n"]),
    st.booleans(),
)
def test_added_lines_are_those_that_were_added(repository, steps, end, has_final_end):
    def text(without):
        lines = [f"++ diff --git {number}" for number, step in enumerate(steps) if step != without]
        return end.join([*lines, "last"]) + end * has_final_end

    repository.commit({"A.java": text("add")})
    repository.stage({"A.java": text("remove")})
    remaining = [step for step in steps if step != "remove"]
    assert added(staged_changes(repository.root)).get("A.java", []) == [
        number for number, step in enumerate(remaining, 1) if step == "add"
    ]


@pytest.mark.parametrize(
    ("new", "changed"), [('\tf("a b",  x);', []), (' f("a  b", x);', [2]), ('\tf("a\tb", x);', [2])]
)
def test_spaces_count_only_inside_strings(repository, new, changed):
    repository.commit({"A.java": ' one;\n f("a b", x);\n'})
    repository.stage({"A.java": f"\tone;\n{new}\n"})
    assert added(staged_changes(repository.root)).get("A.java", []) == changed


def test_a_file_with_conflicts_is_reported(repository):
    repository.commit({"A.java": numbered(1)})
    repository.git("switch", "--quiet", "--create", "other")
    repository.commit({"A.java": numbered(2)})
    repository.git("switch", "--quiet", "main")
    repository.commit({"A.java": numbered(3)})
    repository.git("merge", "other", check=False)
    assert "conflicts" in staged_changes(repository.root).unreadable["A.java"]
    repository.write({"B.java": numbered(1)})
    repository.git("add", "B.java")
    changes = staged_changes(repository.root)
    assert (added(changes), list(changes.unreadable)) == ({"B.java": [1]}, ["A.java"])


def test_a_submodule_is_read_inside_a_hook(repository, tmp_path, monkeypatch):
    inner = Repository(tmp_path / "inner")
    inner.commit({"data.txt": "inner"})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", str(inner.root), "inner")
    monkeypatch.setenv("GIT_DIR", str(repository.root / ".git"))
    assert with_submodules(staged_changes(repository.root).tree).read("inner/data.txt") == b"inner"
