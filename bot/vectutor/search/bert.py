"""Conversion of BERT weights to an 8-bit ONNX model, so that no encoder needs PyTorch."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from vectutor.errors import FileFormatError
from vectutor.vectors.arrays import Float32Array

OPSET_VERSION = 20
IR_VERSION = 9
MAX_EMBEDDING_VALUE = 127
MAX_DENSE_VALUE = 63
"""Seven bits, because sums of 8-bit products can overflow on x86 processors without VNNI."""


class _QuantizedMatrix(NamedTuple):
    values: NDArray[np.int8]
    scales: Float32Array


def convert_bert_to_onnx(
    config: dict[str, Any], weights_path: Path, output_path: Path, *, is_classifier: bool = False
) -> None:
    """Write the BERT given by `config` and the safetensors file `weights_path` to `output_path`.

    The output is each token's vector, or the logits of a pair of texts if `is_classifier`.
    """
    weights = {_normalize_name(name): array for name, array in load_file(weights_path).items()}
    builder = _BertGraphBuilder(config, weights)
    input_names = ["input_ids", "token_type_ids"] if is_classifier else ["input_ids"]
    output = builder.add_embeddings(*input_names)
    *layer_names, last_layer_name = (
        f"encoder.layer.{layer_index}" for layer_index in range(config["num_hidden_layers"])
    )
    for layer_name in layer_names:
        output = builder.add_encoder_layer(output, output, layer_name)
    if is_classifier:
        output = builder.add_classifier(output, last_layer_name)
    else:
        output = builder.add_encoder_layer(output, output, last_layer_name)
    graph = helper.make_graph(
        builder.nodes,
        "bert",
        [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in input_names
        ],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, None, None])],
        builder.initializers,
    )
    opsets = [helper.make_opsetid("", OPSET_VERSION)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION), output_path)


def _normalize_name(name: str) -> str:
    """Remove a task model's prefix from a weight's `name`, and replace TensorFlow's terms."""
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


