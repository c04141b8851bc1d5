"""A queue that is round-robin across servers, and across the users of each server."""

from collections import OrderedDict, deque
from collections.abc import Container, Iterator
from typing import NamedTuple


class Owner(NamedTuple):
    """The server and the user for whom a job runs. The default is the bot itself."""

    server_id: int = 0
    user_id: int = 0


class _RoundRobin[Value](OrderedDict[int, Value]):
    """A mapping whose `last_key` comes after all others, even those added since it was used."""

    last_key: int | None = None

    def iter_keys(self, excluded_keys: Container[int]) -> Iterator[int]:
        if self.last_key is not None and self.last_key in self:
            self.move_to_end(self.last_key)
        return (key for key in self if key not in excluded_keys)


class FairQueue[Item]:
    """One user's items keep their order."""

    def __init__(self) -> None:
        self._servers: _RoundRobin[_RoundRobin[deque[Item]]] = _RoundRobin()
        self._item_count = 0

    def __len__(self) -> int:
        return self._item_count

    def count_items(self, owner: Owner) -> int:
        """Return the number of items that `owner` has in the queue."""
        users = self._servers.get(owner.server_id)
        return len(users.get(owner.user_id, ())) if users else 0

    def append(self, owner: Owner, item: Item) -> None:
        """Add `item` after the other items of `owner`."""
        if owner.server_id not in self._servers:
            self._servers[owner.server_id] = _RoundRobin()
        self._servers[owner.server_id].setdefault(owner.user_id, deque()).append(item)
        self._item_count += 1

    def find_next_owner(
        self, excluded_server_ids: Container[int] = (), excluded_user_ids: Container[int] = ()
    ) -> Owner | None:
        """Return the next owner in round-robin order, or None if only excluded ones have items."""
        for server_id in self._servers.iter_keys(excluded_server_ids):
            for user_id in self._servers[server_id].iter_keys(excluded_user_ids):
                return Owner(server_id, user_id)
        return None

    def find_next_in_server(self, server_id: int) -> Owner | None:
        """Return the next owner in one server, or None if it has no items."""
        users = self._servers.get(server_id)
        return Owner(server_id, next(users.iter_keys(()))) if users else None

    def pop_item(self, owner: Owner) -> Item:
        """Remove and return the oldest item of `owner`, who then comes last."""
        users = self._servers[owner.server_id]
        item = users[owner.user_id].popleft()
        self._item_count -= 1
        self._servers.last_key, users.last_key = owner
        if not users[owner.user_id]:
            del users[owner.user_id]
        if not users:
            del self._servers[owner.server_id]
        return item
