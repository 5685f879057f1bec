"""Builds that need a Maven run of their own."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from testhint.judge.trials import MethodVariant, Trial
from tests.judge.projects import (
    CART,
    CART_PATH,
    CART_TEST,
    CART_TEST_PATH,
    SHOP,
    VINTAGE,
    assert_hook_defers,
    covered_lines,
    java_main,
    java_test,
    judging,
    literals,
    maven_passes,
    named,
    span_of,
    statuses,
    trial,
    try_bodies,
)
from tests.poms import JUNIT_4, JUNIT_5, dependency, execution, plugin, pom
from tests.repositories import Repository

WRONG_SIGN = CART.replace("+=", "-=")
RELOCATION = """<relocations><relocation>
  <pattern>shop</pattern><shadedPattern>moved</shadedPattern></relocation></relocations>"""
SHADE = plugin("maven-shade-plugin:3.6.0", execution("package", "shade", RELOCATION))
OTHER_JDKS = [home for home in os.environ.get("TESTHINT_TEST_JDKS", "").split(os.pathsep) if home]


def ant(phase, tasks):
    return plugin("maven-antrun-plugin:3.1.0", execution(phase, "run", f"<target>{tasks}</target>"))


def test_the_wrapper_is_used_and_set_up_survives_main_code_that_does_not_compile(repository, tmp_path):
    wrapper = f'#!/bin/sh\necho used > "{tmp_path}/used"\nexec "{shutil.which("mvn")}" "$@"\n'
    repository.stage(SHOP | {"mvnw": wrapper, CART_PATH: CART.replace("count;", "count", 1)})
    with judging(repository) as judge:
        assert [(each.path, each.line) for each in judge.run(Trial()).diagnostics] == [(CART_PATH, 6)]
        assert judge.run(trial("CartTest", sources={CART_PATH: CART})).status == "passes"
    assert (tmp_path / "used").exists()


@pytest.mark.slow
def test_format_licence_and_lint_gates_do_not_stop_set_up(repository):
    gates = [
        plugin(
            "io.spring.javaformat:spring-javaformat-maven-plugin:0.0.47", execution("validate", "validate")
        ),
        plugin("org.apache.rat:apache-rat-plugin:0.16.1", execution("process-sources", "check")),
        plugin("maven-checkstyle-plugin:3.6.0", execution("compile", "check")),
        ant("validate", '<fail message="a gate of our own"/>'),
    ]
    repository.commit(SHOP | {"pom.xml": pom(plugins=gates)})
    with judging(repository) as judge:
        assert judge.run(trial("CartTest")).status == "passes"
    assert not maven_passes(repository)


@pytest.mark.slow
def test_error_prone_judges_candidates_and_not_set_up(repository):
    compiler = """<compilerArgs><arg>-XDcompilePolicy=simple</arg><arg>--should-stop=ifError=FLOW</arg>
      <arg>-Xplugin:ErrorProne</arg><arg>-Werror</arg></compilerArgs>
      <annotationProcessorPaths><path><groupId>com.google.errorprone</groupId>
      <artifactId>error_prone_core</artifactId><version>2.42.0</version></path></annotationProcessorPaths>"""
    half_written = java_test("HalfTest", '@Test void half() { "a".trim(); }')
    repository.commit(SHOP | half_written | {"pom.xml": pom(compiler=compiler)})
    with judging(repository) as judge:
        assert judge.run(trial("HalfTest")).status == "passes"
        outcomes = try_bodies(judge, "new Cart().add(1);", '"a".trim();', "int idle = 1;")
    assert statuses(outcomes) == ["passes", "does-not-compile", "does-not-compile"]


@pytest.mark.slow
def test_a_build_can_read_git(repository):
    configuration = "<generateGitPropertiesFile>true</generateGitPropertiesFile>"
    reader = plugin(
        "io.github.git-commit-id:git-commit-id-maven-plugin:9.0.1",
        execution("initialize", "revision", configuration),
    )
    commit = repository.commit(SHOP | {"pom.xml": pom(plugins=[reader])})
    repository.git("tag", "v1")
    body = """var read = new java.util.Properties();
      read.load(getClass().getResourceAsStream("/git.properties"));
      for (String key : "git.commit.id git.branch git.tags".split(" ")) testhint.Probe.see(read.get(key));"""
    with judging(repository) as judge:
        assert literals(try_bodies(judge, body)[0]) == [f'"{commit}"', '"main"', '"v1"']


@pytest.mark.slow
def test_classes_that_the_build_rewrites_are_made_only_by_maven(repository):
    rewrite = (
        '<replace file="target/classes/shop/Word.class" encoding="ISO-8859-1" token="plain" value="woven"/>'
    )
    word = 'class Word { static String text() { return "plain"; } }'
    test = java_test("WordTest", '@Test void woven() { assertEquals("woven", Word.text()); }')
    repository.commit(
        SHOP | java_main("Word", word) | test | {"pom.xml": pom(plugins=[ant("process-classes", rewrite)])}
    )
    edited = java_main("Word", word.replace('"plain"', '"plain".trim()'))
    with judging(repository) as judge:
        assert judge.run(trial("WordTest", sources={CART_PATH: WRONG_SIGN})).status == "passes"
        outcome = judge.run(trial("WordTest", sources=edited))
        assert (outcome.status, "rewrites the classes" in outcome.reason) == ("compiles", True)
    repository.stage(edited)
    with judging(repository) as judge:
        assert judge.run(trial("WordTest")).status == "passes"


@pytest.mark.slow
def test_a_generators_input_outside_src_and_a_submodule_are_part_of_the_build(repository, tmp_path):
    data = Repository(tmp_path / "data")
    data.commit({"word.txt": "one"})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", str(data.root), "data")
    copy = "<outputDirectory>target/classes</outputDirectory>"
    copy += "<resources><resource><directory>data</directory></resource></resources>"
    text = pom().replace(
        "<version>3.3.1</version>", "<version>3.3.1</version>" + execution("compile", "copy-resources", copy)
    )
    repository.commit(SHOP | {"pom.xml": text})
    body = 'testhint.Probe.see(new String(getClass().getResourceAsStream("/word.txt").readAllBytes()));'
    for word in ("one", "two"):
        Repository(repository.root / "data").commit({"word.txt": word})
        repository.stage()
        with judging(repository) as judge:
            assert literals(try_bodies(judge, body)[0]) == [f'"{word}"']


@pytest.mark.slow
def test_a_siblings_test_jar_and_shaded_jar(repository):
    jar = plugin("maven-jar-plugin:3.4.2", execution("package", "test-jar"))
    uses = [
        JUNIT_5,
        dependency("example:helpers:1", extra="<type>test-jar</type>"),
        dependency("example:shaded:1"),
    ]
    helper = "public static int two() { return 2; }"
    body = """@Test void uses() {
      var cart = new moved.Cart(); cart.add(2); assertEquals(Helper.two(), cart.count()); }"""
    repository.commit(
        {
            "pom.xml": pom("all", dependencies=[], modules=["helpers", "shaded", "app"]),
            "helpers/pom.xml": pom("helpers", plugins=[jar]),
            "shaded/pom.xml": pom("shaded", plugins=[SHADE]),
            f"shaded/{CART_PATH}": CART,
            "app/pom.xml": pom("app", dependencies=uses),
        }
        | java_test("Helper", helper, module="helpers/")
        | java_test("AppTest", body, module="app/")
    )
    with judging(repository) as judge:
        assert judge.run(trial("AppTest", module="app/")).status == "passes"
        other = java_test("Helper", helper.replace("2", "3"), module="helpers/")
        assert judge.run(trial("AppTest", sources=other, module="app/")).status == "fails"
        assert (
            judge.run(trial("AppTest", sources={f"shaded/{CART_PATH}": WRONG_SIGN}, module="app/")).status
            == "compiles"
        )
    repository.stage({f"shaded/{CART_PATH}": WRONG_SIGN})
    with judging(repository) as judge:
        assert judge.run(trial("AppTest", module="app/")).status == "fails"

    repository.stage({f"shaded/{CART_PATH}": CART, "shaded/src/input.txt": ""})
    with judging(repository, paths=[f"shaded/{CART_PATH}"]) as judge:
        assert judge.run(Trial()).status == "compiles"
    with judging(repository) as judge:
        assert judge.run(trial("AppTest", module="app/")).status == "passes"


@pytest.mark.slow
def test_a_shaded_module_is_not_packaged_for_siblings_that_use_its_plain_classes(repository):
    repository.commit(
        {
            "pom.xml": pom("all", dependencies=[], modules=["core", "app"]),
            "core/pom.xml": pom("core", plugins=[SHADE]),
            f"core/{CART_PATH}": CART,
            "app/pom.xml": pom("app", dependencies=[JUNIT_5, dependency("example:core:1")]),
            f"app/{CART_TEST_PATH}": CART_TEST,
        }
    )
    with judging(repository) as judge:
        broken = trial("CartTest", sources={f"core/{CART_PATH}": WRONG_SIGN}, module="app/")
        assert judge.run(broken).status == "fails"


@pytest.mark.slow
def test_the_hook_does_not_wait_for_maven_to_rewrite_a_module_of_related_tests(repository):
    rewrite = (
        '<replace file="target/classes/shop/Word.class" encoding="ISO-8859-1" token="plain" value="woven"/>'
    )
    word = java_main("Word", 'class Word { Cart cart; String text = "plain"; }')
    uses = [JUNIT_5, dependency("example:core:1", "compile")]
    repository.commit(
        {f"{module}/{CART_TEST_PATH}": CART_TEST for module in ("core", "app")}
        | {f"app/{path}": text for path, text in word.items()}
        | {
            "pom.xml": pom("all", dependencies=[], modules=["core", "app"]),
            "core/pom.xml": pom("core"),
            f"core/{CART_PATH}": CART,
            "app/pom.xml": pom("app", dependencies=uses, plugins=[ant("process-classes", rewrite)]),
        }
    )
    own, related = (trial("CartTest", module=module) for module in ("core/", "app/"))
    with judging(repository) as judge:
        assert judge.run(related).status == "passes"

    repository.stage({f"app/{path}": f"{text} // Edited" for path, text in word.items()})
    assert_hook_defers(repository, own, related)


@pytest.mark.slow
def test_a_module_learns_that_maven_rebuilt_its_sibling_without_it(repository):
    app = pom("app", dependencies=[JUNIT_5, dependency("example:core:1")])
    files = {"pom.xml": pom("all", dependencies=[], modules=["core", "app"]), "core/pom.xml": pom("core")}
    repository.commit(
        files | {"app/pom.xml": app, f"core/{CART_PATH}": CART, f"app/{CART_TEST_PATH}": CART_TEST}
    )
    with judging(repository) as judge:
        assert judge.run(trial("CartTest", module="app/")).status == "passes"
    repository.stage({f"core/{CART_PATH}": CART.replace("= 10", "= 11"), "core/src/input.txt": ""})
    with judging(repository, paths=[f"core/{CART_PATH}"]) as judge:
        assert judge.run(Trial()).status == "compiles"
    with judging(repository) as judge:
        assert judge.run(trial("CartTest", module="app/")).status == "fails"


@pytest.mark.slow
def test_spring_boot_gets_a_fresh_context_for_each_candidate(repository):
    parent = """<parent><groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-parent</artifactId><version>3.5.16</version></parent>"""
    starters = [
        dependency(f"org.springframework.boot:spring-boot-starter-{name}:3.5.16", "compile")
        for name in ("web", "test")
    ]
    application = """import org.springframework.web.bind.annotation.*;
      @org.springframework.boot.autoconfigure.SpringBootApplication @RestController
      public class Shop { int visits; @GetMapping("/") String visit() { return "visit " + ++visits; } }"""
    method = """@Test void visits() { assertEquals("visit 1", web.getForObject("/", String.class)); }"""
    probe = """@org.springframework.beans.factory.annotation.Autowired Shop shop;
      @Test void probes() {
        testhint.Probe.see(java.lang.management.ManagementFactory.getRuntimeMXBean().getStartTime()); }"""
    field = """@org.springframework.beans.factory.annotation.Autowired
      org.springframework.boot.test.web.client.TestRestTemplate web;"""
    annotation = "org.springframework.boot.test.context.SpringBootTest"
    heading = f"@{annotation}(webEnvironment = {annotation}.WebEnvironment.DEFINED_PORT) class ShopTest"
    test = java_test("ShopTest", f"{field}\n{method}", heading=heading)
    repository.commit(
        {"pom.xml": pom(dependencies=starters, extra=parent)} | java_main("Shop", application) | test
    )
    with judging(repository, seconds=300) as judge:
        span = span_of(*test.values(), method)
        assert (
            statuses(judge.run_variants(named("ShopTest#visits"), span, [MethodVariant(method)] * 2))
            == ["passes"] * 2
        )
        probing = trial("ShopTest#probes", sources=java_test("ShopTest", probe, heading=heading))
        (jvm_start,) = {judge.run(probing).observations for _ in range(3)}
        assert jvm_start
        moved = java_main("Shop", application.replace('"/"', '"/moved"'))
        assert judge.run(trial("ShopTest", sources=moved)).status == "fails"


@pytest.mark.slow
def test_jacoco_measures_nothing_but_opens_what_it_opens_under_maven(repository):
    jacoco = plugin("org.jacoco:jacoco-maven-plugin:0.8.7", execution("initialize", "prepare-agent"))
    body = """@Test void opens() throws Exception {
      String.class.getDeclaredField("value").setAccessible(true);
      assertEquals(2, Cart.class.getDeclaredMethods().length); }"""
    repository.commit(SHOP | java_test("OpenTest", body) | {"pom.xml": pom(plugins=[jacoco])})
    with judging(repository) as judge:
        assert judge.run(trial("OpenTest")).status == "passes"
        outcome = judge.run(trial("OpenTest", "CartTest#adds", cover=(CART_PATH,)))
        assert (outcome.status, covered_lines(outcome)) == ("passes", {8, 9, 10})


@pytest.mark.slow
def test_without_jacoco_tests_run_unmeasured(shop, repository, tmp_path):
    with judging(shop) as judge:
        judge.run(Trial())
    real, local = Path.home() / ".m2/repository", tmp_path / "m2"
    (local / "org").mkdir(parents=True)
    for folder in {*real.iterdir(), *real.glob("org/*")} - {real / "org", real / "org/jacoco"}:
        (local / folder.relative_to(real)).symlink_to(folder)
    repository.commit(SHOP)
    with judging(repository, maven_arguments=["--offline", f"-Dmaven.repo.local={local}"]) as judge:
        outcome = judge.run(trial("CartTest", cover=(CART_PATH,)))
        assert (outcome.status, covered_lines(outcome)) == ("passes", set())
        assert judge.lines_run([CART_PATH], ()) is None
        assert judge.why_no_coverage.startswith("Maven could not fetch JaCoCo")


@pytest.mark.slow
def test_a_compiler_plugin_from_before_version_3(repository):
    text = pom(compiler="<source>17</source><target>17</target>").replace("3.14.1", "2.5.1")
    repository.commit(SHOP | {"pom.xml": text} | java_test("HalfTest", "void half( {"))
    with judging(repository) as judge:
        assert judge.run(trial("CartTest")).status == "passes"
        assert judge.run(trial("CartTest", sources={CART_PATH: WRONG_SIGN})).status == "fails"


@pytest.mark.slow
def test_a_surefire_that_would_run_no_test_is_not_a_pass(repository):
    repository.commit(SHOP | {"pom.xml": pom(surefire_version="2.12.4")})
    with judging(repository) as judge:
        outcome = judge.run(trial("CartTest"))
    assert (outcome.status, outcome.reason[:37]) == ("compiles", "Surefire 2.12.4 does not run JUnit 5.")


@pytest.mark.slow
@pytest.mark.parametrize("home", OTHER_JDKS)
def test_other_jdks_at_their_own_release_with_old_plugins_where_they_work(repository, monkeypatch, home):
    monkeypatch.setenv("JAVA_HOME", home)
    said = subprocess.run([f"{home}/bin/javac", "-version"], capture_output=True, text=True)
    version = int((said.stdout + said.stderr).split()[1].removeprefix("1.").partition(".")[0])
    text = pom(dependencies=[JUNIT_4], release=version)
    if version == 8:
        levels = {"maven.compiler.source": 8, "maven.compiler.target": 8}
        text = pom(dependencies=[JUNIT_4], properties=levels, surefire_version="2.12.4").replace(
            "3.14.1", "3.1"
        )
    method = (
        "@Test public void adds() { Cart cart = new Cart(); cart.add(2); assertEquals(2, cart.count()); }"
    )
    test = java_test("CartTest", method, VINTAGE)
    repository.commit({"pom.xml": text, CART_PATH: CART} | test)
    variants = [MethodVariant(method.replace("(2,", f"({value},")) for value in ("2", "3", "missing")]
    with judging(repository) as judge:
        assert judge.run(trial("CartTest", sources={CART_PATH: WRONG_SIGN})).status == "fails"
        for _ in range(2):
            outcomes = judge.run_variants(named("CartTest#adds"), span_of(*test.values(), method), variants)
            assert statuses(outcomes) == ["passes", "fails", "does-not-compile"]
        assert covered_lines(judge.run(trial("CartTest", cover=(CART_PATH,)))) == {8, 9, 10}
