"""Tiny models with random weights, of each family, wholly in opreg."""

import pytest
import torch
import transformers as hf
from torch import nn, randint, randn

TEXT = {"vocab_size": 50, "bos_token_id": 0, "eos_token_id": None, "pad_token_id": 0}
LAYERS = {"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 1, "num_attention_heads": 4}


def padded(length):
    mask = torch.ones(2, length, dtype=torch.int64)
    mask[0, :2] = 0
    return {"input_ids": randint(1, 50, (2, length)), "attention_mask": mask}


@pytest.mark.parametrize(
    ("config", "device", "cache"),
    [
        (hf.GPT2Config(n_layer=1, n_embd=16, n_head=2, **TEXT), "awkward", "dynamic"),
        (hf.LlamaConfig(num_key_value_heads=2, **LAYERS, **TEXT), "cpu", "static"),
    ],
    ids=["gpt2", "llama"],
)
def test_a_decoder_generates_with_a_cache(compiled, reports, config, device, cache):
    model, prompt = hf.AutoModelForCausalLM.from_config(config).eval(), padded(5)
    settings = {"max_new_tokens": 6, "output_logits": True, "return_dict_in_generate": True}
    wanted = model.generate(**prompt, **settings, cache_implementation=cache).logits
    model.forward = compiled(model.forward, device, dynamic=cache == "dynamic")
    torch.testing.assert_close(
        model.generate(**prompt, **settings, cache_implementation=cache).logits, wanted
    )
    assert len(reports()) == 2


def test_an_encoder(agrees):
    model = hf.BertModel(hf.BertConfig(**LAYERS, **TEXT)).eval()
    agrees(lambda inputs: model(**inputs).to_tuple(), (padded(7),))


def test_an_encoder_with_a_decoder(agrees):
    model = hf.T5ForConditionalGeneration(
        hf.T5Config(d_model=16, d_kv=4, d_ff=24, num_layers=1, num_heads=2, vocab_size=50)
    ).eval()
    agrees(
        lambda inputs, ids: model(**inputs, decoder_input_ids=ids, use_cache=False).logits,
        (padded(7), randint(50, (2, 3))),
    )


def test_pytorchs_own_transformer(agrees):
    model = nn.Transformer(16, 2, 1, 1, 24, batch_first=True).eval()
    causal = nn.Transformer.generate_square_subsequent_mask(3)
    agrees(lambda x, y: model(x, y, tgt_mask=causal, tgt_is_causal=True), (randn(2, 5, 16), randn(2, 3, 16)))


def test_the_fast_path_of_pytorchs_encoder_layer(agrees, kernels):
    first = nn.TransformerEncoderLayer(16, 2, 24, batch_first=True).eval()
    second = nn.TransformerEncoderLayer(
        16, 2, 24, activation="gelu", batch_first=True, norm_first=True
    ).eval()
    for each in (*first.parameters(), *second.parameters()):
        each.normal_(0, 0.3)

    def layers(x, hidden, causal):
        return first(x), second(x, src_key_padding_mask=hidden), first(x, causal, hidden)

    hidden = torch.arange(5) >= torch.tensor([[5], [3]])
    agrees(layers, (randn(2, 5, 16), hidden, torch.ones(5, 5).triu(1).bool()))
    assert kernels()["attention"] == 3


def test_a_decoder_on_webgpu(agrees, reports, kernels):
    model = hf.AutoModelForCausalLM.from_config(hf.GPT2Config(n_layer=1, n_embd=16, n_head=2, **TEXT)).eval()
    agrees(lambda inputs: model(**inputs, use_cache=False).logits, (padded(5),), device="webgpu")
    (report,) = reports()
    assert {each.where for each in report.placements if each.kernels} == {"webgpu:0"}
    assert {"embedding", "layer_norm", "attention"} <= kernels().keys()
    assert (report.counts.fallbacks, report.counts.downloads) == (0, 1)


class Residual(nn.Sequential):
    def forward(self, x):
        return (x + super().forward(x)).relu()


@pytest.mark.parametrize("device", ["cpu", "awkward"])
def test_a_convolutional_network(agrees, device):
    block = Residual(
        nn.Conv2d(8, 8, 3, padding=1, groups=8), nn.BatchNorm2d(8), nn.SiLU(), nn.Conv2d(8, 8, 1)
    )
    stem = nn.Conv2d(3, 8, 5, 2, bias=False), nn.BatchNorm2d(8), nn.ReLU6(), nn.MaxPool2d(3, 2, 1)
    model = nn.Sequential(
        *stem, block, nn.BatchNorm2d(8), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 5)
    )
    model(randn(4, 3, 20, 20))  # The norms get statistics.
    sizes = [(2, 21, 24), (3, 33, 18)][: 2 if device == "cpu" else 1]
    agrees(model.eval(), *((randn(n, 3, h, w),) for n, h, w in sizes), device=device, dynamic=device == "cpu")
