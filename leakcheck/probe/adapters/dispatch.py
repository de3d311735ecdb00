"""Send each of the script's calls to the code that understands it."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from ..core import flow, sources, tables
from ..core.shadows import Shadow
from ..core.tracer import Call, Tracer
from ..intervene import perturb
from ..protocol.provenance import union
from . import boosters, combining, python, selections, text, unfollowed
from .calls import call_library
from .pandas import callbacks, grouping, reshaping
from .results import observe
from .sklearn import estimators, models, predicting, scoring, splitting, transformers
from .vocabulary import (
    CROSS_VALIDATORS,
    FIT_METHODS,
    PREDICT_METHODS,
    RESAMPLE_METHODS,
    STATISTICS,
    WHOLE_COLUMN_FUNCTIONS,
)

_UNCLAIMED = object()
_LEARN_FROM_LABELS = FIT_METHODS | RESAMPLE_METHODS | CROSS_VALIDATORS
_OTHER_EVALUATORS = {"cv", "learning_curve", "validation_curve", "permutation_test_score"}
_DISPLAYS = {"from_estimator", "plot_roc_curve", "plot_confusion_matrix"}
_CALLBACK_METHODS = {"apply", "transform", "agg", "aggregate", "assign"}


def dispatch(tracer: Tracer, call: Call) -> Any:
    if call.name == "append" and type(call.receiver) is list:  # often hot, and its items keep their own shadows
        tracer.tag(call.site, call.receiver, call.loose)
        return call.run()
    if tracer.provenance.scores and "sort" in call.name:
        keys = flow.sort_keys(tracer, call)
        tracer.sorted_scores |= (
            tracer.shadows.marks(call.inputs(), 3) if keys is None else keys
        ) & tracer.provenance.scores
    if call.package == "polars" and call.name in STATISTICS | WHOLE_COLUMN_FUNCTIONS | {"fill_null", "over"}:
        tracer.note_unseen(call.site, "a polars statistic was used, which leakcheck cannot follow", clearable=True)
    call = python.unrolled(tracer, call, lambda inner: dispatch(tracer, inner))
    if tracer.plain_tables or tracer.lists:
        with tracer.watching(call.site):
            for value in call.args[:3]:
                text.recognise(tracer, call.site, value)
    if call.name in ("open", "read_text") and not tracer.is_own(call.function):
        result = call.run()
        with tracer.watching(call.site):
            return text.opened(tracer, call, result)
        return result
    if tracer.plan.mask.true_outcomes is not None and (call.name in _LEARN_FROM_LABELS or boosters.wraps_data(call)):
        call = perturb.with_true_outcomes(tracer, call)
    result = _estimator_call(tracer, call)
    if result is _UNCLAIMED:
        result = _own_call(tracer, call) if tracer.is_own(call.function) else _row_call(tracer, call)
    if result is _UNCLAIMED:
        result = call_library(tracer, call)
    return result


def _estimator_call(tracer: Tracer, call: Call) -> Any:
    name, model = call.name, call.receiver
    if name in CROSS_VALIDATORS and call.package == "sklearn":
        return splitting.cross_validate(tracer, call)
    if name == "train_test_split" and call.package == "sklearn":
        return splitting.train_test_split(tracer, call)
    if (name in _DISPLAYS or (name.startswith("_") and name.endswith("Scorer"))) and call.package == "sklearn":
        return scoring.from_estimator(tracer, call)
    if name in _OTHER_EVALUATORS and call.package in ("sklearn", "xgboost", "lightgbm", "catboost"):
        if tracer.event(call.site, "aside")[1] == 0:
            tracer.trace.aside.append((call.site, f"The scores inside `{name}` are not audited."))
        with tracer.muted():
            result = boosters.cross_validate(tracer, call) if name == "cv" else call_library(tracer, call)
        held = boosters.holding_of(tracer, call.argument(1, "dtrain", "train_set", "pool") if name == "cv" else None)
        table, labels = (held.table, held.labels) if held else (call.argument(1, "X"), call.argument(2, "y"))
        lesson = tracer.shadows.marks(result) & tracer.provenance.lessons & ~tracer.shadows.marks(table)
        unfollowed.note_inner_score(tracer, call.site, table, labels, lesson)
        return result
    if boosters.wraps_data(call):
        return boosters.wrap(tracer, call)
    if name == "get_label" and (holding := boosters.holding_of(tracer, model)) is not None:
        labels, shadow = call.run(), tracer.shadows.get(holding.labels)
        tracer.shadows.put(labels, shadow.but() if shadow else Shadow())
        return labels
    if name == "train" and boosters.holding_of(tracer, call.argument(1, "dtrain", "train_set")):
        return boosters.train(tracer, call)
    if model is None or tables.kind(model) or isinstance(model, type):
        return _UNCLAIMED
    if name == "split" and hasattr(model, "get_n_splits"):
        return splitting.split(tracer, call)
    if name in FIT_METHODS and boosters.holding_of(tracer, model):
        return boosters.fit_statsmodels(tracer, call)
    if name in RESAMPLE_METHODS:
        return transformers.resample(tracer, call)
    return _model_method(tracer, call)


def _model_method(tracer: Tracer, call: Call) -> Any:
    name, model, own = call.name, call.receiver, tracer.is_own(call.function)
    table, labels = models.data_of(call)
    if name in FIT_METHODS and labels is not None and tables.length(table) > 0 and estimators.is_model(model):
        with splitting.lasting_folds(tracer, call):
            result = models.fit(tracer, call)
        with tracer.watching(call.site):
            predicting.score_search_on_hidden(tracer, call)
        return result
    if not own and (name in FIT_METHODS or name in ("fit_transform", "fit_predict")) and hasattr(model, "get_params"):
        return transformers.fit(tracer, call)
    if name in ("transform", "inverse_transform") and not own and hasattr(model, "fit"):
        return transformers.transform(tracer, call)
    if name in ("evals_result", "get_evals_result") and (watching := models.fitted_of(tracer, model)) is not None:
        curves = call.run()
        tracer.tag(call.site, curves, watching.curve)
        return curves
    if name.startswith("staged_") and (staged := models.fitted_of(tracer, model)) is not None:
        return predicting.predict_in_stages(tracer, call, staged)
    if name in PREDICT_METHODS or name in ("score", "evaluate"):
        fitted = models.fitted_of(tracer, model)
        if fitted is not None and fitted.fit is not None:
            if ("holding", fitted.fit) in tracer.learned:
                return boosters.predict(tracer, call, fitted.fit) if name in PREDICT_METHODS else _UNCLAIMED
            if name in PREDICT_METHODS and tables.length(table) >= 0:
                return predicting.predict(tracer, call, fitted)
            if name not in PREDICT_METHODS and tables.length(labels) > 0:
                return predicting.score(tracer, call)
        elif not own and tracer.shadows.with_rows(table) and not _has_followed_fit(tracer, model):
            tracer.note_unseen(call.site, f"this {type(model).__name__} was not fitted where leakcheck could see it")
    elif name.startswith("fit") and not own:
        unfollowed.note_fit(tracer, call)
    return _UNCLAIMED


def _has_followed_fit(tracer: Tracer, model: Any) -> bool:
    marks = tracer.shadows.marks(model)
    return bool(marks) and not unfollowed.models_in(tracer, marks)


def _own_call(tracer: Tracer, call: Call) -> Any:
    """The author's function reports for itself; this only catches what went unseen inside it."""
    scorings, named = len(tracer.trace.scorings), dict(tracer.named)
    lent = _lend_names(tracer, call)
    tracer.calls.append(call.site)
    try:
        result = call.run()
    finally:
        tracer.calls.pop()
    with tracer.watching(call.site):
        returned = list(result) if type(result) is tuple else [result]
        recent = [(value, marks) for _, value, marks in tracer.loose[-2:]]
        recent += [entry for name, entry in tracer.named.items() if named.get(name) is not entry]
        for value, marks in recent:
            if any(value is item for item in returned) and value is not None:
                tracer.tag_loosely(call.site, value, marks)
        for name in lent:
            tracer.named.pop(name, None)
        tracer.named.update({name: named[name] for name in lent if name in named})
        if tracer.provenance.predictions and all(
            each.implied and each.given is None for each in tracer.trace.scorings[scorings:]
        ):
            pair = scoring.find_pair(tracer, call)
            if pair is not None and any(isinstance(item, (float, np.floating, dict)) for item in returned):
                tracer.tag(call.site, result, scoring.record(tracer, call, *pair))
        if tables.is_table(result) and tracer.shadows.get(result) is None:
            observe(tracer, call, result, flow.carriers(tracer, call.inputs()), 0)
    return result


