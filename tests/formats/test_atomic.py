import pytest

from vectutor.formats.atomic import write_atomically


def test_target_is_replaced_only_when_block_ends(tmp_path):
    path = tmp_path / "target"
    path.write_text("old")
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
        assert path.read_text() == "old"
    assert path.read_text() == "new"


def test_failed_write_keeps_target_and_deletes_temporary_file(tmp_path):
    path = tmp_path / "target"
    path.write_text("old")
    with pytest.raises(OSError, match="disk full"), write_atomically(path) as temporary_path:
        raise OSError("disk full")
    assert path.read_text() == "old"
    assert not temporary_path.exists()
