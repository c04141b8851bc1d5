"""The one-node ONNX model of the quantized scan.

Only `quantized_scan` imports this module, and `scan` imports that lazily, so a single query never
pays for importing `onnx`.
"""

from onnx import StringStringEntryProto, TensorProto, helper

IR_VERSION = 8
OPSET_VERSION = 13
QUERIES_NAME = "queries"
TABLE_NAME = "table"


def build_integer_matmul_model(dimensions: int, row_count: int, zero_point: int) -> bytes:
    """Serialize `products = (queries - zero_point) @ table`, for uint8 queries.

    The int8 `table` is an external initializer, which the caller supplies to the session.
    """
    table = TensorProto(
        name=TABLE_NAME,
        data_type=TensorProto.INT8,
        dims=[dimensions, row_count],
        data_location=TensorProto.EXTERNAL,
        external_data=[StringStringEntryProto(key="location", value="memory")],
    )
    node = helper.make_node("MatMulInteger", [QUERIES_NAME, TABLE_NAME, "zero_point"], ["products"])
    graph = helper.make_graph(
        [node],
        "scan",
        inputs=[helper.make_tensor_value_info(QUERIES_NAME, TensorProto.UINT8, None)],
        outputs=[helper.make_tensor_value_info("products", TensorProto.INT32, None)],
        initializer=[table, helper.make_tensor("zero_point", TensorProto.UINT8, [], [zero_point])],
    )
    opsets = [helper.make_opsetid("", OPSET_VERSION)]
    model = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)
    return bytes(model.SerializeToString())
