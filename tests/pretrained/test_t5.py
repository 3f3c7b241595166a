"""Our T5 against the one in `transformers`, with the same random weights."""

import copy

import pytest
import torch
from transformers import T5Config, T5ForConditionalGeneration

from tabscribe.models.int8 import to_int8
from tabscribe.models.pretrained import T5Stepper
from tabscribe.models.pretrained_base import from_transformers

SYMBOLS = torch.arange(50)


@pytest.fixture(params=["relu", "gated-gelu"])
def theirs(request):
    torch.manual_seed(0)
    config = T5Config(
        vocab_size=50, d_model=16, d_kv=4, d_ff=32, num_layers=2, num_decoder_layers=3, num_heads=3,
        relative_attention_num_buckets=8, relative_attention_max_distance=20, decoder_start_token_id=0,
        feed_forward_proj=request.param, tie_word_embeddings=request.param == "relu",
    )  # fmt: skip
    model = T5ForConditionalGeneration(config).eval()
    if request.param != "relu":
        model.lm_head.weight = torch.nn.Parameter(torch.randn(50, 16))
    for name, weight in model.named_parameters():
        if "norm" in name or "relative" in name:
            torch.nn.init.normal_(weight, mean=1.0, std=0.5)
    return model


def padded(*lengths):
    return torch.nn.utils.rnn.pad_sequence([torch.randint(2, 50, (length,)) for length in lengths], batch_first=True)


def their_logits(model, source, target):
    return model(input_ids=source, attention_mask=source != 0, labels=target).logits


def test_logits_are_those_of_transformers(theirs):
    source, target = padded(30, 7, 18), padded(5, 26, 12)
    ours = from_transformers(theirs)(source, target, SYMBOLS)
    torch.testing.assert_close(ours, their_logits(theirs, source, target)[target != 0], atol=1e-4, rtol=1e-4)


@torch.inference_mode()
def test_the_int8_kernels_agree_with_pytorch():
    torch.manual_seed(0)
    config = T5Config(vocab_size=48, d_model=32, d_kv=16, d_ff=48, num_layers=1, num_heads=2)
    plain = from_transformers(T5ForConditionalGeneration(config))
    torch.nn.init.normal_(plain.decoder.distances)
    fast = copy.deepcopy(plain)
    to_int8(fast)
    source = padded(9, 25).clamp(max=47)
    steppers = [T5Stepper(network, source, torch.arange(48), 3) for network in (plain, fast)]
    for _ in range(40):
        previous, parents = torch.randint(2, 48, (2, 3)), torch.randint(3, (2, 3))
        expected, found = (stepper.step(previous) for stepper in steppers)
        assert 0 < (found - expected).abs().max() < 0.1
        for stepper in steppers:
            stepper.reorder(parents)


@torch.no_grad()
def test_steps_equal_a_whole_pass_while_beams_change_places_and_tables_leave(theirs):
    source, beams = padded(9, 25, 14), 3
    stepper = T5Stepper(from_transformers(theirs), source, SYMBOLS, beams)
    texts = torch.zeros(3, beams, 1, dtype=torch.long)
    for time in range(40):
        log_probs = stepper.step(texts[..., -1])
        if time % 13 == 0:
            sources = source.repeat_interleave(beams, dim=0)
            expected = theirs(sources, sources != 0, decoder_input_ids=texts.flatten(0, 1)).logits[:, -1]
            torch.testing.assert_close(log_probs.flatten(0, 1), expected.log_softmax(-1), atol=1e-4, rtol=1e-4)
        parents = torch.randint(beams, texts.shape[:2])
        stepper.reorder(parents)
        texts = texts[torch.arange(len(texts))[:, None], parents]
        texts = torch.cat([texts, torch.randint(2, 50, (len(texts), beams, 1))], dim=-1)
        if time == 20:
            stepper.keep(kept := torch.tensor([0, 2]))
            source, texts = source[kept], texts[kept]
