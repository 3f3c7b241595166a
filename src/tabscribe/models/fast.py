"""A trained model in the form that writes fastest on its device.

A decoding step multiplies every weight by only a few rows, so its speed is that of reading the weights, and half
precision halves them. A processor still sums in float32, and each row on its own, whatever else is in the batch.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

_FEWEST_A_CORE = 4  # tables, to repay its own reading of the weights
_LARGE = 1_000_000  # parameters. A smaller model would not win back the time that loading the kernels takes


class _PackedLinear(nn.Module):
    """A linear layer on FBGEMM's kernel for float16 weights, which are laid out once in the order of their use."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        bias = None if linear.bias is None else linear.bias.detach()
        self.packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach(), bias)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.quantized.linear_dynamic_fp16(inputs, self.packed)
        return outputs


def for_writing[M: nn.Module](model: M, device: torch.device) -> M:
    """Convert a model in place. It can no longer be trained or saved."""
    model = model.to(device).eval().requires_grad_(False)
    if device.type == "cuda":
        return model.half()
    if device.type == "cpu" and torch.backends.quantized.engine in ("x86", "fbgemm"):
        for parent in list(model.modules()):
            for name, child in parent.named_children():
                if isinstance(child, nn.Linear):
                    setattr(parent, name, _PackedLinear(child))
    return model


def takes_kernels(model: nn.Module, device: torch.device) -> bool:
    return device.type == "cpu" and sum(parameter.numel() for parameter in model.parameters()) >= _LARGE


def for_long_texts[M: nn.Module](model: M, device: torch.device) -> M:
    """As `for_writing`, but a large model on a processor gets int8 weights and bfloat16 keys and values."""
    if takes_kernels(model, device):
        from tabscribe.models.int8 import to_int8  # imports Numba

        to_int8(model.to(device))
    return for_writing(model, device)


def in_shares[T, R](
    work: Callable[[Sequence[T]], list[R]], tables: Sequence[T], most: int, device: torch.device
) -> list[R]:
    """Do `work` on batches of at most `most` tables.

    Where there are enough, each core takes whole batches. Cores that share one wait for each other, and for Python.
    """
    threads = torch.get_num_threads()
    lanes = threads if device.type == "cpu" and len(tables) >= _FEWEST_A_CORE * threads else 1
    n_batches = lanes * math.ceil(len(tables) / (lanes * most))
    batches = [tables[len(tables) * n // n_batches : len(tables) * (n + 1) // n_batches] for n in range(n_batches)]
    if lanes == 1:
        return [result for batch in batches for result in work(batch)]
    try:
        with ThreadPoolExecutor(lanes, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return [result for results in pool.map(work, batches) for result in results]
    finally:
        torch.set_num_threads(threads)  # or threads that start later would get one too


def attention_for_any_length() -> AbstractContextManager[object]:
    """Rule out cuDNN's attention, which plans anew for each length, and so at every step of a search."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])
