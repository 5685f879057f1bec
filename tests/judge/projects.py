"""Small Maven projects, and short ways to ask the judge about them."""

import subprocess
from contextlib import contextmanager

from testhint.budget import Budget
from testhint.diff.tree import staged_tree
from testhint.judge.judge import Judge
from testhint.judge.trials import MethodVariant, TestId, Trial
from tests.poms import pom

JUPITER = "import static org.junit.jupiter.api.Assertions.*; import org.junit.jupiter.api.*;"
VINTAGE = "import static org.junit.Assert.*; import org.junit.*;"

CART_PATH = "src/main/java/shop/Cart.java"
CART = """package shop;

public class Cart {
  public static final int LIMIT = 10;
  public static int created;
  private int count;

  public Cart() { created++; }
  public void add(int quantity) { count += quantity; }
  public int count() { return count; }
}
"""
CART_TEST_PATH = "src/test/java/shop/CartTest.java"
ADDS = """@Test
  void adds() {
    Cart cart = new Cart();
    cart.add(2);
    assertEquals(2, cart.count());
  }"""
CART_TEST = f"""package shop;

{JUPITER}

class CartTest {{
  {ADDS}

  @Test
  void hasLimit() {{ assertEquals(10, Cart.LIMIT); }}

  static void explode() {{ throw new IllegalStateException("boom"); }}
}}
"""
SHOP = {"pom.xml": pom(), CART_PATH: CART, CART_TEST_PATH: CART_TEST}


def java_test(name, body, imports=JUPITER, heading="", module=""):
    return {
        f"{module}src/test/java/shop/{name}.java": (
            f"package shop;\n{imports}\n{heading or f'public class {name}'} {{\n{body}\n}}\n"
        )
    }


def java_main(name, text, module=""):
    return {f"{module}src/main/java/shop/{name}.java": f"package shop;\n{text}\n"}


def named(name, module=""):
    """From "CartTest", "CartTest#adds" or "CartTest$Inner#adds"."""
    class_name, _, method = name.partition("#")
    path = f"{module}src/test/java/shop/{class_name.partition('$')[0]}.java"
    return TestId(path, f"shop.{class_name}", method or None)


def trial(*names, sources=None, module="", **options):
    return Trial(sources or {}, tuple(named(name, module) for name in names), **options)


@contextmanager
def judging(repository, *, paths=None, seconds=120, **options):
    tree = staged_tree(repository.root)
    paths = paths or [path for path in tree.entries if path.endswith(".java")]
    with Judge(tree, paths, Budget(seconds), **options) as judge:
        yield judge


def span_of(text, declaration):
    start = text.index(declaration)
    return start, start + len(declaration)


def try_bodies(judge, *bodies, imports=(), **options):
    """Each body in place of that of CartTest.adds."""
    variants = [MethodVariant(f"@Test void adds() throws Exception {{ {body} }}", imports) for body in bodies]
    return judge.run_variants(named("CartTest#adds"), span_of(CART_TEST, ADDS), variants, **options)


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def verdicts(outcome):
    return {result.test.method: result.status for result in outcome.results}


def covered_lines(outcome):
    return {number for result in outcome.results for _path, number in result.coverage.lines}


def literals(outcome):
    return [each.literal for each in outcome.observations]


def maven_passes(repository, *arguments):
    command = ["mvn", "--batch-mode", "--quiet", "test", *arguments]
    return subprocess.run(command, cwd=repository.root, capture_output=True).returncode == 0


def assert_hook_defers(repository, own, related):
    """One check runs the first trial without waiting for the second's module, and the next has it."""
    paths = {"paths": [own.tests[0].path], "optional_paths": [related.tests[0].path]}
    with judging(repository, wait_for_setup=False, **paths) as judge:
        assert judge.run(own).status == "passes"
        assert "after this check" in judge.run(related).reason
    with judging(repository, wait_for_setup=False, **paths) as judge:
        assert judge.run(related).status == "passes"
