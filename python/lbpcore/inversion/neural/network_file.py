"""The neural inverter to and from ONNX."""

import logging
import warnings

import numpy as np
import onnx
import torch
from onnx.reference import ReferenceEvaluator

from lbpcore.inversion.neural.inverter import FORMAT
from lbpcore.inversion.neural.network import Convolution, UNet


def to_onnx(network: UNet) -> bytes:
    """The file's contents. It holds the weights as float16, and computes in float32."""
    free = torch.export.Dim.DYNAMIC
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # PyTorch's, about its own internals.
        program = torch.onnx.export(
            network,
            (torch.zeros(2, 8, 141, 173),),
            input_names=["planes"],
            output_names=["grey"],
            dynamic_shapes=({0: free, 2: free, 3: free},),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter's notes name files on this machine.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            name, stored = weights.name, f"{weights.name}.float16"
            weights.CopyFrom(
                onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights).astype(np.float16), stored)
            )
            graph.node.insert(0, onnx.helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT))
    onnx.helper.set_model_props(model, FORMAT)
    return bytes(model.SerializeToString())


def from_onnx(data: bytes) -> UNet:
    """The exporter keeps no names, so convolutions are matched by the order in which they run."""
    model, network, planes = onnx.load_from_string(data), UNet(), torch.zeros(1, 8, 1, 1)
    layers: list[Convolution] = []
    hooks = [
        module.register_forward_pre_hook(lambda layer, _: layers.append(layer))
        for module in network.modules()
        if isinstance(module, Convolution)
    ]
    network(planes)
    names = [name for node in model.graph.node if node.op_type == "Conv" for name in node.input[1:]]
    values = ReferenceEvaluator(model).run(names, {"planes": planes.numpy()})
    for hook, layer, kernel, bias in zip(hooks, layers, values[::2], values[1::2], strict=True):
        hook.remove()
        layer.weight.data.copy_(torch.tensor(kernel.transpose(0, 2, 3, 1)).flatten(1))
        layer.bias.data.copy_(torch.tensor(bias))
    return network
