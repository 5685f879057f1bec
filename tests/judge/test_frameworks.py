"""Each test framework, in one reactor so that Maven runs once."""

import pytest

from testhint.diff.tree import staged_tree
from testhint.judge.confinement.sandbox import mechanism
from testhint.judge.doctor import examine
from testhint.judge.trials import MethodVariant
from tests.judge.projects import (
    JUPITER,
    VINTAGE,
    covered_lines,
    java_main,
    java_test,
    judging,
    named,
    span_of,
    statuses,
    trial,
    verdicts,
)
from tests.poms import JUNIT_4, JUNIT_5, dependency, pom
from tests.repositories import Repository

TEST_NG = "import static org.testng.Assert.*; import org.testng.annotations.*;"
GOOD = "public void testGood() {}"
BODY = f"@Test {GOOD}\n@Test public void testBad() {{ new Shelf().left(); fail(); }}\n"
SHELF = "final class Shelf {\n int left() { return 0; }\n int sold() { return 1; } }"
SLOW = "@org.junit.experimental.categories.Category(Runnable.class)"
MOCKITO = dependency("org.mockito:mockito-junit-jupiter:5.20.0")
OLD_MOCKS = {
    "mockito-1.9": ("org.mockito:mockito-core:1.9.5", "org.mockito.Mockito.mock"),
    "mockito-1.10": ("org.mockito:mockito-all:1.10.19", "org.mockito.Mockito.mock"),
    "easymock": ("org.easymock:easymock:3.4", "org.easymock.EasyMock.createMock"),
}

MODULES = {
    "junit3": (
        pom("junit3", dependencies=[dependency("junit:junit:3.8.2")]),
        BODY.replace("@Test ", ""),
        "",
    ),
    "junit4": (
        pom("junit4", dependencies=[JUNIT_4], surefire="<excludedGroups>java.lang.Runnable</excludedGroups>"),
        BODY + f"@Test @Ignore public void off() {{}} @Test {SLOW} public void slow() {{}}"
        "@Test public void unsure() { Assume.assumeTrue(false); }",
        VINTAGE,
    ),
    "junit5": (
        pom("junit5", dependencies=[JUNIT_5, MOCKITO], surefire="<excludedGroups>slow</excludedGroups>"),
        BODY + '@Test @Tag("slow") void slow() {}',
        JUPITER,
    ),
    "junit5-api": (
        pom("junit5-api", dependencies=[dependency("org.junit.jupiter:junit-jupiter-api:5.8.2")]),
        BODY,
        JUPITER,
    ),
    "junit6": (
        pom("junit6", dependencies=[dependency("org.junit.jupiter:junit-jupiter:6.0.3")]),
        BODY,
        JUPITER,
    ),
    "vintage": (
        pom("vintage", dependencies=[JUNIT_5, dependency("org.junit.vintage:junit-vintage-engine:5.14.5")]),
        BODY,
        VINTAGE,
    ),
    "testng": (
        pom("testng", dependencies=[dependency("org.testng:testng:7.10.2")]),
        BODY
        + "@Test(enabled = false) public void off() {}"
        + '@Test(dependsOnMethods = "testGood") public void later() {}',
        TEST_NG,
    ),
}


def basic_test(name):
    _pom, body, imports = MODULES[name]
    heading = "public class BasicTest extends junit.framework.TestCase" if name == "junit3" else ""
    return java_test("BasicTest", body, imports, heading, module=f"{name}/")


@pytest.fixture(scope="module")
def reactor(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("frameworks"))
    files = {"pom.xml": pom("all", dependencies=[], modules=[*MODULES, *OLD_MOCKS, "no-agents"])}
    no_agents = "<argLine>-XX:-EnableDynamicAgentLoading</argLine>"
    files["no-agents/pom.xml"] = pom("no-agents", dependencies=[JUNIT_5, MOCKITO], surefire=no_agents)
    files |= java_test("PlainTest", "@Test void runs() {}", module="no-agents/")
    for name, (library, _mocking) in OLD_MOCKS.items():
        opened = "<argLine>--add-opens java.base/java.lang=ALL-UNNAMED</argLine>"
        files[f"{name}/pom.xml"] = pom(name, dependencies=[JUNIT_4, dependency(library)], surefire=opened)
        files |= java_test("PlainTest", "@Test public void runs() {}", VINTAGE, module=f"{name}/")
    for name, (text, *_rest) in MODULES.items():
        files |= {f"{name}/pom.xml": text} | basic_test(name) | java_main("Shelf", SHELF, f"{name}/")
    repository.commit(files)
    return repository


@pytest.fixture
def judge(reactor):
    with judging(reactor) as judge:
        yield judge


@pytest.mark.parametrize("name", MODULES)
def test_passing_failing_and_absent_tests_and_variants(judge, name):
    module = f"{name}/"
    asked = trial("BasicTest#testGood", "BasicTest#testBad", "BasicTest#absent", module=module)
    expected = {"testGood": "passes", "testBad": "fails"}
    assert verdicts(judge.run(asked)) == expected | {"absent": "skipped"}
    assert verdicts(judge.run(trial("BasicTest", module=module))).items() >= expected.items()
    [text] = basic_test(name).values()
    variants = [MethodVariant(GOOD.replace("{}", body)) for body in ("{ fail(); }", "{}")]
    annotated = "" if name == "junit3" else "@Test "
    variants = [MethodVariant(annotated + each.declaration) for each in variants]
    outcomes = judge.run_variants(
        named("BasicTest#testGood", module), span_of(text, annotated + GOOD), variants
    )
    assert statuses(outcomes) == ["fails", "passes"]


