import pytest

from testhint.index.routines import read_routines
from testhint.index.source import Source
from testhint.index.tokens import lex
from testhint.runtime.sessions import Runtime
from testhint.suggest.candidates import Candidate
from testhint.suggest.guest_formats import teco_pieces
from testhint.suggest.imports import ImportFinder
from testhint.suggest.next_statement import best_steps
from testhint.suggest.proposer import Proposer
from testhint.suggest.rendering import render
from testhint.suggest.semantics import SemanticsReader
from testhint.suggest.similar import SimilarStatements
from testhint.suggest.strings import with_real_strings
from testhint.suggest.vetting import vet
from testhint.suggest.worth import expects_wrong_kind, is_worthwhile_check
from tests.sources import GAP, JUNIT, draft, project

OWNER = """public class Owner {
    private String city;
    private String street;
    public void setCity(String city) { this.city = city; }
    public void setStreet(String street) { this.street = street; }
    public String getCity() { return city; }
    public String getStreet() { return street; }
}"""
CITY_TEST = """@Test void keepsCity() {
    Owner owner = new Owner();
    owner.setCity("Oslo");
    assertEquals("Oslo", owner.getCity());
}"""
STREET_DRAFT = (
    f'@Test void keepsStreet() {{ Owner resident = new Owner(); resident.setStreet("Elm"); {GAP} }}'
)
WANTED = 'assertEquals("Elm", resident.getStreet());'


def proposals(*tests, imports=JUNIT, sight="all", without=()):
    members = project(Owner=OWNER, OwnerTest=f"{imports}class OwnerTest {{\n{' '.join(tests)}\n}}")
    proposer = Proposer(members, Runtime(), without=without)
    pool = proposer.open_pool(draft(members, "OwnerTest"), sight)
    return pool, proposer.propose(pool)


def test_a_neighbours_statement_is_adapted_to_the_draft():
    _, ranked = proposals(CITY_TEST, STREET_DRAFT, without=["t5", "types"])
    assert render(ranked[0].statement) == WANTED


def test_the_t5_writes_the_next_statement_with_the_drafts_own_names():
    _, ranked = proposals(CITY_TEST, STREET_DRAFT)
    assert (render(ranked[0].statement), ranked[0].beam_rank) == (WANTED, 0)


def test_a_projects_first_test_gets_a_check_and_its_import():
    pool, ranked = proposals(STREET_DRAFT, imports="import org.junit.Test;\n")
    steps = best_steps(pool, ranked, None, 10)
    check = next(step for step in steps if step.code.startswith("assert"))
    assert (check.code, check.draft.imports) == (WANTED, ("static org.junit.Assert.assertEquals",))
    assert not any("STR" in step.code for step in steps)


@pytest.mark.parametrize(
    ("sight", "expected"), [("all", {"keepsCity", "later"}), ("earlier", {"keepsCity"}), ("none", set())]
)
def test_hidden_tests_are_not_neighbours(sight, expected):
    pool, _ = proposals(CITY_TEST, STREET_DRAFT, CITY_TEST.replace("keepsCity", "later"), sight=sight)
    assert {hit.routine.name for hit in pool.hits} - {"keepsStreet"} == expected


@pytest.mark.parametrize(
    ("code", "is_sound"),
    [
        (WANTED, True),
        ("List<String> names = new ArrayList<>();", True),
        ("resident.getTown();", False),
        ("resident.setCity(1);", False),
        ("owner.getCity();", False),
        ("Owner resident = null;", False),
        ("assertEquals(1, resident.getCity());", False),
        ("assertNull(resident.city);", False),
        ("assertEquals(resident, resident);", False),
    ],
)
def test_the_source_alone_rules_out_what_cannot_compile(code, is_sound):
    pool, _ = proposals(STREET_DRAFT, without=["t5"])
    assert vet(pool.draft, pool.imports, code).is_sound == is_sound


