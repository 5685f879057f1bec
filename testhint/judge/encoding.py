"""The encoding of Java sources, as the POMs declare it."""

import codecs
import re
from functools import cache
from xml.etree.ElementTree import Element

from testhint.diff.tree import Tree
from testhint.judge.maven.poms import lineage, module_of

_PROPERTIES = ("encoding", "project.build.sourceEncoding")


def source_encoding(tree: Tree, path: str) -> str:
    """The name of a Python codec; UTF-8 unless a POM in the tree says otherwise."""
    module = module_of(tree, path)
    return _declared_in(tuple(lineage(tree, module) if module is not None else ()))


@cache
def _declared_in(poms: tuple[Element, ...]) -> str:
    properties: dict[str, str] = {}
    configured = []
    for pom in poms:
        for element in pom.iterfind("{*}properties/*"):
            properties.setdefault(element.tag.rpartition("}")[2], element.text or "")
        for plugin in pom.iterfind("{*}build//{*}plugin"):
            if plugin.findtext("{*}artifactId", "").strip() == "maven-compiler-plugin":
                configured += [element.text or "" for element in plugin.iterfind(".//{*}encoding")]
    declared = configured + [properties[name] for name in _PROPERTIES if name in properties]
    return python_codec(_expand(declared[0], properties)) if declared else "utf-8"


def python_codec(java_charset: str) -> str:
    try:
        return codecs.lookup(java_charset.strip().lower().removeprefix("x-")).name
    except LookupError:
        return "utf-8"


def _expand(value: str, properties: dict[str, str]) -> str:
    """Uses up each property that it follows, so that a circle of them ends."""
    return re.sub(r"\$\{(.+?)}", lambda use: _expand(properties.pop(use[1], ""), properties), value)
