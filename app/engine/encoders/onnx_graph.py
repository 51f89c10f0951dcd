"""Builds an ONNX network with 8-bit weights from a BERT model's own weights.

Activations are quantised too, with a scale for each token. Sums of whole numbers are exact, so a text gives
the same states alone as in a batch.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ..arrays import Floats

INPUT = "embedded"  # (texts, pieces, dimensions)

_CONTRIB = "com.microsoft"  # onnxruntime's own operators
_HEAD_DIMENSIONS = 32
_NORM_EPSILON = 1e-12
# Seven bits: processors without VNNI add two products in 16 bits, and eight would overflow them.
_WEIGHT_STEPS = 63
_ACTIVATION_STEPS, _ACTIVATION_ZERO = np.float32(127), np.uint8(128)


def build_network(weights: Mapping[str, Floats], outputs: Sequence[int]) -> bytes:
    """A network that gives the states after each of the layers `outputs`, which count from 1."""
    graph = _Graph(weights)
    states = [graph.normalise(INPUT, "embeddings")]
    for layer in range(max(outputs)):
        states.append(graph.layer(states[-1], f"encoder.layer.{layer}"))

    def declare(name: str) -> onnx.ValueInfoProto:
        shape: list[str | int] = ["texts", "pieces", len(weights["embeddings.LayerNorm.bias"])]
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    results = [declare(states[layer]) for layer in outputs]
    network = helper.make_model(
        helper.make_graph(graph.nodes, "bert", [declare(INPUT)], results, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=8,
    )
    return bytes(network.SerializeToString())


class _Graph:
    """Each method adds steps, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._weights = weights

    def layer(self, states: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        quantised = self._quantise(states)
        attended = self._step(
            "MultiHeadAttention",
            *(self._multiply(quantised, part) for part in parts),
            np.concatenate([self._bias(part) for part in parts]),
            domain=_CONTRIB,
            num_heads=len(self._bias(parts[0])) // _HEAD_DIMENSIONS,
        )
        states = self._add_back(states, attended, f"{name}.attention.output")
        widening = f"{name}.intermediate.dense"
        wide = self._multiply(self._quantise(states), widening)
        activated = self._step("BiasGelu", wide, self._bias(widening), domain=_CONTRIB)
        return self._add_back(states, activated, f"{name}.output")

    def normalise(self, states: str, name: str) -> str:
        gain, bias = self._weights[f"{name}.LayerNorm.weight"], self._bias(f"{name}.LayerNorm")
        return self._step("LayerNormalization", states, gain, bias, epsilon=_NORM_EPSILON)

    def _add_back(self, residual: str, states: str, name: str) -> str:
        product = self._multiply(self._quantise(states), f"{name}.dense")
        biased = self._step("Add", product, self._bias(f"{name}.dense"))
        return self.normalise(self._step("Add", biased, residual), name)

    def _quantise(self, states: str) -> tuple[str, str]:
        """Whole numbers, and the scale of each token's."""
        highest, lowest = (self._step(end, states, axes=[-1]) for end in ("ReduceMax", "ReduceMin"))
        scales = self._step("Div", self._step("Max", highest, self._step("Neg", lowest)), _ACTIVATION_STEPS)
        scaled = self._step("Mul", states, self._step("Reciprocal", scales))
        return self._step("QuantizeLinear", scaled, np.float32(1), _ACTIVATION_ZERO), scales

    def _multiply(self, quantised: tuple[str, str], name: str) -> str:
        weights = self._weights[f"{name}.weight"].T  # (inputs, outputs)
        scales = np.abs(weights).max(axis=0) / _WEIGHT_STEPS
        steps = np.rint(weights / scales).astype(np.int8)
        inputs = quantised[0], steps, quantised[1], scales, _ACTIVATION_ZERO
        return self._step("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)

    def _bias(self, name: str) -> Floats:
        return self._weights[f"{name}.bias"]

    def _step(self, operator: str, *inputs: object, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = f"step{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: object) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
