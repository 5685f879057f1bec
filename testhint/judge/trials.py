"""What the judge is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["passes", "fails", "compiles", "does-not-compile", "skipped"]
"""`compiles`: no test was asked for, or none could run. `skipped`: not even compiled."""
NOT_A_UNIT_TEST = "`mvn test` does not run this class, so it is only compiled. Run it with Maven."


@dataclass(frozen=True)
class TestId:
    __test__ = False

    path: str
    """The source file of the class."""
    class_name: str
    """The binary name, such as shop.CartTest$WhenEmpty."""
    method: str | None = None
    """None for every test of the class. A name covers all its overloads and parameter sets."""


@dataclass(frozen=True)
class Trial:
    """Compile the tree with some files replaced or added, then run tests in the order given."""

    sources: Mapping[str, str] = field(default_factory=dict)
    """Whole texts by path, of main or test code."""
    tests: tuple[TestId, ...] = ()
    stop_at_failure: bool = False
    """Tests after the first that fails are not run. A class that is asked for whole runs to its end."""
    own_jvm: bool = False
    """Each test gets a new JVM, as under Maven. It costs about a second, and shares no library's state."""
    control: Mapping[str, str] = field(default_factory=dict)
    """Sources with which the tree's failing tests may pass, such as the code before the change.

    It saves time and changes no verdict: if they do pass, a new JVM need not confirm the failure.
    """
    cover: tuple[str, ...] = ()
    """Main source files whose lines and branches are measured, unless `sources` changes them."""
    lenient: bool = False
    """For sources that nobody will commit, such as a planted fault: -Werror and Error Prone are left out."""


@dataclass(frozen=True)
class MethodVariant:
    """Another version of one test method."""

    declaration: str
    """From its first annotation to its closing brace."""
    imports: tuple[str, ...] = ()
    """Whole import declarations that the file lacks."""


@dataclass(frozen=True)
class Diagnostic:
    """An error of the compiler. Lines and columns count characters from 1."""

    path: str
    line: int
    column: int
    message: str


@dataclass(frozen=True)
class Failure:
    exception: str
    """The qualified name of what was thrown, or "timeout", "exit" or "crash"."""
    message: str
    frames: tuple[tuple[str, int], ...] = ()
    """Class and line, innermost first, in the project's own classes only."""


@dataclass(frozen=True)
class Coverage:
    """What one test ran of the measured files, with its class's set-up and static initialisers.

    JaCoCo notes code when it reaches the next probe, so it misses a line whose call throws, and may miss
    those just before it. A test that hangs or ends the JVM has no coverage of its own.
    """

    lines: frozenset[tuple[str, int]] = frozenset()
    """The path and number of each line that ran at least in part."""
    probes: frozenset[tuple[str, int]] = frozenset()
    """Opaque, for `Judge.lines_run`. They hold for one version of a source, in any process."""


@dataclass(frozen=True)
class LineRun:
    ran: bool
    branches_taken: int
    branches: int


@dataclass(frozen=True)
class TestResult:
    __test__ = False

    test: TestId
    status: Literal["passes", "fails", "skipped"]
    seconds: float = 0.0
    failure: Failure | None = None
    """Also set for a skipped test that timed out before it was ever seen to pass."""
    reason: str = ""
    """Why it was skipped."""
    coverage: Coverage = Coverage()

    @property
    def frames(self) -> tuple[tuple[str, int], ...]:
        return self.failure.frames if self.failure else ()


@dataclass(frozen=True)
class Observation:
    """A value that a test handed to `testhint.Probe.see`."""

    type_name: str
    """The qualified name of its class, or "null"."""
    literal: str | None
    """Java source for a null, primitive, string or enum constant."""
    elements: tuple["Observation", ...] | None = None
    """The content of a short array or collection."""
    parts: tuple[tuple[str, "Observation"], ...] = ()
    """From `Probe.explore`: what can be read from the value, each with the Java that reads it."""
    identity: int = field(default=0, compare=False)
    """The same, within a run, for the same object."""


@dataclass(frozen=True)
class Outcome:
    status: Status
    reason: str = ""
    """Why some or all of the trial was not carried out, with the remedy."""
    diagnostics: tuple[Diagnostic, ...] = ()
    results: tuple[TestResult, ...] = ()
    """One for each test method that was reached."""
    observations: tuple[Observation, ...] = ()

    @property
    def lacks_throws_clause(self) -> bool:
        return any("unreported exception" in each.message for each in self.diagnostics)
