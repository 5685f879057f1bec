"""A test class that a new test could go in, and how tests are written there."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from testhint.index.classes import PRIMITIVES, Declared
from testhint.index.declarations import members_of
from testhint.index.index import is_test_path, nearest_first
from testhint.index.members import Members, boxed
from testhint.index.scope import Scope
from testhint.index.source import Source, enclosing, parts
from testhint.index.symbols import FileSymbols, Type
from testhint.index.testcases import method_of, tests_in
from testhint.index.tokens import is_name, is_string, lex
from testhint.judge.maven.poms import module_of
from testhint.judge.trials import TestId
from testhint.suggest.draft import Draft
from testhint.suggest.imports import ImportFinder
from testhint.suggest.layout import indent_inside, with_imports
from testhint.suggest.scenarios.bounds import closed
from testhint.suggest.scenarios.fixtures import Fixtures
from testhint.suggest.scenarios.harm import harm_in
from testhint.suggest.style import Style, style_of

PROBE_NAME = "testhintProbe"
"""It begins with "test", as JUnit 3 requires."""
_STATEMENTS_FOR_STYLE = 300


class Home:
    def __init__(self, members: Members, owner: Declared, model: Scope) -> None:
        """`model` is a test whose looks are copied."""
        assert owner.path
        self.members = members
        self.owner = owner
        self.model = model
        self.source = members.classes.index.source(owner.path)
        self.is_new = owner.path not in members.classes.index.tree.entries
        self._files = [model.owner.file]
        self.harm = harm_in(members)
        self.names_taken = set(members.of(owner.type).methods)
        self._spelled: dict[str, str] = {}
        self._imports: dict[tuple[str, bool], str] = {}

    @cached_property
    def tests(self) -> list[Scope]:
        return [each for each in tests_in(self.members, self.source) if each.owner is self.owner]

    @cached_property
    def place(self) -> int:
        """After the last test, or else the last member."""
        node = self.source.node_at(*self.owner.symbol.span)
        last = [each.node for each in self.tests] or members_of(node)
        return last[-1].end_byte if last else (node.child_by_field_name("body") or node).start_byte + 1

    @cached_property
    def style(self) -> Style:
        source = self.source if self.tests else self.model.source
        routines = self.members.classes.index.routines(source.path)
        statements = [statement for each in routines for statement in each.statements]
        draft = self.blank() if self.tests else Draft.at(self.model, self.model.node.end_byte - 1)
        return style_of(draft, statements[-_STATEMENTS_FOR_STYLE:])

    @cached_property
    def uses_mocks(self) -> bool:
        """Whether the tests of its module use Mockito."""
        index = self.members.classes.index
        module = module_of(index.tree, self.source.path)
        users = nearest_first(filter(is_test_path, index.mentioning("Mockito")), self.source.path)
        if user := next((each for each in users if module_of(index.tree, each) == module), None):
            self.learn_from(index.symbols(user))
        return bool(user)

    @cached_property
    def class_literals(self) -> list[str]:
        return list(dict.fromkeys(re.findall(r"(?<=[(,])\s*\b([A-Z]\w*\.class)\b", self.source.text)))

    @cached_property
    def lacks_diamond(self) -> bool:
        """Whether it may be older than Java 7."""
        return "<>" not in self.model.source.text and "->" not in self.model.source.text

    @cached_property
    def fixtures(self) -> Fixtures:
        return Fixtures(self.members, self.owner)

    @cached_property
    def strings(self) -> list[str]:
        return list(
            dict.fromkeys(filter(is_string, lex(self.model.source.text if self.is_new else self.source.text)))
        )

    def test_id(self, method: str | None = PROBE_NAME) -> TestId:
        return TestId(self.source.path, self.owner.symbol.binary_name, method)

    def blank(self, name: str = PROBE_NAME, throws: str = "", arguments: str = "") -> Draft:
        """An empty test. `arguments` are those of its annotation."""
        end, (indent, step) = self.source.line_end, self._indents
        method, source = method_of(self.model), self.model.source
        modifiers = method.modifiers if method else ()
        written = re.search(r"@[\w.]*\bTest\b", source.of(parts(self.model.node)[0]))
        is_marked = written or any(each.endswith("Test") for each in modifiers)
        annotation = f"{written[0] if written else '@Test'}{arguments}{end}{indent}" if is_marked else ""
        body = self.model.node.child_by_field_name("body") or self.model.node
        is_brace_below = not source.text[: body.start_byte].rpartition("\n")[2].strip()
        header = (
            f"{annotation}{'public ' * ('public' in modifiers)}void {name}(){throws and f' throws {throws}'}"
        )
        before = f"{header}{end + indent if is_brace_below else ' '}{{"
        return Draft(
            self.members,
            self.owner,
            self.source.path,
            self.place,
            before,
            f"{end}{indent}}}",
            end + indent + step,
        )

    def text_with(self, tests: Sequence[tuple[Scope | None, Draft]]) -> str:
        """Each draft takes the place of an old test, or is new."""
        text, end = self.source.text, self.source.line_end
        added = "".join(f"{end * 2}{self._indents[0]}{draft.declaration}" for old, draft in tests if not old)
        text = (
            text[: self.place] + added.removeprefix(end * (text[self.place - 1] == "{")) + text[self.place :]
        )
        for (start, stop), draft in sorted(
            ((old.node.byte_range, draft.declaration) for old, draft in tests if old), reverse=True
        ):
            text = text[:start] + draft + text[stop:]
        return with_imports(
            Source(self.source.path, text), sorted({name for _, each in tests for name in each.imports})
        )

    @property
    def indent_step(self) -> str:
        return self._indents[1]

    def spell(self, of: Type) -> str:
        """As it is written here, with nothing left open."""
        of = closed(self.members.classes, of)
        arguments = [self.spell(boxed(each)) for each in of.arguments]
        return self.name_of(of) + (f"<{', '.join(arguments)}>" if arguments else "") + "[]" * of.dimensions

    def name_of(self, of: Type) -> str:
        classes = self.members.classes
        if of.name in PRIMITIVES or classes.resolve(of.simple_name, self.owner) == of.name:
            return of.simple_name
        pieces = of.name.split(".")
        at = next((at for at, piece in enumerate(pieces) if piece[:1].isupper()), 0)
        outer, known = ".".join(pieces[: at + 1]), classes.resolve(pieces[at], self.owner)
        if known != outer and (known != pieces[at] or self._spelled.setdefault(pieces[at], outer) != outer):
            return of.name
        return ".".join(pieces[at:])

    def imports_for(self, code: str) -> Iterator[str]:
        tokens = lex(code)
        for before, token, after in zip(("", *tokens), tokens, (*tokens[1:], ""), strict=False):
            is_call = after == "(" and before != "new"
            if is_name(token) and before not in (".", "::", "void") and (is_call or token[0].isupper()):
                if (token, is_call) not in self._imports:
                    self._imports[token, is_call] = self._import_of(token, is_call) or ""
                yield from filter(None, [self._imports[token, is_call]])

    def learn_from(self, file: FileSymbols) -> None:
        """Its statements may come here, and need its imports."""
        if file not in self._files:
            self._files.append(file)
            self._imports = {key: each for key, each in self._imports.items() if each}

    def _import_of(self, name: str, is_call: bool) -> str | None:
        api, finder = self.members.unqualified(self.owner), ImportFinder(self._draft, self._files)
        if name in (api.methods if is_call else api.fields):
            return None
        if is_call and not name[0].isupper():
            return finder.for_static(name)
        found = self._spelled.get(name) or finder.for_class(name)
        return finder.for_static(name) if found is None else found if "." in found else None

    @cached_property
    def _draft(self) -> Draft:
        return self.blank()

    @cached_property
    def _indents(self) -> tuple[str, str]:
        """That of a method, and the step to its statements."""
        model, source = self.model.node, self.model.source
        own = source.indent_at(model.start_byte)
        step = indent_inside(source, model.child_by_field_name("body") or model).removeprefix(own) or "    "
        if self.model.owner is self.owner:
            return own, step
        around = enclosing(model, ("class_declaration",)) or model
        outer = self.source.indent_at(self.owner.symbol.span[0])
        return outer + (own.removeprefix(source.indent_at(around.start_byte)) or step), step
