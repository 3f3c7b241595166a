"""CTranslate2 in int8, decoding a Transformer of a given shape with random weights to a forced length."""

import tempfile
import time
from dataclasses import dataclass

import ctranslate2
import numpy as np
from ctranslate2.specs import Activation, TransformerSpec


@dataclass(frozen=True, kw_only=True)
class Shape:
    encoder_layers: int
    decoder_layers: int
    width: int
    heads: int
    feed_forward: int
    vocabulary: int
    tokens_in: int
    tokens_out: int


PAPER = Shape(
    encoder_layers=1,
    decoder_layers=6,
    width=512,
    heads=8,
    feed_forward=2048,
    vocabulary=11_300,
    tokens_in=629,
    tokens_out=337,
)


class Peer:
    def __init__(self, shape: Shape, threads: int, workers: int = 1) -> None:
        """`workers` batches are decoded at once, each on `threads` threads."""
        self.shape, self.random = shape, np.random.default_rng(1)
        self.words = ["<unk>", "<s>", "</s>", *(f"w{index}" for index in range(shape.vocabulary - 3))]
        with tempfile.TemporaryDirectory() as folder:
            self._spec().save(folder)
            self.translator = ctranslate2.Translator(
                folder, compute_type="int8", intra_threads=threads, inter_threads=workers
            )

    def texts_per_second(self, n_texts: int, batch_size: int, beam_size: int = 4) -> float:
        sources = self.random.choice(self.words[3:], (n_texts, self.shape.tokens_in)).tolist()
        length = self.shape.tokens_out
        began = time.perf_counter()
        results = self.translator.translate_batch(
            sources,
            max_batch_size=batch_size,
            beam_size=beam_size,
            min_decoding_length=length,
            max_decoding_length=length,
        )
        seconds = time.perf_counter() - began
        assert all(len(result.hypotheses[0]) == length for result in results)
        return n_texts / seconds

    def _spec(self) -> TransformerSpec:
        shape, width = self.shape, self.shape.width
        layers = (shape.encoder_layers, shape.decoder_layers)
        spec = TransformerSpec.from_config(layers, shape.heads, pre_norm=False, activation=Activation.GELU)
        for part in (spec.encoder.embeddings[0], spec.decoder.embeddings):
            part.weight = self._matrix(shape.vocabulary, width)
        self._fill([spec.decoder.projection], [shape.vocabulary], width)
        for layer in (*spec.encoder.layer, *spec.decoder.layer):
            self._fill(layer.self_attention.linear, [3 * width, width], width)
            self._fill([layer.ffn.linear_0], [shape.feed_forward], width)
            self._fill([layer.ffn.linear_1], [width], shape.feed_forward)
            blocks = [layer.self_attention, layer.ffn]
            if hasattr(layer, "attention"):
                self._fill(layer.attention.linear, [width, 2 * width, width], width)
                blocks.append(layer.attention)
            for block in blocks:
                block.layer_norm.gamma, block.layer_norm.beta = np.ones(width, "float32"), np.zeros(width, "float32")
        spec.register_source_vocabulary(self.words)
        spec.register_target_vocabulary(self.words)
        spec.validate()
        spec.optimize(quantization="int8")
        return spec

    def _fill(self, linears, sizes: list[int], n_inputs: int) -> None:
        for linear, size in zip(linears, sizes, strict=True):
            linear.weight, linear.bias = self._matrix(size, n_inputs), np.zeros(size, "float32")

    def _matrix(self, rows: int, columns: int) -> np.ndarray:
        return self.random.standard_normal((rows, columns), "float32") * columns**-0.5


def best_at_paper_size(n_texts: int, cores: int) -> float:
    """Texts a second, with the cores sharing a batch or with a batch for each, whichever is quicker."""
    ways = [(Peer(PAPER, threads=cores), n_texts), (Peer(PAPER, threads=1, workers=cores), -(-n_texts // cores))]
    return max(peer.texts_per_second(n_texts, size) for peer, size in ways)
