import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from testhint.applying import apply, remember_check
from testhint.diff.tree import staged_tree
from testhint.edits import edit_between
from testhint.file_editor import Checked, FileEditor
from testhint.findings import Edit, Finding, Report
from testhint.index.index import Index
from testhint.index.store import Store
from testhint.problem import Problem

LINES = st.lists(st.sampled_from(["a", "b", "", "\té"]), min_size=1, max_size=6)


def edited(file, checked, *versions, encoding="utf-8"):
    editor = FileEditor(file, Checked(checked, encoding))
    for version in versions:
        editor.accept(editor.plan(edit_between("A.java", checked, version)))
    return editor.content()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(LINES, LINES, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["utf-8", "latin-1"]))
def test_an_edit_gives_the_new_text_in_the_line_ends_and_encoding_on_disk(tmp_path, old, new, end, encoding):
    file = tmp_path / "A.java"
    file.write_bytes(end.join([*old, "}"]).encode(encoding))
    result = edited(file, "\n".join([*old, "}"]), "\n".join([*new, "}"]), encoding=encoding)
    assert result == end.join([*new, "}"]).encode(encoding)


def test_an_insertion_repeats_the_line_above():
    edit = edit_between("A.java", "a\nb\n", "a\nnew\nb\n")
    assert (edit.start_line, edit.end_line, edit.text, edit.replaces) == (1, 1, "a\nnew\n", "a\n")


def test_edits_follow_lines_that_moved_and_share_their_imports(tmp_path):
    file, checked = tmp_path / "A.java", "import a.A;\none\ntwo\n"
    file.write_text(f"// unstaged\n{checked}")
    versions = [
        checked.replace("one", "1"),
        checked.replace("two", "2"),
        checked.replace(";\n", ";\nimport b.B;\n"),
        checked.replace(";\n", ";\nimport b.B;\nimport c.C;\n"),
    ]
    assert edited(file, checked, *versions) == b"// unstaged\nimport a.A;\nimport b.B;\nimport c.C;\n1\n2\n"


def test_an_edit_is_refused_where_its_lines_changed_or_another_edit_got_there_first(tmp_path):
    file = tmp_path / "A.java"
    file.write_text("one\nother\n")
    with pytest.raises(Problem, match=r"line 2 of A\.java has changed since the check"):
        edited(file, "one\ntwo\n", "one\n2\n")
    with pytest.raises(Problem, match="another edit changes line 1"):
        edited(file, "one\ntwo\n", "1\ntwo\n", "I\ntwo\n")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["keep", "replace", "insert", "remove"]), min_size=1), st.data())
def test_several_edits_keep_every_other_byte(tmp_path, steps, data):
    ends = [data.draw(st.sampled_from(["\n", "\r\n"])) for _ in steps]
    old = [f"line {number}{end}" for number, end in enumerate(ends)]
    new = [
        {"keep": line, "replace": f"other {line}", "insert": f"{line}after {line}", "remove": ""}[step]
        for line, step in zip(old, steps, strict=True)
    ]
    versions = ["".join([*old[:at], new[at], *old[at + 1 :]]) for at in range(len(old)) if new[at] != old[at]]
    (tmp_path / "A.java").write_bytes("".join(old).encode())
    assert edited(tmp_path / "A.java", "".join(old), *versions) == "".join(new).encode()


@pytest.mark.parametrize(
    ("old", "new"), [("a\r\nb", "a\r\nb\r\nc"), ("a\nb", "a"), ("\ufeffa\nb", "\ufeffa\nc")]
)
def test_a_missing_final_line_end_stays_missing(tmp_path, old, new):
    (tmp_path / "A.java").write_bytes(old.encode())
    assert edited(tmp_path / "A.java", old, new) == new.encode()


def test_an_insertion_is_made_once_and_never_inside_another_edit(tmp_path):
    file, checked = tmp_path / "A.java", "a\n}\nb\n"
    first, second = "a\n}\none\n}\nb\n", "a\n}\ntwo\n}\nb\n"
    file.write_text(first)
    with pytest.raises(Problem, match="has this edit already"):
        edited(file, checked, first)
    assert edited(file, checked, second) == b"a\n}\ntwo\n}\none\n}\nb\n"
    file.write_text(checked)
    with pytest.raises(Problem, match="another edit"):
        edited(file, checked, "a\nx\ny\n", first)


def test_what_the_encoding_cannot_hold_is_refused(tmp_path):
    (tmp_path / "A.java").write_text("a\n")
    with pytest.raises(Problem, match="cannot be written in latin-1"):
        edited(tmp_path / "A.java", "a\n", "名\n", encoding="latin-1")


def test_a_new_file_is_made_once_with_the_usual_permissions(repository):
    repository.stage({"Other.java": ""})
    edits = [Edit("new/A.java", 1, 1, f"class A {{ {name} }}\r\n") for name in ("one", "two")]
    findings = [
        Finding(str(id), "untested-change", "warning", "B.java", 1, 1, "", "passes", (edit,))
        for id, edit in enumerate(edits)
    ]
    remember_check(
        Index(staged_tree(repository.root), Store(), lambda path: "utf-8"), Report(findings=findings)
    )
    applied = apply(repository.root, [])
    assert (len(applied.done), len(applied.refused)) == (1, 1)
    assert repository.read("new/A.java") == edits[0].text
    assert len({(repository.root / path).stat().st_mode for path in ("new/A.java", "Other.java")}) == 1
