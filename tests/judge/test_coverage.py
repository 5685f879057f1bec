"""Lines and branches, for each test."""

from testhint.judge.trials import Coverage, LineRun, MethodVariant
from tests.judge.projects import java_test, judging, named, statuses, trial, verdicts

PRICE_PATH = "src/main/java/shop/Price.java"
PRICE = """package shop;
public class Price {
  static final int FREE_FROM = limit();
  static int limit() {
    return 50; }
  static int shipping(int total) {
    if (total >= FREE_FROM || total == 0)
      return 0;
    return 5; }
  static Runnable later() { return () -> {
    new Tax().rate(); }; }
  static class Tax {
    int rate() { return 19; } }
  static void open() {}
  static int[] totals() { return new int[] {1}; }
}
"""
TESTS = java_test(
    "PriceTest",
    """@BeforeAll static void opens() { Price.open(); }
    @Test void free() { assertEquals(0, Price.shipping(50)); }
    @Test void wrong() { assertEquals(4, Price.shipping(1)); }
    @Test void later() { Price.later().run(); }
    @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.MethodSource("shop.Price#totals")
    void given(int total) {}
    @Test void reflects() { assertEquals(1, Price.class.getDeclaredFields().length); }""",
)
COVER = (PRICE_PATH,)
SET_UP = {3, 5, 14}


def lines(result):
    return {number for path, number in result.coverage.lines if path == PRICE_PATH}


def test_each_test_of_a_class_has_its_own_lines(shop):
    shop.stage({PRICE_PATH: PRICE} | TESTS)
    with judging(shop) as judge:
        outcome = judge.run(trial("PriceTest", cover=COVER))
        assert verdicts(outcome) == verdicts(plain := judge.run(trial("PriceTest")))
        [alone] = judge.run(trial("PriceTest#free", cover=COVER, own_jvm=True)).results
    assert {each.test.method: lines(each) for each in outcome.results} == {
        "free": SET_UP | {7, 8},
        "wrong": SET_UP | {7, 9},
        "later": SET_UP | {10, 11, 12, 13},
        "given": SET_UP | {15},
        "reflects": SET_UP,
    }
    assert alone.coverage in [each.coverage for each in outcome.results]
    assert {each.coverage for each in plain.results} == {Coverage()}


def test_a_static_initialiser_that_the_first_test_sets_off_counts_for_all(shop):
    body = "@Test void first() { Price.open(); } @Test void second() { Price.open(); }"
    shop.stage({PRICE_PATH: PRICE} | java_test("PriceTest", body))
    with judging(shop) as judge:
        assert list(map(lines, judge.run(trial("PriceTest", cover=COVER)).results)) == [SET_UP, SET_UP]


def test_probes_unite_to_branches_also_in_a_later_check(shop):
    shop.stage({PRICE_PATH: PRICE} | TESTS)
    with judging(shop) as judge:
        free, wrong = judge.run(trial("PriceTest#free", "PriceTest#wrong", cover=COVER)).results
    with judging(shop) as judge:
        nothing = judge.lines_run(COVER, ())
        assert [number for _path, number in nothing] == [2, 3, 5, *range(7, 16)]
        assert nothing[PRICE_PATH, 7] == LineRun(ran=False, branches_taken=0, branches=4)
        assert judge.lines_run(COVER, free.coverage.probes)[PRICE_PATH, 7] == LineRun(True, 1, 4)
        both = free.coverage.probes | wrong.coverage.probes
        assert judge.lines_run(COVER, both)[PRICE_PATH, 7] == LineRun(True, 3, 4)
    shop.stage({PRICE_PATH: PRICE.replace("50", "60")})
    with judging(shop) as judge:
        assert judge.lines_run(COVER, both) == nothing


def test_variants_are_measured_unless_the_file_is_replaced(shop):
    shop.stage({PRICE_PATH: PRICE})
    [(path, text)] = java_test("NewTest", "").items()
    variants = [
        MethodVariant(f"@Test void of{n}() {{ assertEquals(0, Price.shipping({n})); }}") for n in (0, 1)
    ]
    arguments = named("NewTest#added"), (text.rindex("}"),) * 2, variants
    with judging(shop) as judge:
        outcomes = judge.run_variants(*arguments, sources={path: text}, cover=COVER)
        assert statuses(outcomes) == ["passes", "fails"]
        assert [lines(each.results[0]) for each in outcomes] == [{3, 5, 7, 8}, {3, 5, 7, 9}]
        fault = {path: text, PRICE_PATH: PRICE.replace("== 0", "!= 0")}
        outcomes = judge.run_variants(*arguments, sources=fault, cover=COVER)
        assert statuses(outcomes) == ["fails", "passes"]
        assert [lines(each.results[0]) for each in outcomes] == [set(), set()]


def test_a_test_with_a_class_loader_of_its_own_keeps_its_verdict(shop):
    body = """@Test void isolates() throws Exception {
      java.net.URL[] urls = {Price.class.getProtectionDomain().getCodeSource().getLocation()};
      Class.forName("shop.Price", true, new java.net.URLClassLoader(urls, null)); }"""
    shop.stage({PRICE_PATH: PRICE} | java_test("PriceTest", body))
    with judging(shop) as judge:
        assert judge.run(trial("PriceTest", cover=COVER)).status == "passes"
