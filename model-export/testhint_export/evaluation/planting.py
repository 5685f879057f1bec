"""Plants one-token bugs for evaluation. It shares no code with the sites that the model was trained on."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from javalang import tokenizer

from testhint.index.index import is_test_path
from testhint.index.source import Source
from testhint.project import Project

_OPERATORS = {
    "<": ["<=", ">"],
    "<=": ["<"],
    ">=": ["<"],
    "==": ["!="],
    "!=": ["=="],
    "+": ["-"],
    "-": ["+"],
    "*": ["/"],
    "&&": ["||"],
    "||": ["&&"],
    "+=": ["-="],
    "++": ["--"],
}
_FIELD = re.compile(r"(?:private|protected|public)(?: static| final)* (\w[\w<>\[\], ]*) (\w+) *[=;]")
_LITERALS = {"true": ["false"], "false": ["true"], "0": ["1"], "1": ["0", "2"]}


class Bug(NamedTuple):
    start: int
    right: str
    wrong: str
    kind: str

    def planted_in(self, source: Source) -> str:
        return source.text[: self.start] + self.wrong + source.text[self.start + len(self.right) :]


class _Token(NamedTuple):
    text: str
    start: int
    is_name: bool
    is_type: bool


def planted_bugs(
    project: Project, prefix: str, seed: int
) -> Iterator[tuple[Source, tuple[int, int], list[Bug]]]:
    """The methods of main code in random order, each with its span and its possible bugs, shuffled."""
    chance = random.Random(seed)
    paths = [path for path in project.index.paths if path.startswith(prefix) and not is_test_path(path)]
    methods = [
        (path, method.span)
        for path in paths
        for owner in project.index.symbols(path).classes
        for method in owner.methods
        if method.span
    ]
    for path, span in chance.sample(methods, len(methods)):
        source = project.index.readable_source(path)
        tokens = _tokens(source, span)
        bugs = [*_in_one_token(source, tokens), *_in_members(source, tokens), *_swaps(source, tokens)]
        yield source, span, chance.sample(bugs, len(bugs))


def _in_one_token(source: Source, tokens: Sequence[_Token]) -> list[Bug]:
    """A variable becomes an earlier one declared with the same type."""
    bugs = []
    declared: dict[str, str] = {}
    by_type = defaultdict[str, list[str]](list)
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if (
            token.is_name
            and before.is_type
            and after.text in ("=", ",", ")", ";", ":")
            and token.text not in declared
        ):
            declared[token.text] = before.text
            by_type[before.text].append(token.text)
        elif token.text in declared and before.text != "." and after.text != "(":
            bugs += [
                Bug(token.start, token.text, other, "variable")
                for other in by_type[declared[token.text]]
                if other != token.text
            ]
        elif token.text == "!":
            bugs.append(Bug(token.start, "!", "", "negation"))
        elif (
            token.text in _OPERATORS
            and source.text[token.start - 1] + source.text[token.start + len(token.text)] == "  "
        ) or token.text == "++":
            bugs += [Bug(token.start, token.text, other, "operator") for other in _OPERATORS[token.text]]
        else:
            bugs += [
                Bug(token.start, token.text, other, "literal") for other in _LITERALS.get(token.text, ())
            ]
    return bugs


def _in_members(source: Source, tokens: Sequence[_Token]) -> Iterator[Bug]:
    """A method or field becomes another that the file names in the same way. Most of these do not compile."""
    whole, end = _tokens(source, (0, len(source.text))), tokens[-1].start
    body = next((each.start for each in tokens if each.text == "{"), end)
    fields = {name: kind for kind, name in _FIELD.findall(source.text)}
    names, uses = defaultdict[tuple[str, ...], set[str]](set), []
    for receiver, before, token, after, following in zip(*(whole[at:] for at in range(5)), strict=False):
        owner = receiver.text if before.text == "." else ""
        if token.is_name and after.text == "(" and not token.is_type and not before.is_type:
            way = ("method", owner, str(following.text == ")"))
        elif token.text in fields or (token.text.isupper() and token.is_name and owner):
            way = ("field", fields.get(token.text, owner), "")
        else:
            continue
        names[way].add(token.text)
        uses += [(token, way)] * (body < token.start < end)
    for token, way in uses:
        yield from (
            Bug(token.start, token.text, other, way[0]) for other in sorted(names[way] - {token.text})
        )


def _swaps(source: Source, tokens: Sequence[_Token]) -> Iterator[Bug]:
    for before, first, comma, second, after in zip(*(tokens[at:] for at in range(5)), strict=False):
        right = f"{first.text}, {second.text}"
        is_pair = before.text in "(," and comma.text == "," and after.text in ",)"
        if is_pair and first.text != second.text and source.text.startswith(right, first.start):
            yield Bug(first.start, right, f"{second.text}, {first.text}", "swap")


def _tokens(source: Source, span: tuple[int, int]) -> list[_Token]:
    text = source.text[slice(*span)]
    starts = [0, *(at + 1 for at, character in enumerate(text) if character == "\n")]
    tokens = []
    for each in tokenizer.tokenize(text, ignore_errors=True):
        start = span[0] + starts[each.position.line - 1] + each.position.column - 1
        is_name = isinstance(each, tokenizer.Identifier)
        is_type = isinstance(each, tokenizer.BasicType) or (is_name and each.value[0].isupper())
        # javalang resolves Unicode escapes, which moves the tokens after them.
        if source.text.startswith(each.value, start):
            tokens.append(_Token(each.value, start, is_name, is_type))
    return tokens
