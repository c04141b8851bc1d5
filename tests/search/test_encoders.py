import json
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from vectutor.errors import FileFormatError, NotFoundError, UnavailableError
from vectutor.search.encoder_store import EncoderStore
from vectutor.search.encoders import DEFAULT_ENCODER

HIDDEN_SIZE = 16
HEAD_COUNT = 2
LAYER = "encoder.layer.0"
DENSE_LAYERS = [f"attention.self.{part}" for part in ("query", "key", "value")]
DENSE_LAYERS += ["attention.output.dense", "intermediate.dense", "output.dense"]


class SavedBert(NamedTuple):
    directory: Path
    weights: dict


@pytest.fixture
def bert(installed_settings, tmp_path):
    """A small random BERT in safetensors format."""
    shapes = {
        "embeddings.word_embeddings.weight": (30522, HIDDEN_SIZE),
        "embeddings.position_embeddings.weight": (512, HIDDEN_SIZE),
        "embeddings.token_type_embeddings.weight": (2, HIDDEN_SIZE),
    }
    for name in DENSE_LAYERS:
        shapes |= {
            f"{LAYER}.{name}.weight": (HIDDEN_SIZE, HIDDEN_SIZE),
            f"{LAYER}.{name}.bias": HIDDEN_SIZE,
        }
    for name in ("embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"):
        shapes |= {f"{name}.LayerNorm.weight": HIDDEN_SIZE, f"{name}.LayerNorm.bias": HIDDEN_SIZE}
    rng = np.random.default_rng(0)
    weights = {name: rng.normal(0, 0.5, shape).astype("f4") for name, shape in shapes.items()}
    directory = tmp_path / "tiny"
    directory.mkdir()
    save_file(weights, directory / "model.safetensors")
    shutil.copy(
        installed_settings.encoders_directory / DEFAULT_ENCODER / "tokenizer.json", directory
    )
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {
        "hidden_size": HIDDEN_SIZE,
        "num_attention_heads": HEAD_COUNT,
        "num_hidden_layers": 1,
    }
    (directory / "config.json").write_text(json.dumps(config))
    return SavedBert(directory, weights)


def compute_reference_embedding(weights, token_ids, pool=lambda x: x.mean(0)):
    def apply_dense(x, name):
        return x @ weights[f"{LAYER}.{name}.weight"].T + weights[f"{LAYER}.{name}.bias"]

    def apply_layer_norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": token_ids, "position": range(len(token_ids)), "token_type": 0}
    x = sum(weights[f"embeddings.{kind}_embeddings.weight"][index] for kind, index in rows.items())
    x = apply_layer_norm(x, "embeddings")
    heads = zip(
        *(np.split(apply_dense(x, name), HEAD_COUNT, axis=1) for name in DENSE_LAYERS[:3]),
        strict=True,
    )
    context = np.hstack(
        [softmax(q @ k.T / (HIDDEN_SIZE / HEAD_COUNT) ** 0.5, axis=1) @ v for q, k, v in heads]
    )
    x = apply_layer_norm(x + apply_dense(context, DENSE_LAYERS[3]), f"{LAYER}.attention.output")
    intermediate = apply_dense(x, DENSE_LAYERS[4])
    x = apply_layer_norm(
        x + apply_dense(intermediate * (1 + erf(intermediate / 2**0.5)) / 2, DENSE_LAYERS[5]),
        f"{LAYER}.output",
    )
    return pool(x) / np.linalg.norm(pool(x))


def test_converted_bert_matches_reference_implementation(bert, tmp_path):
    store = EncoderStore(tmp_path / "encoders")
    (vector,) = store.open_encoder(store.add_encoder(str(bert.directory))).encode(["hello world"])
    expected = compute_reference_embedding(bert.weights, [101, 7592, 2088, 102])
    np.testing.assert_allclose(vector, expected, atol=0.01)


def test_failed_install_keeps_previous_encoder(bert, tmp_path):
    store = EncoderStore(tmp_path / "encoders")
    expected = store.open_encoder(store.add_encoder(str(bert.directory))).encode(["hello"])
    (bert.directory / "model.safetensors").write_bytes(b"truncated")
    with pytest.raises(UnavailableError):
        store.add_encoder(str(bert.directory))
    assert [path.name for path in store.directory.iterdir() if path.is_dir()] == ["tiny"]
    np.testing.assert_array_equal(
        EncoderStore(store.directory).open_encoder("TINY").encode(["hello"]), expected
    )


def test_vectors_are_normalized_and_independent_of_batch(installed_settings):
    encoder = EncoderStore(installed_settings.encoders_directory).open_encoder()
    vectors = encoder.encode(["dog", "", "[SEP] \ud800", "a much longer text " * 30])
    np.testing.assert_array_equal(vectors[0], encoder.encode(["dog"])[0])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors.dtype == np.float32
    assert encoder.encode([]).shape == (0, 384)


def test_text_past_token_limit_affects_vector(installed_settings):
    prefix = "the committee met again. " * 120
    suffix = "penguins live on the ice. " * 30
    encoder = EncoderStore(installed_settings.encoders_directory).open_encoder()
    query, prefix_vector, full_vector = encoder.encode(["penguins", prefix, prefix + suffix])
    assert query @ full_vector > query @ prefix_vector + 0.1


def test_changing_encoder_reencodes_notes(bert, settings, terminal, tmp_path):
    (settings.encoders_directory / ".lock").unlink(missing_ok=True)  # a link to the shared home
    (tmp_path / "a.txt").write_text("Penguins huddle in winter.")
    terminal("/notes add a.txt")
    assert isinstance(terminal("/notes settings encoder:tiny").error, NotFoundError)
    terminal(f"/encoders add {bert.directory}")
    encoders = terminal("/encoders list").data["encoders"]
    assert {encoder["name"]: encoder["dimensions"] for encoder in encoders}["tiny"] == HIDDEN_SIZE
    terminal("/notes settings encoder:tiny handbook:no")
    reply = terminal("/search Penguins huddle in winter. method:sentence")
    assert reply.model == "tiny"
    assert [result["score"] for result in reply.data["results"]] == [pytest.approx(1, abs=1e-5)]


