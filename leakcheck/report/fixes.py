"""Diffs for the fixes that need no judgement. Where the code could mean anything else, there is no diff."""

from __future__ import annotations

import ast
import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, count

from leakcheck.literals import hide_literals
from leakcheck.probe.adapters.vocabulary import CROSS_VALIDATORS, METRIC_FUNCTIONS, RESAMPLE_METHODS, SPLIT_FUNCTIONS
from leakcheck.result import Finding
from leakcheck.source import parse, read_program

MAX_CHARACTERS = 100_000  # each diff reads the whole source several times

_Edit = tuple[int, int, str]  # the bytes from start to end become this text
_Node = ast.expr | ast.stmt

# These can only embed the rows that they are fitted on.
_WITHOUT_TRANSFORM = {"TSNE", "MDS", "SpectralEmbedding"}
_ROW_FREE_OPTIONS = {"cv", "scoring", "method", "n_jobs", "verbose", "error_score", "return_train_score"}
_SPLITS_AGAIN = SPLIT_FUNCTIONS | CROSS_VALIDATORS | {"split"}


def diff_for(finding: Finding, *, literals: bool = False) -> str | None:
    """The diff that fixes a finding, against its file as it is on disk."""
    if finding.rule not in _FIXES or finding.file is None or finding.line is None:
        return None
    cell = read_program(finding.file).by_number.get(finding.cell)
    source = cell.original if cell else ""
    return mechanical_diff(source, finding.file, finding.rule, finding.line, literals=literals)


def mechanical_diff(source: str, file: str, rule: str, line: int, *, literals: bool = False) -> str | None:
    """A unified diff that fixes the finding at `line` of `source`, a script or one notebook cell.

    Without `literals` it quotes nothing that may be data: it has fewer lines of context, or else it hides them.
    """
    if rule not in _FIXES or len(source) > MAX_CHARACTERS:
        return None
    try:
        tree = parse(source)
        code = _locate(tree, source.encode(), line, is_cell=file.lower().endswith(".ipynb"))
        edits = _FIXES[rule](code) if code else None
        if not edits:
            return None
        fixed = _edited(source, edits)
        shown = (source, fixed) if literals else (hide_literals(source, tree), hide_literals(fixed, parse(fixed)))
    except (SyntaxError, ValueError, RecursionError):
        return None
    diffs = ((_unified(source, fixed, file, context), _unified(*shown, file, context)) for context in (2, 1, 0))
    return next((exact for exact, safe in diffs if exact == safe), None) or _unified(*shown, file, 2) or None


def _edited(source: str, edits: list[_Edit]) -> str:
    data = source.encode()
    for start, end, text in sorted(edits, reverse=True):
        data = data[:start] + text.encode() + data[end:]
    return data.decode()


def _unified(before: str, after: str, file: str, context: int) -> str:
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before, after))
    rows = difflib.unified_diff(old, new, f"a/{file}", f"b/{file}", n=context)
    return "".join(row if row.endswith("\n") else row + "\n\\ No newline at end of file\n" for row in rows)


@dataclass
class _Code:
    """The flagged statement, with the statements before and after it in its block."""

    data: bytes
    tree: ast.Module
    line: int
    statement: ast.stmt
    before: list[ast.stmt]
    after: list[ast.stmt]
    is_cell: bool

    def __post_init__(self) -> None:
        self.starts = [0, *accumulate(map(len, self.data.splitlines(keepends=True)))]

    def span(self, node: _Node) -> tuple[int, int]:
        last, end = node.end_lineno or node.lineno, node.end_col_offset or 0
        return self.starts[node.lineno - 1] + node.col_offset, self.starts[last - 1] + end

    def text(self, node: _Node) -> str:
        return self.data[slice(*self.span(node))].decode()

    def replace(self, node: _Node, text: str) -> _Edit:
        return (*self.span(node), text)

    def lines(self, statement: ast.stmt) -> tuple[int, int] | None:
        """The statement's whole lines, unless it shares one with other code."""
        start, end = self.span(statement)
        first, last = self.starts[statement.lineno - 1], self.starts[statement.end_lineno or statement.lineno]
        alone = not self.data[first:start].strip() and self.data[end:last].strip()[:1] in (b"", b"#")
        return (first, last) if alone else None

    def unused_name(self, usual: str, rare: str) -> str:
        """Other cells, which are out of sight, may have taken the usual name."""
        taken = set(re.findall(r"\w+", self.data.decode())) | ({usual} if self.is_cell else set())
        return next(name for name in chain([usual, rare], (f"{rare}{n}" for n in count(2))) if name not in taken)

    def calls(self, names: Iterable[str]) -> list[ast.Call]:
        found = _calls([self.statement], names)
        return [call for call in found if call.lineno <= self.line <= (call.end_lineno or 0)] or found


def _locate(tree: ast.Module, data: bytes, line: int, is_cell: bool) -> _Code | None:
    for node in ast.walk(tree):
        for block in (getattr(node, name, None) for name in ("body", "orelse", "finalbody")):
            for index, statement in enumerate(block if isinstance(block, list) else []):
                simple = not hasattr(statement, "body")
                if simple and statement.lineno <= line <= statement.end_lineno and isinstance(block, list):
                    return _Code(data, tree, line, statement, block[:index], block[index + 1 :], is_cell)
    return None