def test_tecos_input_has_its_nine_pieces():
    jar = "class Jar { int size; String lid; Jar(int k) { size = k; } boolean fill(String s) { return s != lid; } }"
    test = f"""public class JarTest {{ int n;
        @Before public void init() {{ n = 2; }}
        @Test public void fills() {{ Jar j = new Jar(n); String s = "jam"; {GAP} }} }}"""
    members = project(Jar=jar, JarTest=test)
    gap = draft(members, "JarTest")
    assert [" ".join(piece) for piece in teco_pieces(gap, SemanticsReader(members, None).read(gap))] == [
        "lid",
        "Jar ( int k ) { size = k ; }",
        "JarTest Jar String",
        "String",
        "",
        "@ Before public void init ( ) { n = 2 ; }",
        "boolean fill ( String s ) { return s != lid ; }",
        "@ Test public void fills ( )",
        'Jar j = new Jar ( n ) ; String s = "STR" ;',
    ]


def test_local_types_are_those_that_the_jvm_sees():
    body = "List<String> a = new ArrayList<>(); long b = 1; char c = 'c'; Object d = null; int[] e = {}; String[] f = {};"
    members = project(ATest=f"import java.util.*; class ATest {{ void a() {{ {body} {GAP} }} }}")
    types = SemanticsReader(members, None).read(draft(members, "ATest")).local_types
    assert types == ("ATest", "ArrayList", "long", "uninitialized", "int", "null", "", "String")


def test_the_similar_statement_follows_like_code_in_main():
    others = " ".join(f"int x{n} = {n};" for n in range(40))
    main = f"class A {{ void a() {{ openFileLock(lockPath); closeLock(); }} void b() {{ {others} }} }}"
    similar = SimilarStatements(read_routines(Source("A.java", main)))
    assert similar.after([lex("openFileLock(path);")]) == lex("closeLock();")
    assert similar.after([lex("unrelated = thing;")]) == ()


@pytest.mark.parametrize(
    ("prior", "statement", "expected"),
    [
        ('put("a", "key");', 'put("a", "key");', 'put("b", "key2");'),
        ('put("x"); put("y"); assertHas("x");', 'assertHas("x");', 'assertHas("y");'),
        ('assertHas("x"); clear();', 'assertHas("x");', 'assertHas("x");'),
        ('put("x");', 'get("STR");', 'get("x");'),
    ],
)
def test_a_statement_gets_real_strings_that_do_not_just_repeat(prior, statement, expected):
    statements = [lex(f"{each};") for each in prior.split(";")[:-1]]
    assert render(with_real_strings(lex(statement), statements, [])) == expected


@pytest.mark.parametrize(
    ("code", "is_worthwhile"),
    [
        (WANTED, True),
        ("assertThat(resident);", False),
        ("assertTrue(resident.equals(resident));", False),
        ("assertNotNull(resident);", False),
        ("assertEquals(1, 1 + 0);", False),
    ],
)
def test_a_check_must_be_able_to_fail(code, is_worthwhile):
    pool, _ = proposals(
        STREET_DRAFT, imports=JUNIT + "import static org.assertj.core.api.Assertions.*;", without=["t5"]
    )
    candidate = Candidate(lex(code), vetting=vet(pool.draft, pool.imports, code))
    assert is_worthwhile_check(pool.draft, candidate) == is_worthwhile


@pytest.mark.parametrize(
    ("code", "is_refused"),
    [
        ("assertTrue(ticket.isValid());", False),
        ('assertTrue(ticket.code().contains("a"));', True),
        ("assertTrue(ticket.age() < 100);", True),
    ],
)
def test_a_check_must_not_hold_by_chance(code, is_refused):
    members = project(
        Ticket="class Ticket { Ticket() { Math.random(); } boolean isValid() { return true; } String code() { return null; } int age() { return 0; } }",
        TicketTest=f"{JUNIT}class TicketTest {{ @Test void test() {{ Ticket ticket = new Ticket();\n{GAP} }} }}",
    )
    gap = draft(members, "TicketTest")
    candidate = Candidate(lex(code), vetting=vet(gap, ImportFinder(gap, []), code))
    assert is_worthwhile_check(gap, candidate) != is_refused


@pytest.mark.parametrize(
    ("code", "is_wrong"),
    [
        ("assertEquals(0, items);", True),
        ('assertEquals("a", reply.is5xx());', True),
        ("assertEquals(0, items.size());", False),
    ],
)
def test_without_a_build_a_check_expects_the_right_kind_of_value(code, is_wrong):
    members = project(
        AnyTest=f"{JUNIT}class AnyTest {{ java.util.List<String> items; Reply reply; @Test void test() {{\n{GAP} }} }}"
    )
    assert expects_wrong_kind(draft(members, "AnyTest"), lex(code)) == is_wrong
