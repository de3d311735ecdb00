import json
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from leakcheck import InputError, from_json, to_html, to_json, to_text
from leakcheck.result import Evaluation, Finding, Metric, Result, Sample, Series


def holds(stored, written):
    """Whether every stored field is still written with its value; new fields may join them."""
    if isinstance(stored, dict):
        return all(key in written and holds(value, written[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(written) and all(map(holds, stored, written))
    return stored == written


def test_a_stored_version_1_file_reads_and_writes_back(stored_json, leaky):
    assert leaky.findings[1].rule == "resample-before-split"
    assert leaky.evaluations[0].corrected["auroc"].value == 0.645
    assert leaky.evaluations[0].samples["reported"].synthetic == 27
    assert holds(json.loads(stored_json), json.loads(to_json(leaky)))


def full(kind):
    """Like st.from_type, but it fills the fields that have defaults too."""
    return st.builds(kind, **{name: ... for name in kind.__dataclass_fields__ if name != "private"})


# Shrinking a whole result takes minutes.
@settings(suppress_health_check=list(HealthCheck), max_examples=15, phases=[Phase.generate])
@given(full(Result), st.lists(full(Finding), max_size=2), st.lists(full(Evaluation), max_size=2), full(Metric))
def test_any_result_round_trips_and_renders(result, findings, evaluations, metric):
    evaluations = [replace(each, reported={each.headline: metric}) for each in evaluations]
    result = replace(result, command="audit", findings=findings, evaluations=evaluations)
    text = to_json(result)
    assert to_json(from_json(text)) == text
    assert from_json(text).verdict == json.loads(text)["verdict"] == result.verdict
    assert to_text(result).splitlines()[-1].startswith(result.verdict.upper())
    assert f"<title>{result.verdict.upper()}" in to_html(result)


def test_private_text_is_never_written_or_read(leaky):
    leaky.private = ["patient 4711"]
    assert "4711" not in to_json(leaky)
    assert "private" not in json.loads(to_json(leaky))
    assert from_json(json.dumps({**json.loads(to_json(leaky)), "private": ["x"]})).private == []


def test_numpy_values_and_nan_become_strict_json():
    sample = Sample(np.int64(3), curves={"roc": Series("roc", np.array([0.0, np.nan]), [0, 1])})
    scores = {"auroc": Metric(np.float32(0.5), math.nan, math.inf)}
    text = to_json(
        Result("score", "p.csv", evaluations=[Evaluation("m", "binary", scores, samples={"reported": sample})])
    )
    json.loads(text, parse_constant=pytest.fail)
    back = from_json(text).evaluations[0]
    assert back.reported["auroc"] == Metric(0.5)
    assert back.samples["reported"].rows == 3
    assert math.isnan(back.samples["reported"].curves["roc"].x[1])


def test_the_verdict_is_derived_and_unknown_fields_are_passed_over(stored_json):
    assert from_json(json.dumps({**json.loads(stored_json), "verdict": "pass", "later": 1})).verdict == "fail"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        pytest.param("[" * 100_000, "too deeply", id="deep"),
        ("[]", "no format_version"),
        ('{"format_version": 2}', "format_version 2"),
        ('{"format_version": 1, "command": "audit"}', "result has no target"),
        ('{"format_version": 1, "command": "a", "target": "b", "findings": {}}', "result.findings cannot be {}"),
        (
            '{"format_version": 1, "command": "a", "target": "b", "findings": [{"rule": "r", "severity": "grave"}]}',
            r"findings\[0\].severity cannot be",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        from_json(text)
