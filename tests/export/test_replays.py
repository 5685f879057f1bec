from testhint_export.evaluation.commits import adds_logic_and_test, only_refactors, pick
from testhint_export.evaluation.journal import Journal

MAIN, TEST = "src/main/java/A.java", "src/test/java/ATest.java"


def test_commits_are_picked_by_title_and_diff(repository):
    def commit(title, files):
        repository.stage(files)
        repository.git("commit", "--quiet", f"--message={title}")

    commit("Start", {"pom.xml": "", MAIN: "int f(int a) {\nreturn a;\n}\n", TEST: "@Test void one() {}\n"})
    two = "@Test void one() {}\n@Test void two() {}\n"
    commit("Guard", {MAIN: "int f(int a) {\nif (a < 0) a = 0;\nreturn a;\n}\n", TEST: two})
    commit("Rename a", {MAIN: "int f(int b) {\nif (b < 0) b = 0;\nreturn b;\n}\n"})
    commit("Clean up", {MAIN: "int f(int b) {\nif (b < 1) b = 0;\nreturn b;\n}\n"})
    commit(
        "A getter",
        {MAIN: repository.read(MAIN) + "int g() { return x; }\n", TEST: two + "@Test void g() {}\n"},
    )
    titles = [
        [each.title for _, each in pick(repository.root, "", kind)]
        for kind in (adds_logic_and_test, only_refactors)
    ]
    assert titles == [["Guard"], ["Rename a"]]


def test_a_journal_does_each_piece_of_work_once(tmp_path):
    assert Journal(tmp_path / "done.jsonl", int).get("first", lambda: 1) == 1
    again = Journal(tmp_path / "done.jsonl", int)
    assert [again.get(key, lambda: 2) for key in ("first", "second")] == [1, 2]
