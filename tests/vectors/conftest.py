import pytest

from vectutor.vectors.store import ModelStore


@pytest.fixture
def store(tmp_path):
    return ModelStore(tmp_path / "models")


@pytest.fixture
def pets_file(tmp_path):
    path = tmp_path / "pets.txt"
    path.write_text("dog 1 0\ncat 4 3\nfish 0 2\n")
    return path