def _walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (inner for node in nodes for inner in ast.walk(node))


def _callee(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


def _calls(nodes: Iterable[ast.AST], names: Iterable[str]) -> list[ast.Call]:
    wanted = set(names)
    return [node for node in _walk(nodes) if isinstance(node, ast.Call) and _callee(node) in wanted]


def _names(nodes: Iterable[ast.AST], context: type = ast.expr_context) -> set[str]:
    return {node.id for node in _walk(nodes) if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def _plain(nodes: list[ast.expr]) -> list[str]:
    """The names, if every one of these expressions is a bare name."""
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    return names if len(names) == len(nodes) else []


@dataclass
class _Assignment:
    """`targets = receiver.method(arguments)`, with bare names for targets and positional arguments."""

    statement: ast.Assign
    call: ast.Call
    targets: list[str]
    arguments: list[str]

    @classmethod
    def of(cls, statement: ast.stmt, callees: Iterable[str]) -> _Assignment | None:
        match statement:
            case ast.Assign(targets=[target], value=ast.Call() as call) if _callee(call) in callees:
                targets = _plain(target.elts if isinstance(target, ast.Tuple) else [target])
                return cls(statement, call, targets, _plain(call.args)) if targets and _plain(call.args) else None
        return None


def _transform_only(code: _Code) -> list[_Edit] | None:
    match code.calls(["fit_transform"]):
        case [ast.Call(func=ast.Attribute(value=ast.Name(id=name)), args=[rows, *_]) as call]:
            pass
        case _:
            return None
    # The transformer must hold exactly one earlier fit; one that is reused for several things may hold the wrong one.
    fits: list[ast.stmt] = []
    for statement in code.before:
        if name in _names([statement], ast.Store):
            fits = []
        found = _calls([statement], ["fit", "fit_transform"])
        fits += [statement for fit in found if ast.unparse(fit.func).startswith(f"{name}.")]
    if len(fits) != 1 or hasattr(fits[0], "body") or _calls([code.tree], _WITHOUT_TRANSFORM):
        return None
    return [code.replace(call, f"{name}.transform({code.text(rows)})")]


def _leave_unresampled(code: _Code) -> list[_Edit] | None:
    step = _Assignment.of(code.statement, RESAMPLE_METHODS)
    if step is None or not len(step.targets) == len(step.arguments) == 2:
        return None
    # Rows that arrive as parameters or loop variables may be the training rows on another pass.
    if code.statement not in code.tree.body and not set(step.arguments) <= _names(code.before, ast.Store):
        return None
    if step.targets != step.arguments:
        return [code.replace(step.call, ", ".join(step.arguments))]
    lines = code.lines(code.statement)
    return [(*lines, "")] if lines else None


def _swap_arguments(code: _Code) -> list[_Edit] | None:
    pairs = []
    for call in code.calls(METRIC_FUNCTIONS):
        named = [keyword.value for keyword in call.keywords if keyword.arg in ("y_true", "y_pred", "y_score")]
        pairs.append([*call.args[:2], *named])
    texts = {tuple(map(code.text, pair)) for pair in pairs}
    if len(texts) != 1 or len(pairs[0]) != 2 or any(isinstance(node, ast.Starred) for node in pairs[0]):
        return None
    if any(isinstance(node, ast.JoinedStr) for node in ast.walk(code.statement)) and not all(
        code.text(node).replace('"', "'") == ast.unparse(node) for node in pairs[0]
    ):
        return None  # before Python 3.12, positions inside an f-string can be wrong
    return [code.replace(one, code.text(other)) for pair in pairs for one, other in (pair, pair[::-1])]


def _resample_after_split(code: _Code) -> list[_Edit] | None:
    step = _Assignment.of(code.statement, RESAMPLE_METHODS)
    if step is None or step.call.keywords or not len(step.targets) == len(step.arguments) == 2:
        return None
    split = _following_split(code, step)
    if split is None or split.arguments != step.targets:
        return _into_pipeline(code, step, "imblearn")
    # Names that stay defined may be used later; they then hold the real rows.
    if (set(step.targets) - set(step.arguments)) & _names_read_after(code, split.statement):
        return None
    training = f"{split.targets[0]}, {split.targets[2]}"
    return _move(code, step, split, [f"{training} = {code.text(step.call.func)}({training})"])


def _fit_after_split(code: _Code) -> list[_Edit] | None:
    step = _Assignment.of(code.statement, ["fit_transform"])
    if step is None or step.call.keywords or len(step.targets) != 1 or not isinstance(step.call.func, ast.Attribute):
        return None
    if _calls([code.tree], _WITHOUT_TRANSFORM):
        return None
    split = _following_split(code, step)
    if split is None or split.arguments[: len(step.arguments)] != [*step.targets, *step.arguments[1:]]:
        # A cross-validation fits copies, so a named transformer would be left unfitted.
        unfitted = isinstance(step.call.func.value, ast.Name) and step.call.func.value.id
        needed = unfitted and (code.is_cell or unfitted in _names_read_after(code, step.statement))
        return None if needed else _into_pipeline(code, step, "sklearn")
    if step.targets[0] in _names_read_after(code, split.statement):
        return None
    transformer, lines = code.text(step.call.func.value), []
    if not transformer.isidentifier():
        name = code.unused_name("transformer", "train_transformer")
        transformer, lines = name, [f"{name} = {transformer}"]
    train, test = split.targets[:2]
    fitted_on = ", ".join(split.targets[::2][: len(step.arguments)])
    lines += [f"{train} = {transformer}.fit_transform({fitted_on})", f"{test} = {transformer}.transform({test})"]
    return _move(code, step, split, lines)


def _consumer(code: _Code, step: _Assignment) -> ast.stmt | None:
    """The next statement that has to do with the step. Printing a name that will stay defined does not count."""
    if code.is_cell and not set(step.targets) <= set(step.arguments):
        return None  # a later cell, which is not in sight, may need the name that would vanish
    involved = _names([step.statement])
    for statement in code.after:
        prints = ast.unparse(statement).startswith("print(") and not _calls([statement], _SPLITS_AGAIN)
        if _names([statement]) & (involved - set(step.arguments) if prints else involved):
            return statement
    return None


def _following_split(code: _Code, step: _Assignment) -> _Assignment | None:
    """The split of features and labels that the step feeds, unless its training rows are split again."""
    statement = _consumer(code, step)
    split = _Assignment.of(statement, SPLIT_FUNCTIONS) if statement else None
    if split is None or len(split.arguments) != 2 or len(set(split.targets)) != 4:
        return None
    again = _calls(code.after[code.after.index(split.statement) + 1 :], _SPLITS_AGAIN)
    return None if split.targets[0] in _names(again) else split


def _into_pipeline(code: _Code, step: _Assignment, library: str) -> list[_Edit] | None:
    """Have a cross-validation redo the step within each fold."""
    statement = _consumer(code, step)
    if statement is None or hasattr(statement, "body") or not isinstance(step.call.func, ast.Attribute):
        return None
    match _calls([statement], CROSS_VALIDATORS):
        case [ast.Call(args=[model, ast.Name(id=rows), ast.Name(id=labels)], keywords=keywords) as call]:
            outputs = [*step.targets, *step.arguments[len(step.targets) :]]
        case _:
            return None
    # Groups and per-row parameters were made to match the step's output, not its input.
    if outputs != [rows, labels][: len(outputs)] or not {k.arg for k in keywords} <= _ROW_FREE_OPTIONS:
        return None
    gone = {rows} | set(step.targets) - set(step.arguments)
    if gone & _names_read_after(code, statement) or gone & (_names([statement]) - _names([call])):
        return None
    name = code.unused_name("make_pipeline", f"make_{library}_pipeline")
    alias = "" if name == "make_pipeline" else f" as {name}"
    return [
        code.replace(step.statement, f"from {library}.pipeline import make_pipeline{alias}"),
        code.replace(model, f"{name}({code.text(step.call.func.value)}, {code.text(model)})"),
        *_read_input(code, step, [*call.args[1:], *keywords]),
    ]


def _names_read_after(code: _Code, statement: ast.stmt) -> set[str]:
    """Functions count wherever they are defined, since they may run later."""
    nodes = list(ast.walk(code.tree))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef) and statement not in ast.walk(node)]
    free = {name for f in functions for name in _names([f]) - _names([f], ast.Store) - {a.arg for a in f.args.args}}
    later = [node for node in nodes if isinstance(node, ast.Name) and node.lineno > (statement.end_lineno or 0)]
    return free | _names(later, ast.Load)


