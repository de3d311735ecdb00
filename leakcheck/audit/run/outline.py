"""What the names in a program stand for, by reading alone. Scopes are merged, which only widens what one may be."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from leakcheck.probe.adapters import vocabulary

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

DRAWING_PACKAGES = frozenset(
    {
        "matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "altair", "bokeh", "missingno", "plotnine", "shap",
        "graphviz", "pydot", "pydotplus", "wordcloud", "IPython", "tabulate",
    }
)  # fmt: skip
SCORERS = {*vocabulary.METRIC_FUNCTIONS, *vocabulary.CROSS_VALIDATORS, "score", "evaluate", "auc"}
_LOGS_OF_SCORES = {"history", "evals_result", "evals_result_", "validation_scores_", "cv_results_"}
_LAZY = {"map", "filter", "starmap", "partial", "vectorize"}
_PREDICTORS = {*vocabulary.PREDICT_METHODS, "cross_val_predict", "fit_predict"}
_MUTATORS = {
    "append", "extend", "insert", "add", "update", "setdefault", "remove", "discard", "pop", "popitem", "clear", "sort",
    "reverse", "fill", "put", "resize", "partition", "itemset",
}  # fmt: skip
_MUTATORS_OF_ARGUMENT = {"shuffle", "copyto", "putmask", "place", "fill_diagonal", "put", "put_along_axis"}
_SAMPLE_DATA = ("load_dataset", "datasets", "data", "sample")  # where drawing libraries hand out tables
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")


def called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def root_name(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.Starred):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def own_nodes(statement: ast.AST) -> Iterator[ast.AST]:
    """The statement and its expressions, without the statements inside it."""
    yield statement
    for field, value in ast.iter_fields(statement):
        for part in () if field in _BODIES else value if isinstance(value, list) else [value]:
            if isinstance(part, ast.AST):
                yield from ast.walk(part)


def flatten(statements: Iterable[ast.AST]) -> Iterator[ast.stmt]:
    """The statements, and those inside them that run with them: a function's body waits for its call."""
    for statement in statements:
        if isinstance(statement, ast.stmt):
            yield statement
        if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from flatten(inner for field in _BODIES for inner in getattr(statement, field, ()))