class _BertGraphBuilder:
    """Builds the graph for a batch of one text, which needs no attention mask.

    Each `add_` method appends to the graph and returns the name of its output tensor.
    """

    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self.config = config
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []

    def add_embeddings(self, token_ids: str, token_type_ids: str | None = None) -> str:
        word_weights = self.get_weight("embeddings.word_embeddings.weight")
        matrix = _quantize_matrix(word_weights, axis=1, max_value=MAX_EMBEDDING_VALUE)
        quantized_rows = self.add_node("Gather", matrix.values, token_ids)
        rows = self.add_node("Cast", quantized_rows, to=TensorProto.FLOAT)
        words = self.add_node("Mul", rows, self.add_node("Gather", matrix.scales, token_ids))
        segment_weights = self.get_weight("embeddings.token_type_embeddings.weight")
        position_weights = self.get_weight("embeddings.position_embeddings.weight")
        if token_type_ids:
            segments = self.add_node("Gather", segment_weights, token_type_ids)
            words = self.add_node("Add", words, segments)
        else:
            position_weights = position_weights + segment_weights[0]
        token_count = self.add_node("Shape", token_ids, start=1)
        positions = self.add_node("Slice", position_weights, np.array([0]), token_count)
        return self.add_residual_layer_norm(words, positions, "embeddings")

    def add_classifier(self, hidden_states: str, layer_name: str) -> str:
        """Add the last layer for the first token alone, which is all that the head reads."""
        first_token = self.add_node("Gather", hidden_states, np.array([0]), axis=1)
        output = self.add_encoder_layer(first_token, hidden_states, layer_name)
        pooled_output = self.add_node("Tanh", self.add_dense_layer(output, "pooler.dense"))
        product = self.add_node("MatMul", pooled_output, self.get_weight("classifier.weight").T)
        return self.add_node("Add", product, self.get_weight("classifier.bias"))

    def add_encoder_layer(self, query_states: str, hidden_states: str, name: str) -> str:
        context = self.add_attention(query_states, hidden_states, name)
        attention = self.add_dense_layer(context, f"{name}.attention.output.dense")
        residual = self.add_residual_layer_norm(query_states, attention, f"{name}.attention.output")
        intermediate = self.add_dense_layer(residual, f"{name}.intermediate.dense")
        output = self.add_dense_layer(self.add_node("Gelu", intermediate), f"{name}.output.dense")
        return self.add_residual_layer_norm(residual, output, f"{name}.output")

    def add_attention(self, query_states: str, hidden_states: str, name: str) -> str:
        head_count = self.config["num_attention_heads"]

        def add_projection(projection: str, permutation: list[int]) -> str:
            states = query_states if projection == "query" else hidden_states
            output = self.add_dense_layer(states, f"{name}.attention.self.{projection}")
            heads = self.add_node("Reshape", output, np.array([0, 0, head_count, -1]))
            return self.add_node("Transpose", heads, perm=permutation)

        queries = add_projection("query", [0, 2, 1, 3])
        keys = add_projection("key", [0, 2, 3, 1])
        scores = self.add_node("MatMul", queries, keys)
        scale = np.array((self.config["hidden_size"] / head_count) ** -0.5, np.float32)
        probabilities = self.add_node("Softmax", self.add_node("Mul", scores, scale), axis=-1)
        context = self.add_node("MatMul", probabilities, add_projection("value", [0, 2, 1, 3]))
        context = self.add_node("Transpose", context, perm=[0, 2, 1, 3])
        return self.add_node("Reshape", context, np.array([0, 0, -1]))

    def add_dense_layer(self, hidden_states: str, name: str) -> str:
        weights = self.get_weight(f"{name}.weight").T
        matrix = _quantize_matrix(weights, axis=0, max_value=MAX_DENSE_VALUE)
        quantized_input = f"{name}.input"
        input_scale = f"{name}.scale"
        zero_point = f"{name}.zero"
        outputs = [quantized_input, input_scale, zero_point]
        self.nodes.append(helper.make_node("DynamicQuantizeLinear", [hidden_states], outputs))
        integer_sums = self.add_node("MatMulInteger", quantized_input, matrix.values, zero_point)
        sums = self.add_node("Cast", integer_sums, to=TensorProto.FLOAT)
        scales = self.add_node("Mul", input_scale, matrix.scales.ravel())
        product = self.add_node("Mul", sums, scales)
        return self.add_node("Add", product, self.get_weight(f"{name}.bias"))

    def add_residual_layer_norm(self, residual: str, output: str, name: str) -> str:
        return self.add_node(
            "LayerNormalization",
            self.add_node("Add", residual, output),
            self.get_weight(f"{name}.LayerNorm.weight"),
            self.get_weight(f"{name}.LayerNorm.bias"),
            epsilon=self.config["layer_norm_eps"],
        )

    def get_weight(self, name: str) -> Float32Array:
        if name not in self.weights:
            raise FileFormatError(f"model.safetensors is not a standard BERT: it has no {name}.")
        return self.weights[name].astype(np.float32, copy=False)

    def add_node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        input_names = [
            tensor if isinstance(tensor, str) else self.add_initializer(tensor) for tensor in inputs
        ]
        output_name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, input_names, [output_name], **attributes))
        return output_name

    def add_initializer(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(values, name))
        return name


def _quantize_matrix(matrix: Float32Array, axis: int, max_value: int) -> _QuantizedMatrix:
    """Round `matrix` to integers within ±`max_value`, with one scale per slice along `axis`."""
    magnitudes = np.maximum(np.abs(matrix).max(axis=axis, keepdims=True), 1e-12)
    scales = (magnitudes / max_value).astype(np.float32, copy=False)
    return _QuantizedMatrix(np.rint(matrix / scales).astype(np.int8), scales)
