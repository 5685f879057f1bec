"""The shapes that builds have, in one reactor below the repository's root, so that Maven runs once."""

import pytest

from testhint.judge.trials import MethodVariant, Trial
from tests.judge.projects import (
    CART,
    CART_PATH,
    covered_lines,
    java_main,
    java_test,
    judging,
    literals,
    named,
    span_of,
    statuses,
    trial,
    verdicts,
)
from tests.poms import JUNIT_5, dependency, execution, plugin, pom
from tests.repositories import Repository

LOMBOK = "org.projectlombok:lombok:1.18.42"
CORE = dependency("example:core:1", "compile")
EMPTY = "@Test void empty() {}"
SETTINGS = """@Test void argLine() { assertEquals("a b|late|1", System.getProperty("line")); }
  @Test void properties() { assertEquals("pom cli config", System.getProperty("declared") + " "
      + System.getProperty("given") + " " + System.getProperty("configured")); }
  @Test void environment() { assertEquals("on", System.getenv("SHOP_MODE")); }
  @Test void folder() { assertTrue(new java.io.File("here.txt").exists()); }
  @Test void assertions() { assertThrows(AssertionError.class, () -> { assert false; }); }
  @Test void filtered() throws Exception {
    assertEquals("profile", new String(getClass().getResourceAsStream("/mode.txt").readAllBytes())); }
  @Test void generated() { assertEquals("1", Version.TEXT); }"""
MODULAR = """@Test void named() { assertEquals("shop.modular", getClass().getModule().getName()); }
  @Test void served() { assertTrue(java.util.ServiceLoader.load(Runnable.class).findFirst().isPresent()); }
  @Test void counts() { assertEquals(1, new Job().size()); }"""
JOB = "public class Job implements Runnable { public void run() {} int size() { return 1; } }"
ITEM = "@lombok.Value public class Item { int price; }"
POINT = """@com.google.auto.value.AutoValue abstract class Point {
  abstract int x();
  static Point of(int x) { return new AutoValue_Point(x); } }"""


def under(module, files):
    return {f"java/{module}/{path}": content for path, content in files.items()}


def files():
    yield {
        "java/pom.xml": pom(
            "all", dependencies=[], modules=["core", "app", "settings", "strict", "modular", "made"]
        ),
        "java/.mvn/maven.config": "-Dconfigured=config\n",
        "tools/Loose.java": "class Loose {}",
    }
    yield under("core", {"pom.xml": pom("core"), CART_PATH: CART, "notes/Draft.java": "class Draft {}"})
    yield under(
        "app", {"pom.xml": pom("app", dependencies=[JUNIT_5, CORE], properties={"maven.test.skip": "true"})}
    )
    yield under(
        "app",
        java_test("AppTest", "@Test void limit() { assertEquals(10, Cart.LIMIT + new Cart().count()); }"),
    )
    surefire = """<argLine>-Dline="a b|@{when}|${surefire.forkNumber}" -Xmx200m</argLine>
      <systemPropertyVariables><declared>pom</declared></systemPropertyVariables>
      <environmentVariables><SHOP_MODE>on</SHOP_MODE></environmentVariables>
      <workingDirectory>${basedir}/work</workingDirectory><excludes><exclude>**/Left*</exclude></excludes>"""
    settings = pom(
        "settings",
        properties={"when": "late", "mode": "default"},
        surefire=surefire,
        build="<resources><resource><directory>src/main/resources</directory>"
        "<filtering>true</filtering></resource></resources>",
        plugins=[
            plugin(
                "org.codehaus.mojo:templating-maven-plugin:3.0.0",
                execution("generate-sources", "filter-sources"),
            )
        ],
        extra="<profiles><profile><id>chosen</id><properties><mode>profile</mode></properties></profile></profiles>",
    )
    version = 'package shop; class Version { static final String TEXT = "${project.version}"; }'
    yield under(
        "settings", {"pom.xml": settings, "work/here.txt": "", "src/main/resources/mode.txt": "${mode}"}
    )
    yield under("settings", {"src/main/java-templates/shop/Version.java": version})
    yield under("settings", java_test("SettingsTest", SETTINGS) | java_test("LeftOutTest", EMPTY))
    lint = "<compilerArgs><arg>-Xlint:all,-options</arg></compilerArgs><failOnWarning>true</failOnWarning>"
    [(path, text)] = java_test("StrictTest", f'String word = "größe"; java.util.List old;\n{EMPTY}').items()
    yield under("strict", {"pom.xml": pom("strict", release=8, encoding="ISO-8859-1", compiler=lint)})
    yield under("strict", {path: text.encode("latin-1")} | java_test("BrokenTest", "void half( {"))
    descriptor = "module shop.modular { uses Runnable; provides Runnable with shop.Job; }"
    yield under("modular", {"pom.xml": pom("modular"), "src/main/java/module-info.java": descriptor})
    yield under("modular", java_main("Job", JOB) | java_test("ModularTest", MODULAR))
    processors = [
        LOMBOK,
        "com.google.auto.value:auto-value:1.11.0",
        "com.google.auto.value:auto-value-annotations:1.11.0",
    ]
    provided = [dependency(each, "provided") for each in processors]
    yield under(
        "made", {"pom.xml": pom("made", dependencies=[JUNIT_5, *provided], compiler="<proc>full</proc>")}
    )
    yield under("made", java_main("Item", ITEM) | java_main("Point", POINT))
    yield under(
        "made",
        java_test(
            "MadeTest", "@Test void sums() { assertEquals(3, new Item(1).getPrice() + Point.of(2).x()); }"
        ),
    )


