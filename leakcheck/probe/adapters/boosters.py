"""Models that take their data in a wrapper: statsmodels, and xgboost's and lightgbm's own interfaces."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..core import features, flow, tables
from ..core.shadows import Shadow
from ..core.tracer import Call, Tracer
from ..protocol.records import Array
from .sklearn import models, predicting, watching

_WRAPPERS = {"DMatrix", "QuantileDMatrix", "Dataset", "create_valid", "Pool"}


@dataclass
class Holding:
    """Kept beside a wrapper: the call that made it, so that it can be made again from other rows."""

    made_by: Call
    table: Any
    labels: Any
    used: list[Any] | None = None


def wraps_data(call: Call) -> bool:
    if call.package == "statsmodels":
        owner = call.function if isinstance(call.function, type) else getattr(call.function, "__self__", None)
        return isinstance(owner, type) and hasattr(owner, "fit") and hasattr(owner, "predict")
    return call.name in _WRAPPERS and call.package in ("xgboost", "lightgbm", "catboost")


def _holding(tracer: Tracer, call: Call) -> Holding:
    if call.package != "statsmodels":
        return Holding(call, call.argument(0, "data"), call.argument(1, "label"))
    first, second = call.argument(0, "endog", "formula"), call.argument(1, "exog", "data")
    if not isinstance(first, str):
        return Holding(call, second, first)
    left, _, right = first.partition("~")

    shadow, outcome = tracer.shadows.get(second), flow.named_in(left, second)[:1]
    labels = second[outcome[0]] if outcome else None
    if shadow is not None and outcome:
        tracer.shadows.put(labels, shadow.but(marks=shadow.column(outcome[0]), columns=None))
    return Holding(call, second, labels, flow.named_in(right, second))


def wrap(tracer: Tracer, call: Call) -> Any:
    wrapper = call.run()
    with tracer.watching(call.site):
        holding = _holding(tracer, call)
        choice = tracer.provenance.as_choice(call.loose)
        tracer.shadows.put(wrapper, Shadow(marks=choice, extra=holding))
    return wrapper


def holding_of(tracer: Tracer, value: Any) -> Holding | None:
    shadow = tracer.shadows.get(value)
    return shadow.extra if shadow is not None and isinstance(shadow.extra, Holding) else None


def _rewrapped(tracer: Tracer, site: int, wrapper: Any, positions: Array | None, reference: Any = None) -> Any:
    holding = holding_of(tracer, wrapper)
    if holding is None or (positions is None and site not in tracer.plan.hide.blanked):
        return wrapper
    call = features.swap(holding.made_by, holding.table, features.blanked(tracer, site, holding.table))
    if positions is not None:
        call = features.take_rows(tracer, call, tables.length(holding.table), positions)
    if "reference" in call.kwargs:
        call = replace(call, kwargs={**call.kwargs, "reference": reference})
    return wrap(tracer, call)


def _allowed(tracer: Tracer, site: int, holding: Holding) -> Array | None:
    main, _ = features.rows_of(tracer, holding.table, holding.labels)
    return None if main is None or main.rows is None else features.allowed(tracer, site, main.rows)


def _record(tracer: Tracer, call: Call, wrapper: Any, model: Any, name: str, settings: int) -> None:
    holding = holding_of(tracer, wrapper)
    assert holding is not None
    given = features.describe(tracer, holding.table, holding.labels, holding.used)
    if holding.used is not None:  # whatever decided a formula chose the features
        given.columns = [marks | tracer.shadows.marks(wrapper) for marks in given.columns]
    key = (*tracer.event(call.site, "fit"), 0)
    given, labels = features.without_weightless(tracer, holding.made_by, given, holding.labels)
    fitted = models.record_fit(tracer, key, name, given, labels, settings | tracer.shadows.marks(wrapper))
    models.shadow_model(tracer, model, fitted)
    tracer.learned["holding", fitted.fit] = holding


def fit_statsmodels(tracer: Tracer, call: Call) -> Any:
    holding = holding_of(tracer, call.receiver)
    assert holding is not None
    call = features.swap(
        call, call.receiver, _rewrapped(tracer, call.site, call.receiver, _allowed(tracer, call.site, holding))
    )
    with tracer.muted():
        result = call.run()
    with tracer.watching(call.site):
        _record(tracer, call, call.receiver, result, type(call.receiver).__name__, 0)
    return result


def _watch_list(call: Call) -> list[Any]:
    given = call.kwargs.get("evals") or call.kwargs.get("valid_sets") or call.argument(3) or []
    given = given if type(given) in (list, tuple) else [given]
    return [item[0] if type(item) is tuple else item for item in given]


def _with_watch_list(call: Call, change: Any) -> Call:
    def replaced(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(replaced, value))
        return change(value) if any(value is watched for watched in _watch_list(call)) else value

    rest = replace(
        call, args=call.args[2:], kwargs={k: v for k, v in call.kwargs.items() if k not in ("dtrain", "train_set")}
    ).mapped(replaced)
    return replace(call, args=(*call.args[:2], *rest.args), kwargs={**call.kwargs, **rest.kwargs})


def train(tracer: Tracer, call: Call) -> Any:
    """`xgboost.train` and `lightgbm.train`."""
    written = call.argument(1, "dtrain", "train_set")
    holding = holding_of(tracer, written)
    assert holding is not None
    kept, watch = _allowed(tracer, call.site, holding), None
    if call.site in tracer.plan.hide.carved:
        pool = np.arange(tables.length(holding.table)) if kept is None else kept
        kept, watch = (pool[part] for part in watching.carve(tracer, tables.take(holding.labels, pool), len(pool)))
    data = _rewrapped(tracer, call.site, written, kept)

    def watched(wrapper: Any) -> Any:
        if wrapper is written:
            return data
        return _rewrapped(tracer, call.site, wrapper if watch is None else written, watch, data)

    call = features.swap(_with_watch_list(call, watched), written, data)
    earlier = models.continued(tracer, call)
    with tracer.muted():
        booster = call.run()
    with tracer.watching(call.site):
        settings = tracer.provenance.as_choice(
            call.loose | tracer.shadows.marks([call.argument(0, "params"), call.argument(2, "num_boost_round")])
        )
        _record(tracer, call, data, booster, f"{call.package} Booster", settings)
        tracer.trace.fits[-1].earlier = None if earlier is None else earlier.fit
        deciding = [holding_of(tracer, wrapper) for wrapper in _watch_list(call) if wrapper is not data]
        watched_rows = flow.row_carriers(tracer, [each.table for each in deciding if each is not None])
        fitted = models.fitted_of(tracer, booster)
        if watched_rows:
            tracer.trace.fits[-1].consulted = np.concatenate([shadow.rows for _, shadow in watched_rows])
        if watched_rows and fitted is not None:
            logs = [getattr(callback, "eval_result", None) for callback in call.kwargs.get("callbacks") or ()]
            log = next((each for each in (call.kwargs.get("evals_result"), *logs) if each is not None), None)
            watching.note_curve(tracer, call.site, fitted, np.concatenate([s.rows for _, s in watched_rows]), log)
        deciding = deciding[-1:] if call.package == "xgboost" else deciding
        found = flow.row_carriers(tracer, [each.table for each in deciding if each is not None])
        if found and watching.stops_early(call):
            tracer.trace.fits[-1].watched = np.concatenate([shadow.rows for _, shadow in found])
    return booster


def cross_validate(tracer: Tracer, call: Call) -> Any:
    """`xgboost.cv` and `lightgbm.cv`, whose scores may tune a later fit."""
    written = call.argument(1, "dtrain", "train_set")
    holding = holding_of(tracer, written)
    if holding is None:
        return call.run()
    data = _rewrapped(tracer, call.site, written, _allowed(tracer, call.site, holding))
    result = features.swap(call, written, data).run()
    with tracer.watching(call.site):
        holding = holding_of(tracer, data) or holding
        main, _ = features.rows_of(tracer, holding.table, holding.labels)
        if main is not None and main.rows is not None:
            lesson = tracer.learn(
                call.site, "search", f"{call.package}.cv", main.rows, [tracer.shadows.marks(holding.labels)]
            )
            tracer.shadows.put(result, Shadow(marks=lesson.bit))
    return result


def predict(tracer: Tracer, call: Call, fit: int) -> Any:
    site, trained = tracer.trace.fits[fit].key[0], tracer.learned["holding", fit]
    given = call.argument(0, "exog", "data")
    if holding_of(tracer, given) is not None:
        call = features.swap(call, given, _rewrapped(tracer, site, given, None))
    else:
        call = features.swap(call, given, features.blanked(tracer, site, given))
    with tracer.muted():
        result = call.run()
    with tracer.watching(call.site):
        note_prediction(tracer, call, fit, call.argument(0, "exog", "data"), result, trained)
    return result


def note_prediction(tracer: Tracer, call: Call, fit: int, given: Any, result: Any, trained: Holding) -> None:
    holding = holding_of(tracer, given)
    table = holding.table if holding else trained.table if given is None else given
    described = features.describe(tracer, table, None, trained.used)
    if tables.length(result) != len(described.hashes) and tables.is_pandas(result) and described.rows is not None:
        kept = table.index.get_indexer(result.index)  # a formula leaves out rows with gaps
        described = features.part_of(described, kept, described.history, described.rows[kept])
    key = (*tracer.event(call.site, "predict"), 0)
    prediction = predicting.record_prediction(tracer, key, None, fit, described, (None, tables.as_vector(result)))
    predicting.shadow_prediction(tracer, call.receiver, table, result, prediction)
    tracer.reached(prediction.path, described.rows)
