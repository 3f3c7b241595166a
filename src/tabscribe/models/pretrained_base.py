"""Fetching a base model. Only training comes here, so writing needs neither `transformers` nor the network."""

import math
from typing import Any

from tabscribe.errors import ModelError
from tabscribe.models.pretrained import T5, T5Config

_FAMILY = ("t5", "mt5")
_RENAMED = {
    "shared.weight": "embeddings",
    "lm_head.weight": "outputs",
    "block.0.layer.0.SelfAttention.relative_attention_bias.weight": "distances",
    "final_layer_norm": "norm",
    "block": "layers",
    "layer.0": "attention",
    "layer.1": "table_attention",
    "layer.2": "feed_forward",
    "SelfAttention.": "",
    "EncDecAttention.": "",
    "DenseReluDense.": "",
    "layer_norm": "norm",
    "wi_0": "gate",
    "wi_1": "up",
    "wi.": "up.",
    "wo.": "down.",
}


def load_base(name: str) -> tuple[T5, str]:
    """The network and the tokeniser, as JSON, of a model on the Hugging Face Hub or in a folder."""
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in _FAMILY or config.feed_forward_proj not in ("relu", "gated-gelu"):
            raise ModelError(f"{name} is not of the T5 family. Choose a T5, Flan-T5 or mT5 with --set base_model=NAME.")
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise ModelError(
            f"The base model {name} cannot be loaded ({reason}). Check its name and your connection, name a folder "
            "with --set base_model=DIR, or train without one with --recipe grounded."
        ) from error
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise ModelError(f"{name} has no subword tokeniser. Choose a T5, Flan-T5 or mT5 with --set base_model=NAME.")
    return from_transformers(model), tokenizer.backend_tokenizer.to_str()


def from_transformers(model: Any) -> T5:
    given = model.config
    is_tied = model.lm_head.weight is model.shared.weight
    config = T5Config(
        symbols=given.vocab_size,
        width=given.d_model,
        heads=given.num_heads,
        head_width=given.d_kv,
        feed_forward=given.d_ff,
        encoder_layers=given.num_layers,
        decoder_layers=given.num_decoder_layers,
        buckets=given.relative_attention_num_buckets,
        max_distance=given.relative_attention_max_distance,
        epsilon=given.layer_norm_epsilon,
        is_gated=given.is_gated_act,
        is_tied=is_tied,
        output_scale=given.d_model**-0.5 if getattr(given, "scale_decoder_outputs", False) else 1.0,
    )
    weights = {our_name(name): weight.detach().float() for name, weight in model.named_parameters()}
    return T5(config, {name: weight * weight_scale(name, config) for name, weight in weights.items()})


def weight_scale(name: str, config: T5Config) -> float:
    """T5 folds attention's scaling into its queries' weights. Taken out, one learning rate suits all the weights."""
    return math.sqrt(config.head_width) if name.endswith(".q.weight") else 1.0


def our_name(name: str) -> str:
    """Of a parameter of `transformers`' T5."""
    if name.startswith("encoder."):
        name = name.replace("layer.1", "layer.2")  # it has no attention to a table before its feed-forward part
    for theirs, ours in _RENAMED.items():
        name = name.replace(theirs, ours)
    return name