def read_names(statement: ast.stmt) -> set[str]:
    return {node.id for node in own_nodes(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def _attributes(statement: ast.stmt) -> set[str]:
    return {node.attr for node in own_nodes(statement) if isinstance(node, ast.Attribute)}


def bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    if isinstance(statement, Definition):
        return {statement.name}
    names = (node for node in own_nodes(statement) if isinstance(node, ast.Name))
    return {node.id for node in names if not isinstance(node.ctx, ast.Load)}


def mutated_names(statement: ast.stmt) -> set[str]:
    """The variables whose objects it changes in place."""
    changed: list[ast.AST] = [statement.target] if isinstance(statement, ast.AugAssign) else []
    for node in own_nodes(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            changed.append(node)
        elif isinstance(node, ast.Call):
            changed += [word.value for word in node.keywords if word.arg == "out"]
            may_not_copy = any(word.arg == "copy" for word in node.keywords)
            changed += node.args[:1] if may_not_copy or called_name(node) in _MUTATORS_OF_ARGUMENT else []
            if called_name(node) in _MUTATORS or any(word.arg == "inplace" for word in node.keywords):
                changed.append(node.func)
    return set(map(root_name, changed))


def calls(statement: ast.stmt) -> list[ast.Call]:
    return [node for node in own_nodes(statement) if isinstance(node, ast.Call)]


def _pairs_that_may_agree(node: ast.AST, is_measured: bool = False) -> Iterator[list[ast.expr]]:
    """The sides of each `a == b` that neither picks rows nor branches, and of each `a - b` whose size is taken."""
    if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq):
        yield [node.left, *node.comparators]
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub) and is_measured:
        yield [node.left, node.right]
    elif isinstance(node, ast.Call) and called_name(node) in ("eq", "ne", "equal", "isclose"):
        yield [getattr(node.func, "value", node.func), *node.args]
    is_size = isinstance(node, ast.Call) and called_name(node) in ("abs", "absolute", "square", "norm")
    measures = (
        is_size or isinstance(getattr(node, "op", None), ast.Pow) or (is_measured and type(node) is ast.Attribute)
    )
    for field, value in ast.iter_fields(node):
        for part in (
            () if field in (*_BODIES, "slice", "test", "ifs") else value if isinstance(value, list) else [value]
        ):
            if isinstance(part, ast.AST):
                yield from _pairs_that_may_agree(part, measures)


class Outline:
    def __init__(self, trees: Iterable[ast.Module]) -> None:
        nodes = [node for tree in trees for node in ast.walk(tree)]
        self._statements = [node for node in nodes if isinstance(node, ast.stmt)]
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        self.imports: dict[str, set[str]] = defaultdict(set)  # each name, and the dotted paths that it was given
        self.variables = {node.arg for node in nodes if isinstance(node, ast.arg)}
        self._returned_by: dict[ast.stmt, set[str]] = defaultdict(set)
        for statement in self._statements:
            self._declare(statement)
        self.figures = self._figures()
        self.scores = self._spread(self.gives_a_score, lambda _: False)
        self.predictions = self._spread(lambda statement: self._calls_any(statement, _PREDICTORS), self._is_a_score)
        self._deferred: dict[str, list[ast.stmt]] = defaultdict(list)  # what runs only when the name is used
        for statement in self._statements:
            if isinstance(statement, ast.Assign) and self._is_lazy(statement.value):
                for name in set(map(root_name, statement.targets)):
                    self._deferred[name].append(ast.Expr(statement.value))

    def _declare(self, statement: ast.stmt) -> None:
        if isinstance(statement, Definition):
            self.definitions[statement.name].append(statement)
            for inner in flatten(statement.body):
                if isinstance(inner, ast.Return):
                    self._returned_by[inner].add(statement.name)
        elif isinstance(statement, ast.Import):
            for alias in statement.names:
                top = alias.name.partition(".")[0]
                self.imports[alias.asname or top].add(alias.name if alias.asname else top)
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                self.imports[alias.asname or alias.name].add(f"{statement.module or ''}.{alias.name}")
        else:
            self.variables |= bound_names(statement)

    def is_drawing_library(self, name: str) -> bool:
        paths = self.imports.get(name, ())
        return bool(paths) and all(path.partition(".")[0] in DRAWING_PACKAGES for path in paths)

    def _is_drawing_module(self, name: str) -> bool:
        return self.is_drawing_library(name) and not any(path.endswith(_SAMPLE_DATA) for path in self.imports[name])

    def _figures(self) -> set[str]:
        """Variables that only ever hold what a drawing library made."""
        sources: dict[str, list[ast.AST]] = defaultdict(list)
        for statement in self._statements:
            for name in bound_names(statement) & self.variables:
                sources[name].append(getattr(statement, "value", None) or getattr(statement, "iter", statement))
        figures: set[str] = set()

        def draws(value: ast.AST) -> bool:
            if any(getattr(node, "attr", None) in _SAMPLE_DATA for node in ast.walk(value)):
                return False
            is_plot = isinstance(value, ast.Call) and called_name(value) in ("plot", "hist", "boxplot")
            return is_plot or root_name(value) in figures or self._is_drawing_module(root_name(value))

        while found := {name for name in sources.keys() - figures if all(map(draws, sources[name]))}:
            figures |= found
        return figures

    def _is_lazy(self, value: ast.expr) -> bool:
        if not isinstance(value, ast.Call):
            return isinstance(value, ast.Lambda | ast.GeneratorExp)
        bodies = (node for each in self.definitions.get(called_name(value), ()) for node in ast.walk(each))
        is_of_a_library = root_name(value) not in self.variables  # `column.map` is not lazy
        return (is_of_a_library and called_name(value) in _LAZY) or any(
            isinstance(node, ast.Yield | ast.YieldFrom) for node in bodies
        )

    def _unaliased(self, names: set[str]) -> set[str]:
        return names | {path.rpartition(".")[2] for name in names for path in self.imports.get(name, ())}

    def _calls_any(self, statement: ast.stmt, names: set[str]) -> bool:
        return not names.isdisjoint(self._unaliased(set(map(called_name, calls(statement)))))

    def counts_agreement(self, statement: ast.stmt) -> bool:
        """A score by hand, which may be of a model by hand: `(guess == y).mean()`, or `(guess - y) ** 2`."""
        return any(
            sum(any(getattr(node, "id", "") in self.variables for node in ast.walk(side)) for side in sides) > 1
            for sides in _pairs_that_may_agree(statement)
        )

    def gives_a_score(self, statement: ast.stmt) -> bool:
        is_logged = not _LOGS_OF_SCORES.isdisjoint(_attributes(statement))
        return is_logged or self._calls_any(statement, SCORERS) or self.counts_agreement(statement)

    @staticmethod
    def _is_a_score(statement: ast.stmt) -> bool:
        value = getattr(statement, "value", None)
        return isinstance(value, ast.Call) and called_name(value) in SCORERS - _PREDICTORS

    def _spread(self, starts: Callable[[ast.stmt], bool], ends: Callable[[ast.stmt], bool]) -> set[str]:
        """The names that may hold what the starting statements make, or anything computed from it."""
        readers: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement in self._statements:
            for name in read_names(statement):
                readers[name].append(statement)
        reached: set[str] = set()
        pending = list(filter(starts, self._statements))
        for statement in pending:
            made = bound_names(statement) | mutated_names(statement) | self._returned_by.get(statement, set())
            for name in () if ends(statement) else made - reached - self.figures - self.imports.keys():
                reached.add(name)
                pending += readers[name]
        return reached

    def with_callees(self, statements: Iterable[ast.stmt]) -> list[ast.stmt]:
        """The statements that run with these, and the bodies of all the program's functions that they may call."""
        found, seen = list(flatten(statements)), set[str]()
        for statement in found:
            for name in sorted((self._unaliased(read_names(statement)) | _attributes(statement)) - seen):
                seen.add(name)
                found += self._deferred.get(name, ())
                for definition in self.definitions.get(name, ()):
                    inside = (node for part in definition.body for node in ast.walk(part))
                    found += [node for node in inside if isinstance(node, ast.stmt)]
        return found