@pytest.fixture(scope="module")
def _reactor(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("reactor"))
    repository.commit({path: content for each in files() for path, content in each.items()})
    return repository


@pytest.fixture
def reactor(_reactor):
    yield _reactor
    _reactor.git("reset", "--quiet", "--hard")


ARGUMENTS = ["-Pchosen", "-Dgiven=cli"]


@pytest.fixture
def judge(reactor):
    with judging(reactor, maven_arguments=ARGUMENTS) as judge:
        yield judge


def test_an_overlay_reaches_tests_in_another_module_that_skips_them_by_default(judge):
    assert judge.run(trial("AppTest", module="java/app/")).status == "passes"
    for old, new in [("= 10", "= 11"), ("return count", "return 1")]:
        sources = under("core", {CART_PATH: CART.replace(old, new)})
        assert judge.run(trial("AppTest", sources=sources, module="java/app/")).status == "fails"


def test_a_module_learns_of_an_edit_that_was_checked_without_it(reactor):
    with judging(reactor, maven_arguments=ARGUMENTS) as judge:
        judge.run(Trial())
    edited = under("core", {CART_PATH: CART.replace("= 10", "= 11")})
    reactor.stage(edited)
    with judging(reactor, paths=edited, maven_arguments=ARGUMENTS) as judge:
        assert judge.run(Trial()).status == "compiles"
    with judging(reactor, maven_arguments=ARGUMENTS) as judge:
        assert judge.run(trial("AppTest", module="java/app/")).status == "fails"


def test_a_module_without_tests_can_get_its_first(judge):
    sources = java_test(
        "FirstTest", "@Test void counts() { assertEquals(0, new Cart().count()); }", module="java/core/"
    )
    assert judge.run(trial("FirstTest", sources=sources, module="java/core/")).status == "passes"


def test_files_that_maven_does_not_compile_are_explained(judge):
    assert "no pom.xml" in judge.unavailable("tools/Loose.java")
    assert "does not compile this file" in judge.unavailable("java/core/notes/Draft.java")
    assert judge.run(Trial({"tools/Loose.java": ""})).status == "skipped"


@pytest.mark.parametrize("own_jvm", [False, True])
def test_surefires_settings_profiles_resources_and_generated_sources(judge, own_jvm):
    outcome = judge.run(trial("SettingsTest", module="java/settings/", own_jvm=own_jvm))
    assert list(verdicts(outcome).values()) == ["passes"] * 7
    assert judge.run(trial("LeftOutTest", module="java/settings/")).status == "compiles"


