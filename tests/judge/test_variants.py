"""Many versions of one test method."""

import time

from testhint.judge.trials import MethodVariant, Observation, TestId
from tests.judge.projects import (
    ADDS,
    CART,
    CART_PATH,
    CART_TEST,
    CART_TEST_PATH,
    JUPITER,
    java_main,
    java_test,
    judging,
    literals,
    named,
    span_of,
    statuses,
    trial,
    try_bodies,
)


def test_each_variant_gets_its_own_verdict(judge):
    outcomes = try_bodies(
        judge, "", "fail();", "missing();", "int x = ;", "} }", "return; int x;", '/* "', "new Cart().add(1);"
    )
    broken = ["does-not-compile"] * 5
    assert statuses(outcomes) == ["passes", "fails", *broken, "passes"]
    assert statuses(try_bodies(judge, "fail();", "missing();", run=False)) == ["compiles", "does-not-compile"]


def test_lines_are_those_of_the_file_with_that_variant_alone(judge):
    *_, error, failure = try_bodies(judge, "\n\n\n", "\n\n  missing();", "\nexplode();")
    assert [(each.line, each.column) for each in error.diagnostics] == [(8, 3)]
    assert failure.results[0].failure.frames == (("shop.CartTest", 12), ("shop.CartTest", 7))


def test_one_variants_import_does_not_help_another(judge):
    declaration = "@Test void adds() { List.of(); }"
    variants = [
        MethodVariant(declaration, imports)
        for imports in [("import java.util.List;",), (), ("import no.No;",)]
    ]
    outcomes = judge.run_variants(named("CartTest#adds"), span_of(CART_TEST, ADDS), variants * 2)
    assert statuses(outcomes) == ["passes", "does-not-compile", "does-not-compile"] * 2


def test_a_variant_runs_under_its_own_name(judge):
    declaration = """@org.junit.jupiter.params.ParameterizedTest
      @org.junit.jupiter.params.provider.MethodSource
      void größe(int value, TestInfo info) {
        testhint.Probe.see(info.getTestMethod().get().getName() + value); }"""
    text = CART_TEST.replace("static void", "static int[] größe() { return new int[] {7}; } static void")
    outcomes = judge.run_variants(
        named("CartTest#adds"),
        span_of(text, ADDS),
        [MethodVariant(declaration)] * 2,
        sources={CART_TEST_PATH: text},
    )
    assert [literals(outcome) for outcome in outcomes] == [['"größe7"']] * 2


def test_a_new_test_cannot_take_the_name_of_an_old_one(judge):
    end = CART_TEST.rindex("}")
    variants = [
        MethodVariant(f"@Test void {name}() {{}}") for name in ("hasLimit", "hasLimit", "fresh", "fresh")
    ]
    outcomes = judge.run_variants(named("CartTest#fresh"), (end, end), variants)
    assert statuses(outcomes) == ["does-not-compile"] * 2 + ["passes"] * 2


def test_variants_see_an_overlay_of_main_code(judge):
    sources = {CART_PATH: CART.replace("= 10", "= 11")}
    outcomes = try_bodies(
        judge, "assertEquals(10, Cart.LIMIT);", "assertEquals(11, Cart.LIMIT);", sources=sources
    )
    assert statuses(outcomes) == ["fails", "passes"]


def test_variants_that_were_compiled_before_see_each_fault(judge):
    body = "Cart cart = new Cart(); cart.add(2); assertEquals(2, cart.count());"
    faults = [CART, CART.replace("+=", "-="), CART.replace("add(", "put("), CART.replace("+=", "=")]
    assert [statuses(try_bodies(judge, "", body, sources={CART_PATH: each})) for each in faults * 2] == [
        ["passes", status] for status in ("passes", "fails", "does-not-compile", "passes") * 2
    ]


