"""Grouped tables and windows: what is learned for each group."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from leakcheck.probe import vocabulary
from leakcheck.static import indexing, names, reductions, sampling, scores
from leakcheck.static.rows import Cut, cut
from leakcheck.static.trace import Call
from leakcheck.static.values import NOTHING, Value, blend, learned, leaves, unboxed

_AGGREGATES = vocabulary.STATISTICS | {"size", "count", "nunique", "first", "last"}


@dataclass(frozen=True)
class Grouping:
    keys: frozenset[Hashable]  # none for a window over neighbouring rows

    @property
    def per_patient(self) -> bool:
        return any(isinstance(key, str) and names.PATIENT_KEY.search(key) for key in self.keys)


def method(call: Call, table: Value, grouping: Grouping) -> Value:
    trace, name = call.trace, call.name
    plain = table.but()
    if name in names.WINDOWS or name == "shift":
        return plain.but(ref=Grouping(NOTHING) if name != "shift" else None)
    if not grouping.keys and name != "pivot_table":
        return plain
    group = plain.but(rows=cut(plain.rows, [Cut("class", grouping.keys, "group", classes=grouping.keys)]))
    if name == "sample":
        return _ungrouped(sampling.sample(call, group), group, grouping)
    function = call.arg(0, "func")
    if name in ("apply", "transform") and function.ref is not None:
        result = unboxed(call.invoke(function, [group]))
        for fact in result.facts - group.facts:
            fact.needs_labels = grouping.per_patient
        if result.rows or name == "transform":
            return _ungrouped(blend([result.but(rows=result.rows or group.rows)]), group, grouping)
        return trace.new_data("summary").but(facts=result.facts)
    if name not in _AGGREGATES and not (name == "transform" and function.text in _AGGREGATES):
        return sampling.unreadable(plain) if name in ("head", "tail", "nth", "get_group") else plain

    def aggregate(data: Value) -> Value:
        origins = data.origins | grouping.keys
        fact = trace.fact("statistic", f"{name}() by group", data.rows, origins=origins)
        fact.needs_labels = grouping.per_patient
        return Value(facts=learned(data) | {fact})

    if scores.holds_truth(plain) or not plain.rows:
        return reductions.statistic(call, [plain])
    if name == "transform":
        return plain.but(facts=plain.facts | aggregate(plain).facts)
    outputs = {key.const: key for key in function.keys or [] if key.text}
    outputs |= {output: spec.items[0] for output, spec in call.kwargs.items() if spec.items and spec.items[0].text}
    summary = trace.new_data("summary")
    if outputs:
        summary.columns = {o: aggregate(indexing.column(plain, key.const)) for o, key in outputs.items()}
    else:
        summary.facts = aggregate(plain.but(columns={})).facts
    return summary


def _ungrouped(result: Value, group: Value, grouping: Grouping) -> Value:
    def whole(cuts: frozenset[Cut]) -> frozenset[Cut]:
        return frozenset(c for c in cuts if (c.subject, c.key) != (grouping.keys, "group"))

    return result.but(rows=tuple(part._replace(cuts=whole(part.cuts)) for part in result.rows), kind=group.kind)


def groupby(call: Call, table: Value) -> Value:
    keys: set[Hashable] = set()
    for key in leaves(call.arg(0, "by", "level")):
        if key.text:
            keys |= indexing.column(table, key.text).origins
        elif key.items is None:
            keys |= key.origins | {key.as_column}
    return table.but(ref=Grouping(frozenset(keys or ["index"])))
