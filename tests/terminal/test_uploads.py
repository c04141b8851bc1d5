import pytest

from vectutor.errors import NotFoundError
from vectutor.terminal.uploads import open_uploads


def test_directory_expands_to_visible_files(tmp_path):
    for name in ("week1/a.md", "b.md", ".git/config", "~$draft.docx"):
        path = tmp_path / "notes" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(name)
    contents = {upload.name: upload.read_bytes() for upload in open_uploads(["notes"])}
    assert contents == {"b.md": b"b.md", "week1/a.md": b"week1/a.md"}


def test_empty_directory_is_rejected(tmp_path):
    (tmp_path / "notes").mkdir()
    with pytest.raises(NotFoundError, match="notes"):
        open_uploads(["notes"])