def test_encoding_release_and_new_warnings(judge, reactor):
    test = named("StrictTest#empty", "java/strict/")
    text = (reactor.root / test.path).read_text("latin-1")
    bodies = [
        'testhint.Probe.see(word + "\\u20ac");',
        "",
        "java.util.List raw;",
        "var x = 1;",
        '"".isBlank();',
        '"€".trim();',
    ]
    variants = [MethodVariant(EMPTY.replace("{}", f"{{ {body} }}")) for body in bodies]
    outcomes = judge.run_variants(test, span_of(text, EMPTY), variants)
    assert statuses(outcomes) == ["passes"] * 2 + ["does-not-compile"] * 4
    assert literals(outcomes[0]) == ['"größe\\u20ac"']
    assert judge.run(Trial({test.path: text + "\n"}, (test,))).status == "passes"
    outcome = judge.run(Trial({test.path: text.replace("old;", "old; java.util.Set raw;")}, (test,)))
    assert [each.message.split()[:4] for each in outcome.diagnostics if each.path == test.path] == [
        ["found", "raw", "type:", "java.util.Set"]
    ]
    raw = {test.path: text.replace("old;", "old; java.util.Set raw;")}
    assert judge.run(Trial(raw, (test,), lenient=True)).status == "passes"


def test_tests_are_patched_into_a_named_module(judge):
    module = "java/modular/"
    for own_jvm in (False, True):
        assert (
            list(verdicts(judge.run(trial("ModularTest", module=module, own_jvm=own_jvm))).values())
            == ["passes"] * 3
        )
    sources = java_main("Job", JOB.replace("int size() { return 1", "long size() { return 2"), module)
    assert verdicts(judge.run(trial("ModularTest#counts", sources=sources, module=module))) == {
        "counts": "fails"
    }
    unread = java_main("Job", JOB.replace("int size", "java.sql.Date day; int size"), module)
    assert judge.run(Trial(unread)).status == "does-not-compile"


@pytest.mark.parametrize("own_jvm", [False, True])
def test_a_named_module_is_measured(judge, own_jvm):
    cover = tuple(java_main("Job", JOB, "java/modular/"))
    outcome = judge.run(trial("ModularTest#counts", module="java/modular/", cover=cover, own_jvm=own_jvm))
    assert (outcome.status, covered_lines(outcome)) == ("passes", {2})


def test_a_sibling_is_measured_and_what_processors_made_is_not(judge):
    outcome = judge.run(trial("AppTest", module="java/app/", cover=(f"java/core/{CART_PATH}",)))
    assert covered_lines(outcome) == {8, 10}
    outcome = judge.run(
        trial("MadeTest", module="java/made/", cover=tuple(java_main("Point", "", "java/made/")))
    )
    assert covered_lines(outcome) == {2, 4}


def test_a_variant_in_a_named_module_runs_warm(judge, reactor):
    test = named("ModularTest#named", "java/modular/")
    body = "testhint.Probe.see(Job.class.getModule().getName());"
    body += "testhint.Probe.see(Job.class.getModule().getLayer() == ModuleLayer.boot());"
    span = span_of(reactor.read(test.path), MODULAR.splitlines()[0])
    outcomes = judge.run_variants(test, span, [MethodVariant(f"@Test void named() {{ {body} }}")] * 2)
    assert [literals(outcome) for outcome in outcomes] == [['"shop.modular"', "false"]] * 2


def test_lombok_and_other_processors_run_again_on_an_edit(judge):
    def status(name, text):
        return judge.run(
            trial("MadeTest", sources=java_main(name, text, "java/made/"), module="java/made/")
        ).status

    assert status("Item", ITEM + " ") == "passes"
    assert status("Item", ITEM.replace("price", "cost")) == "does-not-compile"
    assert status("Point", POINT.replace("(x)", "(x + 1)")) == "fails"
    assert (
        status("Point", POINT.replace("x();", "x(); abstract int y();").replace("(x)", "(x, 0)")) == "passes"
    )
    assert status("Point", POINT.replace("@com.google.auto.value.AutoValue", "")) == "does-not-compile"


def test_a_filtered_resource_is_an_input_of_its_module_alone(reactor):
    def check(name, module):
        steps, asked = [], trial(name, module=f"java/{module}/")
        with judging(
            reactor, paths=[asked.tests[0].path], maven_arguments=ARGUMENTS, progress=steps.append
        ) as judge:
            return judge.run(asked).status, steps

    check("AppTest", "app")
    reactor.stage(under("settings", {"src/main/resources/mode.txt": "other"}))
    assert check("SettingsTest#filtered", "settings") == ("fails", ["Setting up with Maven"])
    assert check("AppTest", "app") == ("passes", [])
