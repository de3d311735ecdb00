"""`train_test_split`, splitter objects and the cross-validation functions."""

from __future__ import annotations

import copy
import inspect
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Callable

import numpy as np

from ...core import features, tables, takes
from ...core.shadows import Shadow
from ...core.tracer import Call, Tracer
from ...protocol.ids import unique
from ...protocol.provenance import RANDOM, union
from ...protocol.records import Array, Event, Features, Prediction, Split
from .. import selections
from . import estimators, fit_cache, models, predicting
from .used_columns import used_by

Folds = Iterable[tuple[Array, Array]]


def _honest_folds(
    tracer: Tracer, shadow: Shadow, draw: Callable[[Array, Array], Folds]
) -> list[tuple[Array, Array]] | None:
    """What the splitter draws from the rows as they were before a resampler: the split, moved up by hand."""
    rows, found = shadow.rows, None
    for number in reversed(
        range(len(tracer.trace.moves) if tracer.plan.watch.sheets or tracer.plan.redraw.reseed else 0)
    ):
        move = tracer.trace.moves[number]
        if (
            move.kind == "resampler"
            and shadow.history >> number & 1
            and rows is not None
            and len(rows) == len(move.after)
        ):
            rows, found = move.before, move
    if found is None or found.labels is None:
        return None
    try:
        with tracer.aside():
            return [
                (found.before[train], found.before[test])
                for train, test in draw(np.arange(len(found.before)), found.labels)
            ]
    except ValueError:
        return None  # it needs groups, or more of a class than there really are


def _reseeded(tracer: Tracer, seed: Any) -> Any:
    return tracer.plan.redraw.reseed + (seed if isinstance(seed, (int, np.integer)) else 0)


def train_test_split(tracer: Tracer, call: Call) -> Any:
    if tracer.plan.redraw.reseed:
        call = replace(call, kwargs={**call.kwargs, "random_state": _reseeded(tracer, call.kwargs.get("random_state"))})

    def draw(numbers: Array, labels: Array) -> Folds:
        options = {**call.kwargs, "random_state": copy.deepcopy(call.kwargs.get("random_state"))}
        options["stratify"] = None if options.get("stratify") is None else labels
        return [call.function(numbers, **options)]

    honest = None
    with tracer.watching(call.site):
        shadow = tracer.shadows.with_rows(call.args[0])
        honest = shadow and _honest_folds(tracer, shadow, draw)
    outputs, drawn = selections.with_row_numbers(tracer, call)
    with tracer.watching(call.site):
        moves_before = len(tracer.trace.moves)
        outputs = selections.deal(tracer, call, ("split", call.name), outputs, drawn)
        for move in tracer.trace.moves[moves_before : moves_before + 1]:
            np.random.set_state(tracer.plan.replay.states.get(move.key[:2], np.random.get_state()))
            split = Split(call.name, move.before, [(drawn[0], drawn[1])], honest or None, np.random.get_state())
            tracer.trace.splits[move.key[:2]] = split
    return outputs


def _replays(tracer: Tracer, event: Event, count: int) -> bool:
    return event in tracer.plan.replay.folds and tracer.plan.replay.folds[event][0] == count


def _folds(
    tracer: Tracer, event: Event, splitter: Any, shadow: Shadow | None, natural: Callable[[Any], Folds]
) -> Iterator[tuple[Array, Array]]:
    """The splitter's folds, recorded; in a rerun, the plan's."""
    if tracer.plan.redraw.reseed and getattr(splitter, "shuffle", True) and hasattr(splitter, "random_state"):
        splitter = copy.copy(splitter)
        splitter.random_state = _reseeded(tracer, splitter.random_state)
    if shadow is None or shadow.rows is None:
        yield from natural(splitter)
        return
    split = tracer.trace.splits[event] = Split(type(splitter).__name__, shadow.rows)
    with tracer.watching(event[0]):
        split.honest = _honest_folds(
            tracer, shadow, lambda numbers, labels: copy.deepcopy(splitter).split(numbers, labels)
        )
    folds: Folds
    if _replays(tracer, event, len(shadow.rows)):
        folds = tracer.plan.replay.folds[event][1]
    elif event not in tracer.plan.redraw.splits:
        folds = natural(splitter)
    else:
        folds = [(takes.side(tracer, shadow.rows, "train"), takes.side(tracer, shadow.rows, "test"))]
    for train, test in folds:
        split.folds.append((np.asarray(train), np.asarray(test)))
        yield train, test


