"""A network to and from ONNX."""

import logging
import warnings

import numpy as np
import onnx
import torch
from onnx.reference import ReferenceEvaluator

from lbpcore.inversion.neural.grids import BINS, CELLS
from lbpcore.inversion.neural.network import ARCHITECTURES, Convolution
from lbpcore.inversion.neural.runner import INPUT, Source, metadata_for

_FREE = torch.export.Dim.DYNAMIC
# An input's shape, and which of its axes may have any length.
_EXAMPLES = {
    "codes": ((2, 8, 141, 173), {0: _FREE, 2: _FREE, 3: _FREE}),
    "histograms": ((2, BINS, CELLS, CELLS), {0: _FREE}),
}


def to_onnx(network: torch.nn.Module, source: Source) -> bytes:
    """The file's contents. It holds the weights as float16, and computes in float32."""
    shape, free_axes = _EXAMPLES[source]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # PyTorch's, about its own internals.
        program = torch.onnx.export(
            network,
            (torch.zeros(shape),),
            input_names=[INPUT],
            output_names=["grey"],
            dynamic_shapes=(free_axes,),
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
    onnx.helper.set_model_props(model, metadata_for(source))
    return bytes(model.SerializeToString())


def from_onnx(data: bytes, source: Source) -> torch.nn.Module:
    """The exporter keeps no names, so convolutions are matched by the order in which they run."""
    model, network, planes = (
        onnx.load_from_string(data),
        ARCHITECTURES[source](),
        torch.zeros(1, _EXAMPLES[source][0][1], CELLS, CELLS),
    )
    layers: list[Convolution] = []
    hooks = [
        module.register_forward_pre_hook(lambda layer, _: layers.append(layer))
        for module in network.modules()
        if isinstance(module, Convolution)
    ]
    network(planes)
    names = [name for node in model.graph.node if node.op_type == "Conv" for name in node.input[1:]]
    values = ReferenceEvaluator(model).run(names, {INPUT: planes.numpy()})
    for hook, layer, kernel, bias in zip(hooks, layers, values[::2], values[1::2], strict=True):
        hook.remove()
        layer.weight.data.copy_(torch.tensor(kernel.transpose(0, 2, 3, 1)).flatten(1))
        layer.bias.data.copy_(torch.tensor(bias))
    return network
