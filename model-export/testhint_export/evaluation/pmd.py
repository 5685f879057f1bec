"""PMD's missing-assertion rule, on the same tests."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from testhint_export.maven import class_path_of, run_java

PMD = "net.sourceforge.pmd:pmd-java:7.29.0"
COUNTER = Path(__file__).with_name("CountViolations.java")
_RULE = "category/java/bestpractices.xml/UnitTestShouldIncludeAssert"


def count_missing_assertions(files: Iterable[Path]) -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "files").write_text("\n".join(map(str, files)))
        return int(run_java(folder, class_path_of(folder, PMD), str(COUNTER), _RULE, "files"))