def split(tracer: Tracer, call: Call) -> Iterator[tuple[Array, Array]]:
    shadow, _ = features.rows_of(tracer, call.argument(0, "X"), call.argument(1, "y"))
    event = tracer.event(call.site, "split")
    for fold in _folds(
        tracer, event, call.receiver, shadow, lambda splitter: splitter.split(*call.args, **call.kwargs)
    ):
        for positions in fold:
            tracer.shadows.put(positions, Shadow(marks=RANDOM, extra=event))
        yield fold


class _Recorder:
    """Stands in for a splitter, so that its folds are drawn exactly when they would have been."""

    def __init__(self, tracer: Tracer, event: Event, splitter: Any, shadow: Shadow) -> None:
        self.tracer, self.event, self.splitter, self.shadow = tracer, event, splitter, shadow

    def get_n_splits(self, *args: Any, **kwargs: Any) -> int:
        return int(self.splitter.get_n_splits(*args, **kwargs))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        return _folds(
            self.tracer, self.event, self.splitter, self.shadow, lambda splitter: splitter.split(X, y, groups)
        )


def _fit_folds(call: Call, options: dict[str, Any]) -> tuple[Any, list[Any]]:
    """Run the cross-validation so that it hands back each fold's model; the reply is None for `cross_val_predict`."""
    validate = sys.modules["sklearn.model_selection"].cross_validate
    wanted = options.get("return_estimator")
    options = {**options, "return_estimator": True}
    if call.name == "cross_val_predict":
        options.pop("method", None)
        options.update(scoring=_no_score, error_score="raise")
    reply = validate(**options)
    fitted = reply["estimator"] if wanted else reply.pop("estimator")
    return {"cross_validate": reply, "cross_val_score": reply.get("test_score")}.get(call.name), fitted


class _NoScore:
    """A scorer that a worker process can unpickle without leakcheck."""

    def __call__(self, *_: Any) -> float:
        return 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, ("lambda *_: 0.0",)


_no_score = _NoScore()


def _assemble(call: Call, options: dict[str, Any], fitted: list[Any], folds: list[tuple[Array, Array]]) -> Any:
    """What `cross_val_predict` returns, from the fitted folds; None where only it knows how."""
    method = options.get("method", "predict")
    tests = np.concatenate([test for _, test in folds])
    parts = [getattr(model, method)(tables.take(options["X"], test)) for model, (_, test) in zip(fitted, folds)]
    if len({np.shape(part)[1:] for part in parts}) > 1 or len(unique(tests)) != len(tests):
        return None
    together = np.concatenate(parts)
    result = np.zeros((tables.length(options["X"]), *together.shape[1:]), dtype=together.dtype)
    result[:] = together[0]  # a rerun fits one fold only
    result[tests] = together
    return result


def _repeated(reply: Any, count: int) -> Any:
    """A rerun fits one fold, and the script expects them all."""
    if isinstance(reply, dict):
        return {name: _repeated(values, count) for name, values in reply.items()}
    return reply * count if isinstance(reply, list) else np.tile(reply, count)


def cross_validate(tracer: Tracer, call: Call, search: bool = False) -> Any:
    options = dict(inspect.signature(call.function).bind(*call.args, **call.kwargs).arguments)
    model, labels = options["estimator"], options.get("y")
    main, _ = features.rows_of(tracer, options["X"], labels)
    if main is None or main.rows is None or labels is None:
        tracer.note_unseen(call.site, "a cross-validation ran on rows that could not be followed")
        with tracer.muted():
            return call.run()
    event, count = tracer.event(call.site, "split"), len(main.rows)
    options["X"] = features.prepared(tracer, call.site, options["X"])
    if call.site in tracer.plan.hide.steps and event not in tracer.plan.redraw.splits:
        kept = takes.side(tracer, main.rows, "train")
        options = features.take_rows(tracer, replace(call, args=(), kwargs=options), count, kept).kwargs
        main, labels = main.but(rows=main.rows[kept]), options["y"]
    selection = sys.modules["sklearn.model_selection"]
    splitter = selection.check_cv(
        options.get("cv"), labels, classifier=sys.modules["sklearn.base"].is_classifier(model)
    )
    options["cv"] = _Recorder(tracer, event, splitter, main)
    given = features.describe(tracer, options["X"], labels, used_by(tracer, model, options["X"], labels))
    name = f"reply-{tracer.plan.replay.run}-{event[0]}-{event[1]}"
    saved = os.path.join(tracer.job.cache, name)
    if _replays(tracer, event, len(given.hashes)) and event in tracer.plan.replay.validations and os.path.exists(saved):
        # The library keeps the folds apart, so a proof needs only to see what goes in.
        list(options["cv"].split(options["X"]))
        with open(saved, "rb") as file:
            reply, state = pickle.load(file)
        np.random.set_state(state)
        fitted: list[Any] = [None] * len(tracer.trace.splits[event].folds)
    else:
        with tracer.muted():
            reply, fitted = _fit_folds(call, options)
            if call.name == "cross_val_predict":
                reply = _assemble(call, options, fitted, tracer.trace.splits[event].folds)
                reply = call.run() if reply is None else reply
            elif event in tracer.plan.redraw.splits:
                reply = _repeated(reply, min(splitter.get_n_splits(options["X"], labels, options.get("groups")), 1000))
        fit_cache.keep(
            tracer, f"reply-{os.path.basename(tracer.folder)}-{event[0]}-{event[1]}", (reply, np.random.get_state())
        )
    with tracer.watching(call.site):
        _record_folds(tracer, call, event, options, given, fitted, reply, search)
    return reply


