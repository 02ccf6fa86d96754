"""Pretrained models, loaded by name from Hugging Face. `./dev test-models` runs these."""

import os
import sys
from pathlib import Path

import huggingface_hub
import pytest
import timm
import torch
import transformers as hf
from torch.testing import assert_close

from support.guides import follow

GPT2, MINILM, RESNET = (
    "openai-community/gpt2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "timm/resnet18.a1_in1k",
)


def available(name):
    try:
        huggingface_hub.hf_hub_download(name, "model.safetensors")
    except Exception as error:  # The hub's errors have no common base.
        pytest.skip(f"{name} cannot be downloaded: {type(error).__name__}")
    return name


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_gpt2_writes_what_it_writes_in_eager_pytorch(compiled, reports, device):
    model = hf.AutoModelForCausalLM.from_pretrained(available(GPT2)).eval()
    prompt = hf.AutoTokenizer.from_pretrained(GPT2)(
        "An operator registry is a place where", return_tensors="pt"
    )
    settings = {
        "max_new_tokens": 12,
        "do_sample": False,
        "output_logits": True,
        "return_dict_in_generate": True,
    }
    wanted = model.generate(**prompt, **settings)
    model.forward = compiled(model.forward, device, dynamic=True)
    got = model.generate(**prompt, **settings)
    assert got.sequences.tolist() == wanted.sequences.tolist()
    assert_close(got.logits, wanted.logits, rtol=1e-5, atol=1e-3)  # They are near -100.
    assert len(reports()) == 2  # For the prompt, and for every token.
    assert {each.where for report in reports() for each in report.placements} == {
        reports()[0].device,
        "free",
        "folded",
    }


def test_the_guide_gets_gpt2_to_write_on_a_new_device(root, build, prefix, program, tmp_path):
    available(GPT2)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    more = {
        "PATH": path,
        "PYTHONPATH": build / "python",
        "HF_HUB_CACHE": huggingface_hub.constants.HF_HUB_CACHE,
    }
    follow(root / "docs" / "guides" / "gpt2.md", prefix, program, tmp_path, **more)


@pytest.mark.parametrize("device", ["cpu", "awkward"])
def test_minilm_embeds_sentences_and_its_weights_go_up_once(compiled, reports, device):
    model = hf.AutoModel.from_pretrained(available(MINILM)).eval()
    sentences = ["A cat sleeps.", "The kernel runs on any device that has a plugin."]
    inputs = hf.AutoTokenizer.from_pretrained(MINILM)(sentences, padding=True, return_tensors="pt")
    ours, wanted, uploaded = compiled(model, device), model(**inputs).to_tuple(), []
    for _ in range(3):
        assert_close(ours(**inputs).to_tuple(), wanted, rtol=1e-4, atol=1e-5)
        uploaded.append(reports()[0].counts.uploaded_bytes - sum(uploaded))
    weights = sum(each.nbytes for each in model.parameters()) if device == "awkward" else 0
    if weights:  # Looking up the positions is folded, so only the rows that are used go up.
        weights -= model.embeddings.position_embeddings.weight[inputs.input_ids.shape[1] :].nbytes
    assert uploaded[0] - uploaded[1] == pytest.approx(weights, rel=1e-4)
    assert uploaded[1] == uploaded[2] <= weights / 20


def test_resnet18_classifies(agrees, kernels):
    model = timm.create_model(f"hf-hub:{available(RESNET)}", pretrained=True).eval()
    agrees(model, (torch.randn(2, 3, 224, 224),), tolerance=1e-4)
    assert kernels()["conv2d"] == 20
    assert "batch_norm" not in kernels()
