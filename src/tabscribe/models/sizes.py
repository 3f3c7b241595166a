"""The sizes of networks, kept apart from them so that a stored model can be read without PyTorch."""

from dataclasses import dataclass, field

from tabscribe.errors import SettingsError
from tabscribe.settings import require_positive


@dataclass(frozen=True, kw_only=True)
class LayerConfig:
    width: int = 512
    heads: int = 8
    feed_forward: int = 2048
    dropout: float = 0.1
    attention_dropout: float = 0.0
    norm_first: bool = True  # False gives the original post-norm blocks

    def __post_init__(self) -> None:
        require_positive(self, "width", "heads", "feed_forward")
        if self.width % self.heads or self.width % 4:
            raise SettingsError(f"width ({self.width}) must be a multiple of 4 and of heads ({self.heads}).")
        if not (0 <= self.dropout < 1 and 0 <= self.attention_dropout < 1):
            raise SettingsError("dropout and attention_dropout must be at least 0 and below 1.")


@dataclass(frozen=True, kw_only=True)
class GroundedConfig:
    layer: LayerConfig = field(default_factory=lambda: LayerConfig(width=128, heads=4, feed_forward=512))
    encoder_layers: int = 2
    decoder_layers: int = 2

    def __post_init__(self) -> None:
        require_positive(self, "encoder_layers", "decoder_layers")
