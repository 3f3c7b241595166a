"""Which engine runs a stored grounded or report network."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tabscribe.models.folder import ModelFolder
from tabscribe.models.graphs import Graphs, Passes, runs_on_graphs

if TYPE_CHECKING:
    from tabscribe.models.passes import Network


def load_passes(folder: ModelFolder, device: str, restore: Callable[[ModelFolder], Network]) -> Passes:
    if runs_on_graphs(folder, device):
        return Graphs(folder)
    from tabscribe.models.hardware import choose_device
    from tabscribe.models.passes import Eager

    return Eager(restore(folder).to(choose_device(device)).eval())
