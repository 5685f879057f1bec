import pytest

from testhint.diff.tree import staged_tree
from testhint.index.index import MAX_FILE_BYTES, Index, decode_source
from testhint.index.source import walk
from testhint.index.store import Store
from testhint.index.testcases import subject_of, tests_in
from testhint.problem import Problem
from tests.sources import method, path_of, project

CLASSES = {
    "Box": "class Box<T> { T value; T get() { return value; } static <V> Box<V> of(V v) { return null; } }",
    "Item": "record Item(String name, long price) { enum Kind { NEW, USED } }",
    "Shelf": "class Shelf extends Box<Item> { int[] counts; }",
    "Owner": "@lombok.Data class Owner { private boolean active; private String name; }",
}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("shelf.get().name()", "String"),
        ("shelf.value.price() * 2", "long"),
        ("shelf.counts[0] + 0.5f", "float"),
        ("Box.of(shelf).get()", "Shelf"),
        ("items.get(0)", "Item"),
        ("inferred.keySet()", "Set<String>"),
        ("Item.Kind.values()", "Kind[]"),
        ("Item.Kind.NEW.name().length()", "int"),
        ("new Owner().isActive()", "boolean"),
        ("max(1L, 2L)", "long"),
        ('1 + "a"', "String"),
        ("library.anything()", "?"),
    ],
)
def test_expressions_get_their_types_from_source(expression, expected):
    code = f"""import java.util.*; import static java.lang.Math.max; import org.other.Library;
        class Use {{ void use(Shelf shelf, List<Item> items, Library library) {{
            var inferred = new HashMap<String, Item>();
            Object result = {expression};
        }} }}"""
    scope = method(project(**CLASSES, Use=code), "Use", "use")
    assert str(scope.type_of(scope.locals[-1].value)) == expected


def test_a_local_is_in_scope_only_inside_its_block():
    code = "class A { void a(int p) { for (int i = 0; i < p; i++) { use(); } if (p > 0) { int q; } end(); } }"
    scope = method(project(A=code), "A", "a")
    assert list(scope.locals_at(scope.source.text.index("use"))) == ["p", "i"]
    assert list(scope.locals_at(scope.source.text.index("end"))) == ["p"]


def test_circular_inheritance_and_deep_expressions_end():
    chain = "a" + ".self()" * 900
    members = project(
        A=f"class A extends B {{ A self() {{ A a = this; return {chain}; }} }}", B="class B extends A {}"
    )
    scope = method(members, "A", "self")
    calls = [node for node in walk(scope.node) if node.type == "method_invocation"]
    assert [str(scope.type_of(call)) for call in (calls[0], calls[-1])] == ["?", "A"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("class CartTest { @Test void a() {} @ParameterizedTest void b(int x) {} void c() {} }", ["a", "b"]),
        (
            "import junit.framework.*; class CartTest extends junit.framework.TestCase { public void testA() {} public void b() {} }",
            ["testA"],
        ),
        ("@Test class CartTest { public void a() {} @BeforeMethod public void b() {} }", ["a"]),
    ],
)
def test_tests_are_found_in_each_framework(code, expected):
    members = project(CartTest=code)
    assert [
        each.name for each in tests_in(members, members.classes.index.source(path_of("CartTest")))
    ] == expected


@pytest.mark.parametrize("name", ["CartTest", "TestCart", "CartDiscountTests"])
def test_a_test_class_is_about_the_class_in_its_name(name):
    members = project(Cart="class Cart {}", **{name: f"class {name} {{}}"})
    assert subject_of(members.classes, members.classes.find(f"shop.{name}")).symbol.name == "shop.Cart"


def test_a_second_index_reads_only_the_blobs_that_are_new(repository, tmp_path):
    def opened():
        return Index(staged_tree(repository.root), Store(tmp_path / "index"), lambda path: "utf-8")

    repository.stage({"A.java": "class A { B b; }", "B.java": "class B {}"})
    assert opened().mentioning("B") == ["A.java", "B.java"]
    first = opened().symbols("A.java")
    blob = staged_tree(repository.root).entries["A.java"].blob
    repository.stage({"B.java": "class Renamed {}"})
    (repository.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert opened().symbols("A.java") == first
    assert opened().mentioning("B") == ["A.java"]


def test_files_that_cannot_be_read_say_why():
    with pytest.raises(Problem, match=r"line 2 is not valid utf-8\. Save the file as utf-8"):
        decode_source("A.java", "class A {\n// é\n}".encode("latin-1"), "utf-8")
    with pytest.raises(Problem, match="larger than 4 MB"):
        decode_source("A.java", b" " * (MAX_FILE_BYTES + 1), "utf-8")
