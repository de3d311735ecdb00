"""Which of a repository's programs are pipelines, and which data files each one names. Nothing is run."""

from __future__ import annotations

import ast
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from leakcheck.probe.adapters import vocabulary
from leakcheck.static import modules

_FITS = vocabulary.FIT_METHODS | vocabulary.CROSS_VALIDATORS | {"train", "backward"}
_SCORES = {*vocabulary.METRIC_FUNCTIONS, *vocabulary.CROSS_VALIDATORS, *vocabulary.PREDICT_METHODS, "score", "evaluate"}
_READER = re.compile(r"read_|scan_|loadtxt|genfromtxt|load$|open$|Reader$")
_WRITER = re.compile(r"to_|write|save|dump|sink_")
_DATA_FILE = re.compile(r"[^\n]*\w\.(csv|tsv|data|parquet|feather|xlsx?|pkl|npy|npz|dta|sav|sas7bdat)(\.\w+)?", re.I)
_TEST_FILE = re.compile(r"(^|/)tests?/|(^|/)conftest\.py$")
_INERT = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Outline:
    calls: set[str] = field(default_factory=set)
    data_files: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    acts: bool = False  # it calls something when it is run
    has_main: bool = False
    is_broken: bool = False


@dataclass(frozen=True)
class Pipeline:
    path: str
    data_files: tuple[str, ...]
    reads_files: bool
    needs_arguments: bool


def find_pipelines(files: list[str]) -> tuple[list[Pipeline], list[str]]:
    """The programs that fit and score a model, themselves or through local imports; and those that do not parse."""
    outlines = {os.path.normpath(file): _outline(file) for file in files}
    studies = {file: own for file, own in outlines.items() if not _is_test(file, own)}
    imported = {module for outline in studies.values() for module in outline.imports}
    pipelines = []
    for file, own in studies.items():
        reached = [outlines[module] for module in _reach(file, outlines)]
        calls = {name for outline in reached for name in outline.calls}
        is_entry = own.acts and (own.has_main or file not in imported or (own.calls & _FITS and own.calls & _SCORES))
        if is_entry and calls & _FITS and calls & _SCORES:
            data_files = tuple(sorted({name for outline in reached for name in outline.data_files}))
            reads_files = any(map(_READER.match, calls))
            pipelines.append(Pipeline(Path(file).as_posix(), data_files, reads_files, "<argument>" in own.calls))
    return pipelines, [Path(file).as_posix() for file, outline in outlines.items() if outline.is_broken]


def _is_test(file: str, outline: Outline) -> bool:
    """By name alone, test_model.py may well be the script that scores a model on its test set."""
    return bool(_TEST_FILE.search(Path(file).as_posix())) or (Path(file).name.startswith("test_") and not outline.acts)


def _reach(file: str, outlines: dict[str, Outline]) -> list[str]:
    reached = [file]
    for module in reached:
        reached += sorted(outlines[module].imports.intersection(outlines).difference(reached))
    return reached


def _outline(file: str) -> Outline:
    parsed = modules.parse(file)
    outline = Outline(is_broken=bool(parsed.problems))
    roots = modules.import_roots(file)
    pending: list[ast.AST] = [statement for _, tree in parsed.cells for statement in tree.body]
    actions = [statement for statement in pending if not isinstance(statement, _INERT)]
    outline.acts = any(isinstance(node, ast.Call) for statement in actions for node in ast.walk(statement))
    while pending:
        node = pending.pop()
        match node:
            case ast.Constant(value="__main__"):
                outline.has_main = True
            case ast.Constant(value=str(text)) if len(text) < 500 and _DATA_FILE.fullmatch(text):
                outline.data_files.add(text)
            case ast.Import() | ast.ImportFrom():
                outline.imports |= _local_modules(node, file, roots)
            case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
                outline.calls.add("<argument>" if name == "add_argument" and _is_required(node) else name)
                if _WRITER.match(name):
                    pending.append(node.func)
                    continue
            case ast.Subscript(value=ast.Attribute(attr="argv")):
                outline.calls.add("<argument>")
        pending += ast.iter_child_nodes(node)
    return outline


def _local_modules(node: ast.Import | ast.ImportFrom, file: str, roots: list[str]) -> set[str]:
    names, level = [alias.name for alias in node.names], 0
    if isinstance(node, ast.ImportFrom):
        names, level = [node.module or "", *(f"{node.module or ''}.{name}" for name in names)], node.level
    local = (name for name in names if level or name.partition(".")[0] not in modules.LIBRARIES)
    return {found for name in local if (found := modules.locate(name, file, level, roots))}


def _is_required(call: ast.Call) -> bool:
    options = {keyword.arg: getattr(keyword.value, "value", None) for keyword in call.keywords}
    flag = str(getattr(call.args[0], "value", "")) if call.args else "-"
    return options.get("required") is True or not (flag.startswith("-") or options.get("nargs") in ("?", "*"))
