"""Whether a statement could fit or score a model. It could, unless all that it uses is known to do neither."""

from __future__ import annotations

import ast
import builtins
import io
import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from leakcheck.audit.run.outline import (
    DRAWING_PACKAGES,
    SCORERS,
    Outline,
    called_name,
    calls,
    own_nodes,
    read_names,
    root_name,
)
from leakcheck.probe.adapters import vocabulary

_PLAIN_LIBRARIES = (
    *DRAWING_PACKAGES, "numpy", "pandas", "math", "statistics", "random", "time", "datetime", "collections",
    "re", "json", "csv", "io", "sys", "pathlib", "shutil", "glob", "warnings", "logging", "pprint", "pickle", "tqdm",
    "os.path", "os.makedirs", "os.mkdir", "os.listdir", "os.walk", "os.getcwd", "os.environ", "os.remove", "PIL",
    "joblib.dump", "joblib.load", "scipy.stats", "google.colab", "sklearn.tree.plot_tree", "sklearn.tree.export_text",
    "sklearn.tree.export_graphviz", "xgboost.plot_importance", "xgboost.plot_tree", "lightgbm.plot_importance",
    "itertools",
)  # fmt: skip
_PLAIN_METHODS = {
    "summary", "save", "save_model", "get_params", "get_feature_names", "get_feature_names_out", "get_support", "bar",
    "barh", "pie", "scatter", "line", "box", "kde", "background_gradient", "inverse_transform",
    *vocabulary.PREDICT_METHODS,
}  # fmt: skip
_FITS_OR_SCORES = {
    *vocabulary.FIT_METHODS, "polyfit", "lstsq", "solve", "inv", "pinv", "dot", "matmul", "einsum", "linregress",
    "best_score_", "cv_results_", "oob_score_", "best_score", "concordance_index_",
}  # fmt: skip
_RUNS_ANY_CODE = {
    "exec", "eval", "compile", "getattr", "setattr", "globals", "locals", "vars", "__import__", "get_ipython",
}  # fmt: skip
_CALL_THEIR_ARGUMENT = {"apply", "applymap", "pipe", "agg", "aggregate", "apply_along_axis", "starmap"}
_CHOOSERS = {
    "max", "min", "argmax", "argmin", "nanargmax", "nanargmin", "nanmax", "nanmin", "idxmax", "idxmin", "nlargest",
    "nsmallest", "sorted", "sort", "argsort", "sort_values",
}  # fmt: skip
_NAMED_FOR_DRAWING = re.compile(r"(?:^|_)(?:plot|draw|show|display|visuali[sz]e)(?:_|$)")


@cache
def _methods_of_data() -> frozenset[str]:
    import numpy as np
    import pandas as pd

    kinds = (pd.DataFrame, pd.Series, pd.Index, np.ndarray, str, list, dict, set, Path, io.TextIOWrapper)
    parts = (pd.api.typing.DataFrameGroupBy, pd.Series(["a"]).str, pd.Series([pd.Timestamp(0)]).dt)
    return frozenset(name for kind in (*kinds, *parts) for name in dir(kind))


def _dotted(node: ast.AST) -> list[str]:
    """`a.b.c` as its parts, or nothing for any other expression."""
    if isinstance(node, ast.Attribute):
        start = _dotted(node.value)
        return [*start, node.attr] if start else []
    return [node.id] if isinstance(node, ast.Name) else []


def _whole_names(statement: ast.stmt) -> Iterator[list[str]]:
    nodes = list(own_nodes(statement))
    partial = {node.value for node in nodes if isinstance(node, ast.Attribute) and _dotted(node)}
    yield from filter(None, (_dotted(node) for node in nodes if node not in partial))


def _takes_a_step(statement: ast.stmt) -> bool:
    """As a model that is fitted by hand does: `w -= rate * slope`, or `w = w - rate * slope`."""
    if isinstance(statement, ast.AugAssign):
        change = ast.BinOp(statement.target, statement.op, statement.value)
    elif isinstance(statement, ast.Assign) and isinstance(statement.value, ast.BinOp):
        change = statement.value
        if root_name(change.left) != root_name(statement.targets[0]):
            return False
    else:
        return False
    is_scaled = any(isinstance(node, ast.Mult) for node in ast.walk(change.right))
    return isinstance(change.op, ast.Add | ast.Sub) and is_scaled and bool(read_names(ast.Expr(change.right)))


