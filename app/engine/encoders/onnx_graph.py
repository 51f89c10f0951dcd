"""Builds an ONNX network with 8-bit weights from a BERT model's own weights.

Activations are quantised too, with a scale for each token or each text. Sums of whole numbers are exact, so
a text gives the same states alone as in a batch.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..arrays import Floats
from .configuration import Configuration

INPUT = "embedded"  # (texts, pieces, dimensions)

_CONTRIB = "com.microsoft"  # onnxruntime's own operators
_HEADS_FIRST, _PIECES_LAST = (0, 2, 1, 3), (0, 2, 3, 1)  # of (texts, pieces, heads, dimensions)
# Seven bits: processors without VNNI add two products in 16 bits, and eight would overflow them.
_WEIGHT_STEPS = 63
_ACTIVATION_STEPS, _ACTIVATION_ZERO = np.float32(127), np.uint8(128)


def build_network(graph: "Graph", outputs: Sequence[int]) -> bytes:
    """A network that gives the states after each of the layers `outputs`, which count from 1."""
    states = [graph.normalise(INPUT, "embeddings")]
    for layer in range(max(outputs)):
        states.append(graph.layer(states[-1], f"encoder.layer.{layer}"))

    def declare(name: str) -> onnx.ValueInfoProto:
        shape: list[str | int] = ["texts", "pieces", graph.configuration.hidden_size]
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    results = [declare(states[layer]) for layer in outputs]
    network = helper.make_model(
        helper.make_graph(graph.nodes, "bert", [declare(INPUT)], results, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=8,
    )
    return bytes(network.SerializeToString())


class Graph(ABC):
    """Each method adds steps, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Floats], configuration: Configuration) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.weights, self.configuration = weights, configuration

    def layer(self, states: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        quantised = self._quantise(states)
        products = [self._multiply(quantised, part) for part in parts]
        attended = self._attend(products, [self._bias(part) for part in parts])
        states = self._add_back(states, attended, f"{name}.attention.output")
        widening = f"{name}.intermediate.dense"
        wide = self._multiply(self._quantise(states), widening)
        activated = self._step("BiasGelu", wide, self._bias(widening), domain=_CONTRIB)
        return self._add_back(states, activated, f"{name}.output")

    def normalise(self, states: str, name: str) -> str:
        gain, bias = self.weights[f"{name}.LayerNorm.weight"], self._bias(f"{name}.LayerNorm")
        return self._step("LayerNormalization", states, gain, bias, epsilon=self.configuration.layer_norm_eps)

    def _add_back(self, residual: str, states: str, name: str) -> str:
        product = self._multiply(self._quantise(states), f"{name}.dense")
        biased = self._step("Add", product, self._bias(f"{name}.dense"))
        return self.normalise(self._step("Add", biased, residual), name)

    @abstractmethod
    def _attend(self, products: list[str], biases: list[Floats]) -> str:
        """Both lists are for the queries, the keys and the values."""

    @abstractmethod
    def _quantise(self, states: str) -> tuple[str, ...]:
        """Whole numbers, and what `_multiply` needs to know of them."""

    @abstractmethod
    def _multiply(self, quantised: tuple[str, ...], name: str) -> str: ...

    def _bias(self, name: str) -> Floats:
        return self.weights[f"{name}.bias"]

    def _step(self, operator: str, *inputs: object, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"step{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: object) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


class ByToken(Graph):
    """Quantises the weights, and gives each token's activations a scale of their own."""

    def _attend(self, products: list[str], biases: list[Floats]) -> str:
        heads, bias = self.configuration.num_attention_heads, np.concatenate(biases)
        return self._step("MultiHeadAttention", *products, bias, domain=_CONTRIB, num_heads=heads)

    def _quantise(self, states: str) -> tuple[str, ...]:
        highest, lowest = (self._step(end, states, axes=[-1]) for end in ("ReduceMax", "ReduceMin"))
        scales = self._step("Div", self._step("Max", highest, self._step("Neg", lowest)), _ACTIVATION_STEPS)
        in_line = self._step("Reshape", scales, np.array([-1], np.int64))  # (tokens,)
        zeros = self._step("Expand", _ACTIVATION_ZERO, self._step("Shape", in_line))
        whole = self._step("QuantizeLinear", self._step("Flatten", states, axis=2), in_line, zeros, axis=0)
        return self._step("Reshape", whole, self._step("Shape", states)), scales

    def _multiply(self, quantised: tuple[str, ...], name: str) -> str:
        weights = self.weights[f"{name}.weight"].T  # (inputs, outputs)
        scales = np.abs(weights).max(axis=0) / _WEIGHT_STEPS
        steps = np.rint(weights / scales).astype(np.int8)
        inputs = quantised[0], steps, quantised[1], scales, _ACTIVATION_ZERO
        return self._step("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)


class ByText(Graph):
    """Takes quantised weights, and treats each text as ONNX's DynamicQuantizeLinear treats a whole input.

    It rounds in the order of the published network, which stored models have learnt from.
    """

    def _attend(self, products: list[str], biases: list[Floats]) -> str:
        head_size = self.configuration.head_size
        by_head = np.array([0, 0, -1, head_size], np.int64)
        queries, keys, values = (
            self._step(
                "Transpose", self._step("Reshape", self._step("Add", product, bias), by_head), perm=order
            )
            for product, bias, order in zip(
                products, biases, (_HEADS_FIRST, _PIECES_LAST, _HEADS_FIRST), strict=True
            )
        )
        scores = self._step("FusedMatMul", queries, keys, domain=_CONTRIB, alpha=head_size**-0.5)
        attended = self._step("MatMul", self._step("Softmax", scores), values)
        joined = self._step("Transpose", attended, perm=_HEADS_FIRST)
        return self._step("Reshape", joined, np.array([0, 0, -1], np.int64))

    def _quantise(self, states: str) -> tuple[str, ...]:
        """Whole numbers, and for each text their scale and how far their zero lies below the middle."""
        highest, lowest = (
            self._step(end, self._step(f"Reduce{end}", states, axes=[1, 2], keepdims=0), np.float32(0))
            for end in ("Max", "Min")
        )
        scales = self._step("Div", self._step("Sub", highest, lowest), np.float32(255))
        zeros = self._step("Round", self._step("Div", self._step("Neg", lowest), scales))
        whole_zeros = self._step("Cast", zeros, to=onnx.TensorProto.UINT8)
        shifts = self._step("Sub", np.float32(_ACTIVATION_ZERO), zeros)
        return (
            self._step("QuantizeLinear", states, scales, whole_zeros, axis=0),
            *(self._step("Reshape", each, np.array([-1, 1, 1], np.int64)) for each in (scales, shifts)),
        )

    def _multiply(self, quantised: tuple[str, ...], name: str) -> str:
        """onnxruntime takes one zero for a whole batch, so each text's own is made up for afterwards."""
        whole, text_scales, shifts = quantised
        steps, scales = self.weights[f"{name}.steps"], self.weights[f"{name}.scales"]  # by output
        inputs = whole, steps, np.float32(1), np.float32(1), _ACTIVATION_ZERO
        product = self._step("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)
        missed = self._step("Mul", shifts, steps.sum(axis=0, dtype=np.float32))
        return self._step("Mul", self._step("Add", product, missed), self._step("Mul", text_scales, scales))


def read_weights(path: Path) -> dict[str, Any]:
    """Those of a BERT that onnxruntime's tools have quantised. Matrices are named after their layers."""
    graph = onnx.load_model(path).graph
    weights = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            layer, matrix = ".".join(node.name.split("/")[1:-1]), node.input[1].removesuffix("_quantized")
            weights[f"{layer}.steps"] = weights[f"{matrix}_quantized"]
            weights[f"{layer}.scales"] = weights[f"{matrix}_scale"]
    return weights
