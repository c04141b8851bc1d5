import errno
import subprocess
import sys
from unittest.mock import patch

import pytest

from vectutor.errors import InvalidOptionError, UnavailableError
from vectutor.vectors.store import (
    ModelAlreadyInstalledError,
    ModelNotInstalledError,
    ModelStore,
    UnreadableModelError,
)

IMPORT_SCRIPT = """
import os, sys
from vectutor.vectors.store import ModelStore
exit_if_requested = lambda *report: os._exit(9) if sys.argv[3:] else None
ModelStore(sys.argv[1]).import_file("pets", sys.argv[2], progress=exit_if_requested)
"""


def list_model_names(store, owner=None):
    return [model.name for model in store.list_models(owner)]


def list_file_names(store):
    return sorted(path.name for path in store.directory.iterdir() if path.name != ".lock")


def test_moved_store_lists_models_oldest_first(store, pets_file, tmp_path):
    assert store.list_models() == []
    store.import_file("Zebra", pets_file)
    store.import_file("ant", pets_file, limit=2)
    moved_store = ModelStore(store.directory.rename(tmp_path / "100% [moved]"))
    summaries = [
        (info.name, info.size, info.dimensions, info.source) for info in moved_store.list_models()
    ]
    assert summaries == [("zebra", 3, 2, "pets.txt"), ("ant", 2, 2, "pets.txt")]
    assert moved_store.open_model("zebra").similar("dog")[0].word == "cat"


def test_store_detects_changes_by_another_store(store, pets_file):
    other_store = ModelStore(store.directory)
    other_store.import_file("pets", pets_file)
    old_vectors = store.open_model("pets")
    assert store.open_model("pets") is old_vectors
    other_store.remove_model("pets")
    with pytest.raises(ModelNotInstalledError):
        store.open_model("pets")
    other_store.import_file("pets", pets_file, limit=2)
    assert len(store.open_model("pets")) == 2
    assert len(old_vectors.similar("dog")) == 2


def test_import_rejects_installed_name(store, pets_file):
    store.import_file("pets", pets_file)
    for owner in (None, "7"):
        with pytest.raises(ModelAlreadyInstalledError, match="models remove pets"):
            store.import_file("PETS", pets_file, limit=1, owner=owner)
    assert len(store.open_model("pets")) == 3


def test_private_model_is_visible_only_to_owner(store, pets_file):
    store.import_file("secret", pets_file, owner="7")
    assert list_model_names(store, "7") == ["secret"]
    assert list_model_names(store, "8") == list_model_names(store) == []
    for owner in ("8", None):
        for name in ("secret", "secret@7", "other"):
            with pytest.raises(ModelNotInstalledError) as raised:
                store.open_model(name, owner)
            assert "secret" not in str(raised.value).replace(f'"{name}"', "")
    store.import_file("secret", pets_file, owner="8", limit=2)
    store.import_file("secret", pets_file, limit=1)
    assert [len(store.open_model("secret", owner)) for owner in ("7", "8", "9")] == [3, 2, 1]


@pytest.mark.parametrize("name", ["", "../pets", "a/b", "a\\b", ".draft", "a@7", "x" * 300, "a\0"])
def test_invalid_name_is_rejected(store, pets_file, name):
    ModelStore(store.directory.parent).import_file("pets", pets_file)
    with pytest.raises(InvalidOptionError):
        store.import_file(name, pets_file)
    for operation in (store.open_model, store.remove_model):
        with pytest.raises(ModelNotInstalledError):
            operation(name)


def test_corruption_is_detected_and_repaired_by_reimport(store, pets_file):
    store.import_file("pets", pets_file)
    path = store.directory / "pets.vectors"
    original = path.read_bytes()
    offsets = [*range(8), *range(16, 32), *range(64, len(original))]
    bit_flips = [
        original[:offset] + bytes([original[offset] ^ 0x81]) + original[offset + 1 :]
        for offset in offsets
    ]
    for content in [*bit_flips, original + b"\0", original[:-1], original[:70], b""]:
        path.write_bytes(content)
        with pytest.raises(
            UnreadableModelError, match=r"pets\.vectors is damaged.*models add pets"
        ):
            ModelStore(store.directory).open_model("pets")
    assert "damaged" in store.list_models()[0].problem
    for _ in range(2):
        with pytest.raises(UnreadableModelError, match="damaged"):
            store.open_model("pets")
    store.import_file("pets", pets_file)
    assert len(store.open_model("pets")) == 3


def test_newer_file_version_is_rejected_and_preserved(store, pets_file):
    store.import_file("pets", pets_file)
    path = store.directory / "pets.vectors"
    content = b"vectutor\x03" + bytes(7) + b"\xff" * 99
    path.write_bytes(content)
    for operation in (
        lambda: store.open_model("pets"),
        lambda: store.import_file("pets", pets_file),
    ):
        with pytest.raises(
            UnreadableModelError, match=r"pets\.vectors was written by a newer.*Upgrade"
        ):
            operation()
    assert path.read_bytes() == content


def test_version_1_file_opens(store):
    header = bytes.fromhex("7665637475746f7201000000000000006c00000000000000e8b3cbed7ce0c0ec")
    body = bytes.fromhex("0000803f00000000000000000000803f0000000004000000080000000100000000000000")
    body += (
        b'dog\ncat\n{"size": 2, "dimensions": 2, "source": "pets.txt", "added": 1799331581.594138}'
    )
    store.directory.mkdir()
    (store.directory / "pets.vectors").write_bytes(header + bytes(32) + body)
    vectors = store.open_model("PETS")
    assert vectors.words == ["dog", "cat"]
    assert vectors.matrix.tolist() == [[1, 0], [0, 1]]
    assert store.get_model_info("Pets").source == "pets.txt"


def test_interrupted_import_leaves_no_files(store, pets_file):
    def raise_interrupt(*report):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.import_file("pets", pets_file, progress=raise_interrupt)
    disk_full = patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device"))
    with disk_full, pytest.raises(UnavailableError, match="No space left"):
        store.import_file("pets", pets_file)
    assert list_file_names(store) == []


def test_killed_import_is_unlisted_and_cleaned_by_next_import(store, pets_file):
    command = [sys.executable, "-c", IMPORT_SCRIPT, store.directory, pets_file, "exit"]
    assert subprocess.run(command).returncode == 9
    assert store.list_models() == []
    store.import_file("other", pets_file)
    assert list_file_names(store) == ["other.vectors"]


def test_only_one_concurrent_import_succeeds(store, pets_file):
    command = [sys.executable, "-c", IMPORT_SCRIPT, store.directory, pets_file]
    processes = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    first_stderr, second_stderr = sorted(process.communicate()[1] for process in processes)
    assert not first_stderr
    assert "ModelAlreadyInstalledError" in second_stderr
    assert len(store.open_model("pets")) == 3