@pytest.mark.parametrize("name", MODULES)
def test_coverage_belongs_to_the_test_that_ran_the_code(judge, name):
    cover = tuple(java_main("Shelf", SHELF, f"{name}/"))
    results = judge.run(trial("BasicTest", module=f"{name}/", cover=cover)).results
    assert {each.test.method: each.coverage.lines for each in results if each.coverage.lines} == {
        "testBad": {(*cover, 2), (*cover, 3)}
    }


def test_a_spy_is_measured_and_its_stubs_are_not(judge):
    body = """@Test void spies() { Shelf shelf = org.mockito.Mockito.spy(new Shelf());
      org.mockito.Mockito.doReturn(3).when(shelf).left(); assertEquals(4, shelf.left() + shelf.sold()); }"""
    sources, cover = java_test("SpyTest", body, module="junit5/"), tuple(java_main("Shelf", "", "junit5/"))
    outcome = judge.run(trial("SpyTest", sources=sources, module="junit5/", cover=cover))
    assert (outcome.status, covered_lines(outcome)) == ("passes", {2, 4})


@pytest.mark.parametrize(
    ("name", "method"),
    [("junit4", "off"), ("junit4", "unsure"), ("junit4", "slow"), ("junit5", "slow"), ("testng", "off")],
)
def test_what_the_framework_leaves_out_is_skipped(judge, name, method):
    assert verdicts(judge.run(trial(f"BasicTest#{method}", module=f"{name}/"))) == {method: "skipped"}


def test_testng_runs_what_a_test_depends_on(judge):
    assert verdicts(judge.run(trial("BasicTest#later", module="testng/"))) == {"later": "passes"}


@pytest.mark.parametrize("name", ["junit4", "vintage"])
def test_runners_and_rules(judge, name):
    body = """@Rule public org.junit.rules.TemporaryFolder folder = new org.junit.rules.TemporaryFolder();
      @org.junit.runners.Parameterized.Parameter public int value;
      @org.junit.runners.Parameterized.Parameters
      public static Object[] values() { return new Object[] {1, 2}; }
      @Test public void writes() throws Exception { assertTrue(folder.newFile().exists()); }
      @Test public void isOne() { assertEquals(1, value); }"""
    heading = "@org.junit.runner.RunWith(org.junit.runners.Parameterized.class) public class EachTest"
    sources = java_test("EachTest", body, VINTAGE, heading, f"{name}/")
    asked = trial("EachTest#writes", "EachTest#isOne", sources=sources, module=f"{name}/")
    assert verdicts(judge.run(asked)) == {"writes": "passes", "isOne": "fails"}


def test_a_class_that_junit_4_refuses_fails(judge):
    sources = java_test("HiddenTest", "@Test void hidden() {}", VINTAGE, module="junit4/")
    assert judge.run(trial("HiddenTest#hidden", sources=sources, module="junit4/")).status == "fails"


@pytest.mark.parametrize("confinement", ["", "landlock"])
def test_mockito_and_its_extension(reactor, monkeypatch, confinement):
    monkeypatch.setenv("TESTHINT_CONFINEMENT", confinement)
    monkeypatch.setenv("RUNNER_ENVIRONMENT", "github-hosted")
    body = """static final class Stock { int left() { return 0; } }
      @org.mockito.Mock Stock stock;
      @Test void stubs() {
        org.mockito.Mockito.when(stock.left()).thenReturn(3); assertEquals(3, stock.left()); }
      @Test void leavesStubbingUnfinished() { org.mockito.Mockito.when(stock.left()); }"""
    heading = """@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
      class MockTest"""
    sources = java_test("MockTest", body, heading=heading, module="junit5/")
    with judging(reactor) as judge:
        asked = trial(
            "MockTest#leavesStubbingUnfinished", "MockTest#stubs", sources=sources, module="junit5/"
        )
        assert verdicts(judge.run(asked)) == {"leavesStubbingUnfinished": "fails", "stubs": "passes"}


@pytest.mark.parametrize("name", OLD_MOCKS)
def test_mocks_of_older_libraries_need_no_new_jvm(judge, name):
    body = f"""public static class Stock {{}}
      @Test public void mocks() {{
        Stock stock = {OLD_MOCKS[name][1]}(Stock.class);
        testhint.Probe.see(java.lang.management.ManagementFactory.getRuntimeMXBean().getStartTime()); }}"""
    sources = java_test("MockTest", body, VINTAGE, module=f"{name}/")
    outcomes = [judge.run(trial("MockTest#mocks", sources=sources, module=f"{name}/")) for _ in range(3)]
    assert statuses(outcomes) == ["passes"] * 3
    assert len({outcome.observations for outcome in outcomes}) == 1


def test_a_build_in_which_mockito_cannot_attach_fails_as_under_maven(reactor):
    if mechanism() not in ("namespaces", None):
        pytest.skip("only namespaces let Mockito attach by itself")
    body = """@Test void mocks() { org.mockito.Mockito.mock(Runnable.class); }"""
    sources = java_test("MockTest", body, module="no-agents/")
    with judging(reactor) as judge:
        assert judge.run(trial("MockTest", sources=sources, module="no-agents/")).status == "fails"


def test_the_doctor_names_each_modules_framework(reactor):
    checks = {check.topic: check for check in examine(staged_tree(reactor.root))}
    assert all(check.ok for check in checks.values())
    frameworks = [checks[f"Module {name}"].text.partition(";")[0] for name in MODULES]
    assert frameworks == ["JUnit 3", "JUnit 4", "JUnit 5", "JUnit 5", "JUnit 6", "JUnit 5", "TestNG"]
    assert {"JDK", "Maven", "Confinement", "Cache"} < checks.keys()
