"""The lines that the Maven extension writes. Most fields are the plugins' own, under their names."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct


class Line(Struct, tag_field="kind", kw_only=True):
    folder: str


class Project(Line, tag="project"):
    build_folder: str
    main_roots: list[str]
    test_roots: list[str]
    upstream: list[str]


class Step(Line, tag="step"):
    name: str
    files: list[str]
    phase: str = ""


class CopiedResources(Line, tag="resources", rename="camel"):
    output: str
    filtered: bool
    directory: str = ""
    target_path: str = ""
    includes: list[str | None] = []
    excludes: list[str | None] = []


class Compile(Line, tag="compiler", rename="camel"):
    is_test: bool
    source_locations: list[str]
    output_location: str
    checksums: dict[str, int]
    arguments: list[str | None] = []
    compiler_id: str = "javac"
    executable: str = ""
    includes: list[str | None] = []
    excludes: list[str | None] = []
    test_includes: list[str | None] = []
    test_excludes: list[str | None] = []


class Artifact(Struct):
    name: str
    file: str
    scope: str = ""


class Surefire(Line, tag="surefire", rename="camel"):
    version: str
    local_repository: str
    project_properties: dict[str, Any]
    user_properties: dict[str, Any]
    artifacts: list[Artifact]
    plugin_artifacts: list[Artifact]
    platform: dict[str, str]
    jacoco: list[str]
    classes_directory: str
    test_classes_directory: str
    additional_classpath_elements: list[str | None] = []
    arg_line: str = ""
    classpath_dependency_excludes: list[str | None] = []
    classpath_dependency_scope_exclude: str = ""
    enable_assertions: bool = True
    environment_variables: dict[str, str] = {}
    excluded_groups: str = ""
    excludes: list[str | None] = []
    excludes_file: str = ""
    groups: str = ""
    includes: list[str | None] = []
    includes_file: str = ""
    jvm: str = ""
    properties: dict[str, Any] = {}
    skip: bool = False
    skip_exec: bool = False
    skip_tests: bool = False
    suite_xml_files: list[str | None] = []
    system_properties: dict[str, Any] = {}
    system_properties_file: str = ""
    system_property_variables: dict[str, Any] = {}
    toolchain_java: str = ""
    use_module_path: bool = True
    working_directory: str = ""


Report = dict[str, list[Line]]
"""By the folder of each module, in the order of the build."""


def read_report(file: Path) -> Report:
    decoder = msgspec.json.Decoder(Project | Step | CopiedResources | Compile | Surefire)
    lines = defaultdict(list)
    for line in decoder.decode_lines(file.read_bytes() if file.exists() else b""):
        lines[line.folder].append(line)
    return lines


def present(values: list[str | None]) -> tuple[str, ...]:
    """An empty element in a POM is a null in the plugin."""
    return tuple(value.strip() for value in values if value and value.strip())