def test_corrupt_encoder_falls_back_to_keywords(settings, terminal):
    model_path = settings.encoders_directory / DEFAULT_ENCODER / "model.onnx"
    model_path.unlink()
    model_path.write_bytes(b"damaged")
    reply = terminal("/search what is hubness")
    assert reply.data["results"][0]["source"] == "handbook/hubs.md"
    assert reply.model == "BM25"
    assert "vectutor encoders add" in str(reply)


def test_notes_added_without_encoder_are_encoded_after_install(
    settings, terminal, tmp_path, monkeypatch
):
    attempts = []

    def raise_connection_error(*arguments, **_):
        attempts.append(arguments)
        raise OSError("no connection")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", raise_connection_error)
    settings.encoders_directory.rename(tmp_path / "backup")
    (tmp_path / "a.txt").write_text("The automobile needs fuel.")
    assert "no connection" in str(terminal("/notes add a.txt"))
    assert terminal("/search automobile").model == "BM25"
    assert isinstance(terminal("/search car petrol method:sentence").error, UnavailableError)
    assert len(attempts) == 1

    (tmp_path / "backup" / DEFAULT_ENCODER).rename(settings.encoders_directory / DEFAULT_ENCODER)
    assert terminal("/search what a vehicle runs on").data["results"][0]["source"] == "a.txt"


def write_configs(directory, configs):
    for name, config in configs.items():
        (directory / name).parent.mkdir(exist_ok=True)
        (directory / name).write_text(json.dumps(config))


def install_bert(bert):
    store = EncoderStore(bert.directory.parent / "encoders")
    return store.open_encoder(store.add_encoder(str(bert.directory)))


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode": "cls"}, lambda x: x[0]),
        ({"pooling_mode": ["max"]}, lambda x: x.max(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_max_tokens": True}, lambda x: x.max(0)),
    ],
)
def test_pooling_is_read_from_both_layouts(bert, config, pool):
    mean_fingerprint = install_bert(bert).metadata.fingerprint
    write_configs(bert.directory, {"1_Pooling/config.json": config})
    encoder = install_bert(bert)
    expected = compute_reference_embedding(bert.weights, [101, 7592, 2088, 102], pool)
    np.testing.assert_allclose(encoder.encode(["hello world"])[0], expected, atol=0.02)
    assert encoder.metadata.fingerprint != mean_fingerprint


def test_token_limit_prefixes_and_tensorflow_weight_names_are_read(bert):
    weights = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array
        for name, array in bert.weights.items()
    }
    save_file(weights, bert.directory / "model.safetensors")
    configs = {
        "tokenizer_config.json": {"model_max_length": 128},
        "config_sentence_transformers.json": {"prompts": {"query": "q: ", "document": "d: "}},
    }
    write_configs(bert.directory, configs)
    encoder = install_bert(bert)
    assert encoder.metadata.max_tokens == 128
    actual = [encoder.encode_query("dog"), *encoder.encode_passages(["dog"])]
    np.testing.assert_array_equal(actual, encoder.encode(["q: dog", "d: dog"]))


@pytest.mark.parametrize(
    ("name", "config", "cause"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "lasttoken"}, "lasttoken pooling"),
        ("1_Pooling/config.json", {"pooling_mode": ["cls", "mean"]}, r"cls\+mean pooling"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense"}], "Dense layer"),
        ("config_sentence_transformers.json", {"model_type": "SparseEncoder"}, "SparseEncoder"),
        ("config.json", {"architectures": ["BertForSequenceClassification"]}, "classification"),
    ],
)
def test_unsupported_configuration_is_rejected(bert, name, config, cause):
    write_configs(bert.directory, {name: config})
    with pytest.raises(FileFormatError, match=cause):
        install_bert(bert)


def test_tokens_have_offsets_and_contextual_vectors(installed_settings):
    encoder = EncoderStore(installed_settings.encoders_directory).open_encoder()
    text = " Hubness:  Wörld 🦓,x"
    tokens = encoder.tokenize_text(text)
    assert [token.text for token in tokens] == ["hub", "##ness", ":", "world", "[UNK]", ",", "x"]
    parts = [text[token.start : token.end] for token in tokens]
    assert parts == ["Hub", "ness", ":", "Wörld", "🦓", ",", "x"]
    assert encoder.find_unknown_tokens(text) == ["🦓"]
    assert encoder.encode_tokens(text).shape == (7, 384)
    assert not np.allclose(*(encoder.encode_tokens(f"{word} bank")[1] for word in ("river", "big")))


def test_reranker_matches_published_logits_and_knows_only_english(installed_settings):
    reranker = EncoderStore(installed_settings.encoders_directory).open_reranker()
    question = "How many people live in Berlin?"
    answer = (
        "Berlin had a population of 3,520,031 registered inhabitants in an area of "
        "891.82 square kilometers."
    )
    texts = [answer, "Berlin is well known for its museums."]
    logits = [reranker.compute_logit(question, text) for text in texts]
    assert logits == pytest.approx([8.6, -4.3], abs=0.4)  # the model card's example
    for text in ("late policy", "what is hubness"):
        assert reranker.supports_language(text)
    for text in ("¿Cuándo es el examen final?", "Wann ist die Klausur?", "когда экзамен", "考试"):
        assert not reranker.supports_language(text)
