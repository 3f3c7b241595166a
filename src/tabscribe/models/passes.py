"""A network's passes as PyTorch has them: run as they are, or exported for `graphs`."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tabscribe.models.graphs import SUFFIX, Array

_OPSET = 20  # the first with GELU


class Pass(NamedTuple):
    function: Callable[..., Sequence[Tensor]]
    example: Sequence[Tensor]  # inputs to trace it with
    open_axes: Sequence[Sequence[int]]  # of each input, those whose size varies


class Network(nn.Module):
    def passes(self) -> dict[str, Pass]:
        raise NotImplementedError

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device


class Eager:
    """Runs a network as it is now, on its device. This serves during training, and for a folder without graphs."""

    def __init__(self, network: Network) -> None:
        self.network, self._passes = network, network.passes()

    @torch.inference_mode()
    def __call__(self, name: str, *inputs: Array) -> list[Array]:
        tensors = (torch.from_numpy(array).to(self.network.device) for array in inputs)
        return [output.cpu().numpy() for output in self._passes[name].function(*tensors)]


class _Traced(nn.Module):
    def __init__(self, network: Network, function: Callable[..., Sequence[Tensor]]) -> None:
        super().__init__()
        self.network, self.function = network, function

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.function(*inputs))


def export(network: Network) -> dict[str, bytes]:
    """A graph for each pass, by file name. The network is left on the processor."""
    return {name + SUFFIX: _graph(network, traced) for name, traced in network.cpu().passes().items()}


def _graph(network: Network, traced: Pass) -> bytes:
    import onnx

    names, file = [f"input{number}" for number in range(len(traced.example))], io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracer takes a second, and its successor over ten
        torch.onnx.export(
            _Traced(network, traced.function).eval(),
            tuple(traced.example),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=_OPSET,
            do_constant_folding=False,
            input_names=names,
            dynamic_axes=dict(zip(names, map(list, traced.open_axes), strict=True)),
        )
    model = onnx.load_from_string(file.getvalue())
    for weight in model.graph.initializer:
        onnx.external_data_helper.set_external_data(weight, weight.name.removeprefix("network."))
        weight.ClearField("raw_data")
    return bytes(model.SerializeToString())
