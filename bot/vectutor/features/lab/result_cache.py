"""Caches the results of long experiments, so that a whole class shares one run."""

import threading
from collections.abc import Callable, Hashable
from typing import cast

from vectutor.core.request import Request

_condition = threading.Condition()
_pending_keys: set[Hashable] = set()


def get_or_compute[Result](
    request: Request, key: Hashable, compute: Callable[[], Result]
) -> Result:
    """Return the result cached under `key`, calling `compute` on a miss.

    Concurrent callers with one key share a computation. `key` must hold the model object rather
    than its name, because two classes may each own a model of one name.
    """
    cache = request.app.lab_results
    with _condition:
        _condition.wait_for(lambda: key not in _pending_keys)
        if key in cache:
            return cast(Result, cache[key])
        _pending_keys.add(key)
    try:
        result = compute()
        with _condition:
            cache[key] = result
        return result
    finally:
        with _condition:
            _pending_keys.remove(key)
            _condition.notify_all()
