from vectutor.core.index_cache import IndexKey, SearchIndexCache
from vectutor.search.index import SearchIndex
from vectutor.search.passages import Passage


def build_key(server_id, *digests):
    owner_id = server_id if digests else None
    return IndexKey(owner_id, frozenset(digests), includes_handbook=True, encoder=None)


def build_index():
    return SearchIndex.from_passages([Passage("a.txt", 0, "line 1", "", "text")])


def load_index(cache, server_id, *digests):
    return cache.get_or_build_index(server_id, build_key(server_id, *digests), build_index)


def list_cached_ids(cache):
    return [server_id for server_id in range(5) if cache.get_entry(server_id)]


def test_least_recently_used_index_is_evicted():
    cache = SearchIndexCache(max_indexes=2)
    for server_id in (1, 2, 1, 3):
        load_index(cache, server_id, "a")
    assert list_cached_ids(cache) == [1, 3]


def test_shared_index_is_never_evicted():
    cache = SearchIndexCache(max_indexes=1)
    load_index(cache, 1)
    load_index(cache, 2, "a")
    load_index(cache, 3, "a")
    assert list_cached_ids(cache) == [1, 3]


def test_only_classes_without_notes_share_an_index():
    cache = SearchIndexCache()
    shared_index = load_index(cache, 1)
    assert load_index(cache, 2) is shared_index
    assert load_index(cache, 1, "a") is not load_index(cache, 2, "a")


def test_removing_last_note_drops_private_index():
    cache = SearchIndexCache()
    shared_index = load_index(cache, 2)
    load_index(cache, 1, "a")
    load_index(cache, 1)
    assert cache.get_entry(1).index is shared_index


def test_stale_index_is_served_during_rebuild_unless_note_was_removed():
    cache = SearchIndexCache()
    stale_index = load_index(cache, 1, "a")
    key = build_key(1, "a", "b")
    assert cache.find_index(1, key) is None

    def rebuild_index():
        assert cache.find_index(1, key) is stale_index
        assert cache.find_index(1, build_key(1, "b")) is None
        return build_index()

    assert cache.get_or_build_index(1, key, rebuild_index) is not stale_index
