"""The cases of the suite `models`: pretrained models, their inputs, and how each side is given them."""

from collections.abc import Callable, Sequence
from typing import Any

import timm
import torch
import transformers

GPT2, MINILM, RESNET = (
    "openai-community/gpt2",
    "sentence-transformers/all-MiniLM-L6-v2",
    "timm/resnet18.a1_in1k",
)
LENGTH, BATCH, TOKENS = 128, 8, 8

Forward = Callable[..., Any]
Run = Callable[[], Any]


class Case:
    """Each `Run` gives the tensor that is compared."""

    units = 1
    """How many of what is timed one run does."""
    is_dynamic = False
    has_images = False
    model: Any
    inputs: tuple[Any, ...]

    def flat(self, *inputs: Any) -> Sequence[Any]:
        """The model as a function of tensors alone, for ONNX."""
        return [self.model(*inputs)]

    def in_pytorch(self, forward: Forward) -> Run:
        return lambda: forward(*self.inputs)

    def in_onnx(self, forward: Forward) -> Run:
        arrays = [each.numpy() for each in self.inputs]
        return lambda: forward(*arrays)[0]

    def dynamic_shapes(self) -> Any:
        return None


def _gpt2() -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(GPT2).eval()


def _tensors_of(cache: Any) -> list[Any]:
    return [each for layer in cache.layers for each in (layer.keys, layer.values)]


class Read(Case):
    """GPT-2 gives the logits of 128 tokens, and their keys and values."""

    def __init__(self) -> None:
        self.model = _gpt2()
        self.inputs = (torch.randint(self.model.config.vocab_size, (1, LENGTH)),)

    def flat(self, *inputs: Any) -> Sequence[Any]:
        result = self.model(*inputs)
        return [result.logits, *_tensors_of(result.past_key_values)]

    def in_pytorch(self, forward: Forward) -> Run:
        return lambda: forward(*self.inputs).logits


class Token(Case):
    """GPT-2 takes 8 tokens one by one, after 128. Its cache grows with each."""

    units = TOKENS
    is_dynamic = True

    def __init__(self) -> None:
        self.model = _gpt2()
        ids = torch.randint(self.model.config.vocab_size, (1, LENGTH + TOKENS))
        self.tokens = [each.clone() for each in ids[0, LENGTH:].view(-1, 1, 1)]
        self.past = _tensors_of(self.model(ids[:, :LENGTH], logits_to_keep=1).past_key_values)
        self.inputs = (self.tokens[0], *self.past)

    def _cache(self, past: Sequence[Any]) -> Any:
        cache = transformers.DynamicCache(config=self.model.config)
        for layer, keys, values in zip(cache.layers, past[::2], past[1::2], strict=True):
            layer.lazy_initialization(keys, values)
            layer.keys, layer.values = keys, values
        return cache

    def flat(self, *inputs: Any) -> Sequence[Any]:
        result = self.model(inputs[0], past_key_values=self._cache(inputs[1:]))
        return [result.logits, *_tensors_of(result.past_key_values)]

    def dynamic_shapes(self) -> Any:
        length = torch.export.Dim("length", max=1000)
        return ((None, *({2: length} for _ in self.past)),)

    def in_pytorch(self, forward: Forward) -> Run:
        def run() -> Any:
            cache = self._cache(self.past)
            return [forward(token, past_key_values=cache).logits for token in self.tokens][-1]

        return run

    def in_onnx(self, forward: Forward) -> Run:
        tokens, first = [each.numpy() for each in self.tokens], [each.numpy() for each in self.past]

        def run() -> Any:
            past = first
            for token in tokens:
                logits, *past = forward(token, *past)
            return logits

        return run


class Encode(Case):
    """MiniLM reads a batch of 8 by 128, with a mask that hides nothing."""

    def __init__(self) -> None:
        self.model = transformers.AutoModel.from_pretrained(MINILM).eval()
        ids = torch.randint(self.model.config.vocab_size, (BATCH, LENGTH))
        self.inputs = (ids, torch.ones_like(ids))

    def flat(self, *inputs: Any) -> Sequence[Any]:
        return list(self.model(*inputs).to_tuple())

    def in_pytorch(self, forward: Forward) -> Run:
        return lambda: forward(*self.inputs).last_hidden_state


class Classify(Case):
    """ResNet-18 reads one image of 224 by 224."""

    has_images = True

    def __init__(self) -> None:
        self.model = timm.create_model(f"hf-hub:{RESNET}", pretrained=True).eval()
        self.inputs = (torch.randn(1, 3, 224, 224),)


CASES: dict[str, Callable[[], Case]] = {
    "gpt2/read/128": Read,
    "gpt2/token": Token,
    "minilm/8x128": Encode,
    "resnet18/1": Classify,
}
