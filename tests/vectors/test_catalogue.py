"""The download code against a fake hub on loopback."""

import io
import itertools
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import constants
from pytest import approx
from safetensors.numpy import save

from vectutor.errors import NotFoundError
from vectutor.features.startup import create_app
from vectutor.settings import Settings
from vectutor.vectors.catalogue import ensure_default_model, install_model, retry_default_install
from vectutor.vectors.huggingface import DownloadError
from vectutor.vectors.store import ModelStore

PADDING_BYTES = 3_000_000


class FakeHubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.paths.append(self.path)
        hub.is_available.wait()
        if hub.failures:
            status, headers = hub.failures.pop(0)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            return
        content = hub.files.get(self.path.rpartition("/")[2])
        if content is None:
            self.send_error(403)
            return
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        body = content[first : last + 1]
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{last}/{len(content)}")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if len(hub.paths) in hub.truncated_request_numbers:
            body = body[: len(body) // 2]
        hub.sent_byte_count += self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def glove_zip(glove_file):
    with glove_file.open("rb") as file:
        rows = b"".join(itertools.islice(file, 6000)) + b"<unk>" + b" 0.1" * 50 + b"\n"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("glove.6B.50d.txt", bytes(PADDING_BYTES))
        archive.writestr("glove.6B.100d.txt", rows, zipfile.ZIP_DEFLATED, 1)
        archive.writestr("glove.6B.200d.txt", bytes(PADDING_BYTES))
    return buffer.getvalue()


@pytest.fixture
def hub(glove_zip, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), FakeHubHandler)
    server.paths = []
    server.sent_byte_count = 0
    server.truncated_request_numbers = ()
    server.failures = []
    server.is_available = threading.Event()
    server.is_available.set()
    rows = np.arange(1, 11, dtype=np.float32).reshape(5, 2)
    tensors = {"embeddings.word_embeddings.weight": rows, "wte.weight": -rows}
    server.files = {
        "glove.6B.zip": glove_zip,
        "model.safetensors": save({"a": np.zeros(PADDING_BYTES // 4, np.float32), **tensors}),
        "vocab.txt": b"[PAD]\ndog\n##s\n1990\ncat\n",
        "vocab.json": json.dumps({"ing": 0, "ĠDog": 1, "Ġdog": 2, "Ġ42": 3, "Ġcat": 4}).encode(),
    }
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr("vectutor.vectors.huggingface.BLOCK_BYTES", 1 << 17)
    monkeypatch.setattr("vectutor.vectors.huggingface.RETRY_DELAYS_SECONDS", (0, 0))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_first_run_downloads_one_member_of_pinned_archive(store, hub):
    progress_reports = []
    assert (
        ensure_default_model(store, print, lambda *report: progress_reports.append(report))
        == "glove-100"
    )
    assert store.open_model("glove-100").similar("dog")[0] == ("cat", approx(0.9218, abs=1e-4))
    revision = "1db2080b2d94def6e5b0386a523102f9d8849e9d"
    assert set(hub.paths) == {f"/stanfordnlp/glove/resolve/{revision}/glove.6B.zip"}
    assert hub.sent_byte_count < len(hub.files["glove.6B.zip"]) - 1.8 * PADDING_BYTES
    assert progress_reports[0][1] < progress_reports[-1][1] == progress_reports[-1][2]
    hub.paths.clear()
    assert ensure_default_model(store, pytest.fail) == "glove-100"
    assert hub.paths == []


@pytest.mark.parametrize(("name", "sign"), [("minilm", 1), ("gpt2", -1)])
def test_transformer_import_downloads_only_embeddings_and_keeps_whole_words(store, hub, name, sign):
    vectors = store.open_model(install_model(store, name).name)
    assert vectors.words == ["dog", "cat"]
    assert vectors.vector("dog") == approx([sign * 0.6, sign * 0.8])
    assert hub.sent_byte_count < PADDING_BYTES / 10


def test_truncated_response_is_retried(store, hub):
    hub.truncated_request_numbers = (6, 7, 9)
    assert install_model(store, "glove-100").size == 6000


def test_failed_download_installs_nothing_and_resumes_in_a_new_store(store, hub):
    hub.truncated_request_numbers = range(9, 999)
    with pytest.raises(DownloadError, match=r"glove\.6B\.zip"):
        install_model(store, "glove-100")
    assert store.list_models() == []
    hub.truncated_request_numbers = ()
    hub.sent_byte_count = 0
    assert install_model(ModelStore(store.directory), "GloVe-100").size == 6000
    resumed_byte_count = hub.sent_byte_count
    hub.sent_byte_count = 0
    assert not list(store.directory.glob(".downloads/*"))
    store.remove_model("glove-100")
    install_model(store, "glove-100")
    assert hub.sent_byte_count - resumed_byte_count > 6 << 17


@pytest.mark.parametrize(
    ("status", "headers", "expected_delay"),
    [
        (503, {}, 0),
        (429, {"Retry-After": "42"}, 42),
        (429, {"RateLimit": '"resolvers";r=0;t=17'}, 17),
        (429, {"Retry-After": "Thu, 01 Jan 1970 00:00:00 GMT"}, 0),
    ],
)
def test_transient_status_is_retried(store, hub, monkeypatch, status, headers, expected_delay):
    delays = []
    monkeypatch.setattr("time.sleep", delays.append)
    hub.failures = [(status, headers)]
    assert ensure_default_model(store, print) == "glove-100"
    assert delays == [expected_delay]
    assert "<unk>" not in store.open_model("glove-100").words


def test_excessive_retry_after_falls_back_without_waiting(store, hub, monkeypatch):
    monkeypatch.setattr("time.sleep", pytest.fail)
    hub.failures = [(429, {"Retry-After": "86400"})]
    assert ensure_default_model(store, print) == "minilm"


def test_later_start_installs_glove_in_the_background(hub, tmp_path):
    settings = Settings(tmp_path / "home")
    store = ModelStore(settings.models_directory)
    hub.failures = [(503, {})] * 3
    assert ensure_default_model(store, print) == "minilm"
    hub.is_available.clear()
    app = create_app(settings)  # returns although the hub does not respond
    [thread] = [
        thread for thread in threading.enumerate() if "retry_default_install" in thread.name
    ]
    hub.is_available.set()
    thread.join()
    app.close()
    assert app.get_default_model() == "minilm"
    assert [model.name for model in store.list_models()] == ["minilm", "glove-100"]
    store.remove_model("glove-100")
    retry_default_install(store)
    assert [model.name for model in store.list_models()] == ["minilm"]


def test_corrupt_download_is_not_resumed(store, hub, glove_zip):
    hub.files["glove.6B.zip"] = bytes(len(glove_zip))
    assert ensure_default_model(store, print) == "minilm"
    retry_default_install(store)
    hub.files["glove.6B.zip"] = glove_zip
    retry_default_install(store)
    assert len(store.open_model("glove-100")) == 6000


@pytest.mark.parametrize("content", [None, b"<html>Sign in to this network</html>"])
def test_first_run_falls_back_to_minilm_and_names_retry_command(store, hub, content):
    hub.files["glove.6B.zip"] = content
    messages = []
    assert ensure_default_model(store, messages.append) == "minilm"
    assert "vectutor models add glove-100" in messages[-1]


def test_connection_failure_is_not_retried(store, hub, monkeypatch):
    hub.shutdown()
    hub.server_close()
    monkeypatch.setattr("time.sleep", pytest.fail)
    with pytest.raises(DownloadError, match="vectutor models add NAME FILE"):
        ensure_default_model(store, print)


def test_concurrent_first_runs_select_same_model(store, hub):
    with ThreadPoolExecutor(2) as pool:
        model_names = pool.map(
            lambda _: ensure_default_model(ModelStore(store.directory), print), range(2)
        )
    assert list(model_names) == ["glove-100", "glove-100"]


def test_unknown_name_error_lists_catalogue(store):
    with pytest.raises(NotFoundError, match=r"glove-50, .*gpt2.*NAME FILE"):
        install_model(store, "glove-75")


def test_minilm_has_expected_size_and_analogy_score(minilm):
    assert len(minilm) == 21_745
    assert minilm.analogy("king", "man", "woman")[0] == ("queen", approx(0.50, abs=0.005))
