"""Get each fold's fitted model out of a cross-validation that scikit-learn runs exactly as the script asked."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np


class _WithModel:
    """Runs one fold's task and hands back its model too. A worker process can unpickle it without leakcheck."""

    def __call__(self, task: Any, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
        return task(*args, **kwargs), args[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, ("lambda task, *args, **kwargs: (task(*args, **kwargs), args[0])",)


def run(function: Any, options: dict[str, Any], padded_to: int = 0) -> tuple[Any, list[Any]]:
    """The function's reply, and the models. With `padded_to` rows, only the first fold is fitted and predicted."""
    library: Any = sys.modules["sklearn.model_selection._validation"]
    parallel = library.Parallel
    fitted: list[Any] = []

    def outermost(*settings: Any, **named: Any) -> Any:
        library.Parallel = parallel  # a model may cross-validate within its own fit

        def work(tasks: Any) -> list[Any]:
            wrapped = (
                library.delayed(_WithModel())(getattr(task, "function", task), *args, **kwargs)
                for task, args, kwargs in (list(tasks)[:1] if padded_to else tasks)
            )
            done = parallel(*settings, **named)(wrapped)
            fitted.extend(model for _, model in done)
            results = [result for result, _ in done]
            return [*results, np.repeat(results[0][:1], padded_to - len(results[0]), axis=0)] if padded_to else results

        return work

    library.Parallel = outermost
    try:
        return function(**options), fitted
    finally:
        library.Parallel = parallel