class Modelling:
    def __init__(self, outline: Outline, local_modules: Collection[str]) -> None:
        self.outline, self.local_modules = outline, local_modules

    def is_possible(self, statement: ast.stmt) -> bool:
        """Of the statement's own expressions. The bodies of the program's functions are judged by themselves."""
        if isinstance(statement, ast.Import | ast.ImportFrom):  # the author's modules may do anything as they load
            modules = [getattr(statement, "module", None) or alias.name for alias in statement.names]
            is_relative = bool(getattr(statement, "level", 0))
            return is_relative or any(module.partition(".")[0] in self.local_modules for module in modules)
        nodes = list(own_nodes(statement))
        return (
            any(isinstance(node, ast.MatMult) or getattr(node, "attr", "") in _FITS_OR_SCORES for node in nodes)
            or not all(map(self._is_plain_name, _whole_names(statement)))
            or not all(map(self._is_plain_call, calls(statement)))
            or self._compares_predictions(statement)
            or self.outline.counts_agreement(statement)
            or _takes_a_step(statement)
            or self._chooses_by_score(statement)
        )

    def _is_plain_name(self, parts: list[str]) -> bool:
        for origin in self.outline.imports.get(parts[0], ()):
            path = ".".join([origin, *parts[1:]])
            last = path.rpartition(".")[2]
            is_read = path.partition(".")[0] in self.local_modules and last in self.outline.definitions
            is_plain = any(f"{path}.".startswith(f"{library}.") for library in _PLAIN_LIBRARIES)
            if last in (*_FITS_OR_SCORES, "get_ipython") or not (is_read or is_plain):
                return False
        return parts[0] not in _RUNS_ANY_CODE

    def _is_plain_call(self, call: ast.Call) -> bool:
        outline, name, root = self.outline, called_name(call), root_name(call)
        applies = name in _CALL_THEIR_ARGUMENT or _dotted(call.func) == ["map"]
        if applies and call.args and getattr(call.args[0], "id", "") in outline.variables:
            return False  # a variable can hold any function
        if root in outline.imports and _dotted(call.func):
            return True  # its name has been judged
        if isinstance(call.func, ast.Attribute):
            if name in SCORERS:  # whatever the program's own function of that name does
                return False
            is_drawing = root in outline.figures or outline.is_drawing_library(root)
            return is_drawing or name in outline.definitions or name in _PLAIN_METHODS or name in _methods_of_data()
        if not name or name in outline.variables:
            return False
        if name in outline.definitions or name == "display" or hasattr(builtins, name):
            return True
        # Defined nowhere. One variable is too little to fit or score with, unless it holds predictions.
        given = {node.id for node in ast.walk(call) if isinstance(node, ast.Name)} & outline.variables
        is_drawing = bool(_NAMED_FOR_DRAWING.search(name)) and "*" not in outline.imports
        return is_drawing and len(given) <= 1 and not given & outline.predictions

    def _compares_predictions(self, statement: ast.stmt) -> bool:
        """Predictions beside any other data may be a score that is counted by hand."""
        predicting = [call for call in calls(statement) if called_name(call) in vocabulary.PREDICT_METHODS]
        inside = {node for call in predicting for node in ast.walk(call)}
        data = (self.outline.variables | self.outline.definitions.keys()) - self.outline.figures
        others = [
            node.id
            for node in own_nodes(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in data and node not in inside
        ]
        has_predictions = bool(predicting) or not self.outline.predictions.isdisjoint(others)
        sums_up = any(
            called_name(call) in ("corr", "groupby", "pivot_table", "query", "eval") for call in calls(statement)
        )
        return has_predictions and (len(predicting) + len(others) > 1 or sums_up)

    def _chooses_by_score(self, statement: ast.stmt) -> bool:
        has_scores = self.outline.gives_a_score(statement) or not self.outline.scores.isdisjoint(read_names(statement))
        return has_scores and any(
            isinstance(node, ast.Compare) or (isinstance(node, ast.Call) and called_name(node) in _CHOOSERS)
            for node in own_nodes(statement)
        )