def _read_input(code: _Code, step: _Assignment, readers: Iterable[ast.AST]) -> list[_Edit]:
    """Have these readers of the step's output read its input."""
    original = dict(zip(step.targets, step.arguments, strict=False))
    return [code.replace(n, original[n.id]) for n in _walk(readers) if isinstance(n, ast.Name) and n.id in original]


def _move(code: _Code, step: _Assignment, split: _Assignment, statements: list[str]) -> list[_Edit] | None:
    """Delete the step, have the split take the step's own input, and put these statements below the split."""
    old, anchor = code.lines(step.statement), code.lines(split.statement)
    if old is None or anchor is None:
        return None
    indent = code.data[anchor[0] : code.span(split.statement)[0]].decode()
    newline = "\r\n" if b"\r\n" in code.data else "\n"
    opening = "" if code.data[: anchor[1]].endswith(b"\n") else newline
    return [
        (*old, ""),
        *_read_input(code, step, [split.call]),
        (anchor[1], anchor[1], opening + "".join(indent + statement + newline for statement in statements)),
    ]


_FIXES: dict[str, Callable[[_Code], list[_Edit] | None]] = {
    "refit-on-test": _transform_only,
    "test-set-resampled": _leave_unresampled,
    "swapped-metric-arguments": _swap_arguments,
    "resample-before-split": _resample_after_split,
    "fit-before-split": _fit_after_split,
    "selection-before-split": _fit_after_split,
}
