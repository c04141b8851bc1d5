"""Per-user rate limiting."""

from collections import Counter
from datetime import datetime


class RateLimiter:
    """A fixed-window limiter that allows each user `per_minute` requests per clock minute."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._current_minute = 0
        self._request_counts = Counter[int]()

    def try_acquire(self, user_id: int, now: datetime) -> bool:
        """Count a request by `user_id`, and return whether it is within the limit."""
        minute = int(now.timestamp()) // 60
        if minute != self._current_minute:
            self._current_minute = minute
            self._request_counts.clear()
        self._request_counts[user_id] += 1
        return self._request_counts[user_id] <= self.per_minute
