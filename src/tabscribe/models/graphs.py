"""Running a small network without PyTorch, which takes longer to import than a hundred texts take to write.

A network offers its work as named passes, each a function of arrays. Training exports them as ONNX graphs, and ONNX
Runtime then does in one call what would be two hundred of PyTorch's. A graph only names the weights that it needs.
"""

import os
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tabscribe.errors import ModelError
from tabscribe.models.folder import WEIGHTS, ModelFolder

Array = NDArray[Any]
SUFFIX = ".onnx"


class Passes(Protocol):
    def __call__(self, name: str, *inputs: Array) -> list[Array]: ...


def runs_on_graphs(folder: ModelFolder, device: str) -> bool:
    """A network small enough to have graphs stays on the processor unless another device is named."""
    return device in ("auto", "cpu") and any(name.endswith(SUFFIX) for name in folder.checksums)


class Graphs:
    """The passes of a stored model. Each runs on the thread that calls it, and several may run at once."""

    def __init__(self, folder: ModelFolder) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # as it loads, it would report to its makers over the network
        import onnxruntime
        from safetensors.numpy import load

        weights = {name: weight.astype(np.float32) for name, weight in load(folder.read(WEIGHTS)).items()}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it meets
        options.add_external_initializers_from_files_in_memory(
            list(weights), list(weights.values()), [weight.nbytes for weight in weights.values()]
        )
        self._sessions = {}
        for name in (name for name in folder.checksums if name.endswith(SUFFIX)):
            graph = folder.read(name)
            try:
                session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            except Exception as error:  # its errors have no base class of their own
                raise ModelError(f"{folder.path / name} cannot be run ({error}). Train the model again.") from error
            self._sessions[name.removesuffix(SUFFIX)] = session, [given.name for given in session.get_inputs()]

    def __call__(self, name: str, *inputs: Array) -> list[Array]:
        session, names = self._sessions[name]
        outputs: list[Array] = session.run(None, dict(zip(names, inputs, strict=True)))
        return outputs
