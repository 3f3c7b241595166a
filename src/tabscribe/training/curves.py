"""The picture of a run's loss and validation curves."""

from pathlib import Path

from tabscribe.training.checkpoint import History


def draw_curves(history: History, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), layout="constrained")
    curves = {"Training loss": history.losses, "Validation score (higher is better)": history.scores}
    for axes, (title, points) in zip(figure.subplots(1, 2), curves.items(), strict=True):
        axes.plot([step for step, _ in points], [value for _, value in points], marker="o" if len(points) < 40 else "")
        axes.set(title=title, xlabel="step")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