def test_variants_of_any_name_in_a_new_file_of_a_new_package(judge):
    path, text = "src/test/java/till/TillTest.java", f"package till; {JUPITER} class TillTest {{ }}"
    bodies = {"counts": "assertEquals(0, new shop.Cart().count());", "spins": "while (true) {}"}
    bodies |= {"throwing": "throw new IllegalStateException();", "misses": "missing();"}
    variants = [MethodVariant(f"@Test void {name}() {{ {body} }}") for name, body in bodies.items()]
    arguments = TestId(path, "till.TillTest", "added"), (len(text) - 1,) * 2, variants
    outcomes = judge.run_variants(*arguments, sources={path: text})
    assert statuses(outcomes) == ["passes", "fails", "fails", "does-not-compile"]
    assert [each.results[0].test.method for each in outcomes[:3]] == ["counts", "spins", "throwing"]
    assert [each.results[0].frames for each in outcomes[:3]] == [(), (), (("till.TillTest", 1),)]
    sources = {path: text, CART_PATH: CART.replace("return count", "return 1")}
    assert statuses(judge.run_variants(*arguments[:2], variants[:1], sources=sources)) == ["fails"]


def test_the_code_before_a_change_judges_a_test_although_others_do_not_compile(shop):
    new_files = java_main("Coupon", "class Coupon {}") | java_test("CouponTest", "Coupon coupon;")
    shop.stage(new_files | {CART_PATH: CART.replace("return count", "return 7")})
    old = dict.fromkeys(new_files, "") | {CART_PATH: CART} | java_test("UserTest", "CouponTest helper;")
    bodies = ["assertEquals(7, new Cart().count());", "new Coupon();", "new Cart().add(1);"]
    with judging(shop) as judge:
        assert statuses(try_bodies(judge, *bodies)) == ["passes"] * 3
        assert statuses(try_bodies(judge, *bodies, sources=old)) == ["fails", "does-not-compile", "passes"]
        whole = [old | java_test("NewTest", f"@Test void added() {{ {body} }}") for body in bodies]
        outcomes = [judge.run(trial("NewTest#added", sources=sources)) for sources in whole]
        assert statuses(outcomes) == ["fails", "does-not-compile", "passes"]


def test_a_variant_can_mend_a_test_that_does_not_compile(shop):
    [(path, text)] = java_test("HalfTest", "@Test void half() { new Cart(). }").items()
    shop.stage({path: text.replace("\n", "\r\n")})
    span = span_of(text.replace("\n", "\r\n"), "@Test void half() { new Cart(). }")
    with judging(shop) as judge:
        variants = [MethodVariant("@Test void half() { new Cart().count(); }")] * 2
        assert statuses(judge.run_variants(named("HalfTest#half"), span, variants)) == ["passes"] * 2


def test_values_come_back_as_java_source_even_if_the_test_then_fails(judge):
    values = [
        "1", "2L", "1.5f", "1.0E-9", "(byte) 3", "(short) -4", "true", "null", "Double.NaN", r"'\''",
        "Float.NEGATIVE_INFINITY", r'"a\"\\\n\u0001é\ud800"', "java.lang.Thread.State.NEW",
    ]  # fmt: skip
    [outcome] = try_bodies(judge, "".join(f"testhint.Probe.see({value});" for value in values) + "fail();")
    assert (outcome.status, literals(outcome)) == ("fails", values)


def test_short_collections_are_listed_and_other_objects_only_named(judge):
    values = [
        "new int[] {1}",
        'new java.util.ArrayList<>(java.util.List.of("a"))',
        "new Cart()",
        "new int[99]",
    ]
    [outcome] = try_bodies(judge, "".join(f"testhint.Probe.see({value});" for value in values))
    assert outcome.observations == (
        Observation("int[]", None, (Observation("java.lang.Integer", "1"),)),
        Observation("java.util.ArrayList", None, (Observation("java.lang.String", '"a"'),)),
        Observation("shop.Cart", None),
        Observation("int[]", None),
    )


def test_a_perturbed_run_has_another_zone_and_locale(judge):
    body = "testhint.Probe.see(java.time.ZoneId.systemDefault().getId());"
    body += 'testhint.Probe.see(String.format("%.1f", 1.5) + "i".toUpperCase());'
    [plain], [perturbed] = try_bodies(judge, body), try_bodies(judge, body, perturbed=True)
    assert all(one != other for one, other in zip(literals(plain), literals(perturbed), strict=True))
    assert literals(try_bodies(judge, body)[0]) == literals(plain)


