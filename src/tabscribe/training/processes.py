"""The processes of a `torchrun` job. Without one, this is a group of one and every call is free."""

import os

import torch
from torch import Tensor, distributed

from tabscribe.models.hardware import choose_device


def size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if size() > 1 else 0


def join(device_name: str = "auto") -> torch.device:
    """Connect to the other processes, if there are any, and return this one's device."""
    device = choose_device(device_name)
    if size() > 1:
        if device.type == "cuda":
            device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
            torch.cuda.set_device(device)
        if not distributed.is_initialized():
            distributed.init_process_group()
    return device


def agree[T](value: T) -> T:
    """The first process's value. Clocks differ, so whatever depends on time is decided by one of them."""
    values = [value]
    if size() > 1:
        distributed.broadcast_object_list(values)
    return values[0]


def mean(value: Tensor) -> Tensor:
    if size() == 1:
        return value
    value = value.detach().float().clone()
    distributed.all_reduce(value)
    return value / size()