def _lend_names(tracer: Tracer, call: Call) -> list[str]:
    """Let the function's parameters carry the marks of arguments that cannot be tagged. Returns their names."""
    code = getattr(call.function, "__code__", None)
    if code is None or not (call.loose or tracer.named):
        return []
    names = code.co_varnames[1 if hasattr(call.function, "__self__") else 0 : code.co_argcount]
    given = {
        name: (value, tracer.loose_marks(call.site, [value]))
        for name, value in (*zip(names, call.args), *call.kwargs.items())
    }
    if code.co_flags & inspect.CO_VARKEYWORDS:
        rest = code.co_varnames[code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & inspect.CO_VARARGS)]
        marked = {name: value for name, value in call.kwargs.items() if given[name][1]}
        given[rest] = marked, union(given[name][1] for name in marked)
    for name, (value, marks) in given.items():
        tracer.named.pop(name, None)
        if marks:
            tracer.named[name] = (value, marks)
    return list(given)


def _row_call(tracer: Tracer, call: Call) -> Any:
    """Calls that pick, group or join rows."""
    name, receiver = call.name, call.receiver
    shadow = tracer.shadows.with_rows(receiver)
    if shadow is not None and isinstance(shadow.extra, grouping.Grouping):
        if name in selections.PANDAS_METHODS and tracer.shadows.with_rows(shadow.extra.table):
            return selections.pandas_method(tracer, call, shadow.extra.table)
        if name in _CALLBACK_METHODS and any(callbacks.is_callback(tracer, value) for value in call.inputs()):
            return callbacks.with_callbacks(tracer, call, shadow, lambda inner: dispatch(tracer, inner))
        return grouping.summarise(tracer, call, shadow)
    if shadow is not None and tables.is_pandas(receiver) and not shadow.flipped:
        if name in selections.PANDAS_METHODS:
            return selections.pandas_method(tracer, call, receiver)
        if name in ("items", "iteritems") and tables.kind(receiver) == "frame":
            return reshaping.columns_of(tracer, call.run(), shadow)
        whole_columns = tables.kind(receiver) == "frame" and not call.across_columns(1)
        if (
            name in _CALLBACK_METHODS
            and whole_columns
            and any(callbacks.is_callback(tracer, value) for value in call.inputs())
        ):
            return callbacks.with_callbacks(tracer, call, shadow, lambda inner: dispatch(tracer, inner))
    if (
        name in ("merge", "join", "merge_asof")
        and call.package == "pandas"
        and flow.row_carriers(tracer, call.inputs())
    ):
        return combining.join(tracer, call)
    if name in ("shuffle", "resample") and call.package == "sklearn" and call.args:
        return selections.shuffle_or_resample(tracer, call)
    if name in selections.RANDOM_METHODS and sources.is_random(call) and selections.draws_rows(tracer, call):
        return selections.random_method(tracer, call)
    if name in selections.ARRAY_FUNCTIONS and (call.package == "numpy" or tables.kind(receiver) == "index"):
        table = call.inputs()[0]
        shadow = tracer.shadows.with_rows(table)
        if shadow is not None and not shadow.flipped and tables.is_table(table):
            claimed, result = selections.array_function(tracer, call, table)
            return result if claimed else _UNCLAIMED
    return _UNCLAIMED