def test_static_state_does_not_carry_over(judge):
    body = """assertEquals(0, Cart.created); new Cart();
      assertNull(System.setProperty("seen", "yes"));
      assertNotEquals("ja", java.util.Locale.getDefault().getLanguage());
      java.util.Locale.setDefault(java.util.Locale.JAPAN);"""
    assert statuses(try_bodies(judge, body, body, body)) == ["passes"] * 3


def test_a_harmful_candidate_costs_only_itself(judge):
    harms = {
        "while (true) {}": "timeout",
        "System.exit(0);": "exit",
        "Runtime.getRuntime().halt(0);": "crash",
        "long[] all = new long[Integer.MAX_VALUE];": "java.lang.OutOfMemoryError",
        "new Object() { void down() { down(); } }.down();": "java.lang.StackOverflowError",
    }
    outcomes = try_bodies(judge, *(body for harm in harms for body in (harm, "")))
    assert [outcome.results[0].failure.exception for outcome in outcomes[::2]] == list(harms.values())
    assert statuses(outcomes[1::2]) == ["passes"] * len(harms)


def test_stray_threads_and_noise_do_not_reach_the_next_candidate(judge):
    stray = (
        """new Thread(() -> { try { Thread.sleep(300); } catch (Exception e) {} System.exit(1); }).start();"""
    )
    noise = """for (int i = 0; i < 20000; i++) System.out.println("noise");
      new java.io.FileOutputStream(java.io.FileDescriptor.out).write(new byte[3_000_000]);
      assertEquals(-1, System.in.read()); Thread.currentThread().interrupt();"""
    assert (
        statuses(try_bodies(judge, stray, "Thread.sleep(600);", noise, "Thread.sleep(1);")) == ["passes"] * 4
    )


def test_a_timer_that_ends_the_jvm_later_is_not_blamed_on_the_next_candidate(judge):
    timer = """java.util.concurrent.Executors.newScheduledThreadPool(1)
      .schedule(() -> System.exit(1), 300, java.util.concurrent.TimeUnit.MILLISECONDS);"""
    assert statuses(try_bodies(judge, timer, "Thread.sleep(600);")) == ["passes"] * 2


def test_a_candidate_that_wrecks_the_copy_costs_only_itself(judge):
    wreck = """try (var files = java.nio.file.Files.walk(java.nio.file.Path.of("."))) {
      files.sorted(java.util.Comparator.reverseOrder()).forEach(file -> file.toFile().delete()); }"""
    assert try_bodies(judge, wreck, "new Cart();")[1].status == "passes"
    assert judge.run(trial("CartTest")).status == "passes"


def test_the_budget_cuts_a_trial_short_and_it_does_not_pass(shop):
    shop.stage(java_test("SlowTest", "@Test void slow() throws Exception { Thread.sleep(60_000); }"))
    with judging(shop) as judge:
        judge.run(trial("CartTest"))
    start = time.monotonic()
    with judging(shop, seconds=2) as judge:
        outcome = judge.run(trial("CartTest#adds", "SlowTest", "CartTest#hasLimit"))
        assert statuses(try_bodies(judge, "")) == ["skipped"]
    assert time.monotonic() - start < 3
    assert (outcome.status, outcome.reason) == ("compiles", "the budget of 2 s ran out")
    assert [(each.test.method, each.status) for each in outcome.results] == [("adds", "passes")]


def test_a_slow_test_is_not_called_failing_unless_it_was_seen_to_be_quick(shop):
    shop.stage({CART_PATH: CART.replace("count += quantity;", "while (true) {}")})
    with judging(shop, seconds=12) as judge:
        [result] = judge.run(trial("CartTest#adds")).results
        assert (result.status, result.failure.exception) == ("skipped", "timeout")
        assert judge.run(trial("CartTest#adds", sources={CART_PATH: CART})).status == "passes"
        assert judge.run(trial("CartTest#adds")).status == "fails"


def test_variants_can_use_a_helper_that_refers_back_to_their_class(shop):
    text = CART_TEST.replace("static void", "static class Part {} static void")
    shop.stage({CART_TEST_PATH: text} | java_test("Parts", "static CartTest.Part one() { return null; }"))
    with judging(shop) as judge:
        for _ in range(3):
            assert statuses(try_bodies(judge, "Part part = Parts.one();")) == ["passes"]