def _record_folds(
    tracer: Tracer,
    call: Call,
    event: Event,
    options: dict[str, Any],
    given: Features,
    fitted: list[Any],
    reply: Any,
    search: bool,
) -> None:
    model, table, labels = options["estimator"], options["X"], options["y"]
    label_shadow = tracer.shadows.get(labels)
    whole = Shadow(given.rows, history=given.history | (label_shadow.history if label_shadow else 0))
    settings, values = estimators.settings_of(tracer, model), tables.as_vector(labels)
    predictions: list[Prediction] = []
    scores = 0
    for number, (each, fold) in enumerate(zip(fitted, tracer.trace.splits[event].folds)):
        train, test = (
            takes.moved(tracer, (*event, -2 - 2 * number - which), ("fold", call.name), whole, positions, split=event)
            for which, positions in enumerate(fold)
        )
        seen = features.part_of(given, fold[0], train.history, train.rows)
        record = models.record_fit(tracer, (*event, number), model, seen, values[fold[0]], settings)
        tracer.trace.fits[-1].label_marks = tracer.shadows.marks(labels)
        assert record.fit is not None
        held = features.part_of(given, fold[1], test.history, test.rows)
        failed = each is None
        outputs = (None, None) if failed else predicting.outputs(tracer, each, tables.take(table, fold[1]), None, None)
        predictions.append(predicting.record_prediction(tracer, (*event, number), each, record.fit, held, outputs))
        if each is not None:
            models.shadow_model(tracer, each, record)
        if call.name == "cross_val_predict":
            tracer.reached(predictions[-1].path, test.rows)
        else:
            metric = estimators.metric_names(options.get("scoring"))
            scores |= predicting.score_own_output(tracer, call.site, -1, values[fold[1]], metric, search=search)
    if call.name == "cross_val_predict":
        lessons = union(tracer.trace.fits[each.fit].lesson for each in predictions)
        marks = (
            union(each.bit for each in predictions)
            | lessons
            | tracer.provenance.lessons_in(union(given.columns) | settings)
        )
        tracer.shadows.put(reply, Shadow(given.rows, marks, history=whole.history))
        return
    for part in reply.values() if isinstance(reply, dict) else [reply]:
        if tables.is_table(part):
            tracer.shadows.put(part, Shadow(marks=scores))


def score_searches(tracer: Tracer) -> None:
    """A script that only reports a search's best score has been scored on the folds that chose it."""
    for call, fitted in tracer.searches:
        search, (table, labels) = call.receiver, models.data_of(call)
        if id(search) not in tracer.best_score_read or not hasattr(search, "best_params_"):
            continue
        if any(prediction.fit == fitted.fit for prediction in tracer.trace.predictions) or (
            tracer.trace.scorings and not tracer.trace.scorings[-1].search
        ):
            continue
        winner = sys.modules["sklearn.base"].clone(search.estimator).set_params(**search.best_params_)
        tracer.shadows.put(winner, Shadow(marks=tracer.provenance.as_choice(tracer.shadows.marks(search))))
        options = {"cv": search.cv, "scoring": search.scoring, "groups": call.kwargs.get("groups")}
        function = sys.modules["sklearn.model_selection"].cross_validate
        cross_validate(
            tracer, Call(call.site, function, "cross_validate", None, (winner, table, labels), options), True
        )
