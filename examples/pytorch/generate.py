"""Continues a text with GPT-2 on one of opreg's devices, and checks it against eager PyTorch."""

import argparse

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import opreg.pytorch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--tokens", type=int, default=12)
    parser.add_argument(
        "--model", default="openai-community/gpt2", help="a name on Hugging Face, or a folder"
    )
    arguments = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    model = AutoModelForCausalLM.from_pretrained(arguments.model).eval()
    prompt = tokenizer(arguments.prompt, return_tensors="pt")

    def generate() -> str:
        ids = model.generate(
            **prompt, max_new_tokens=arguments.tokens, do_sample=False, pad_token_id=tokenizer.eos_token_id
        )
        return str(tokenizer.decode(ids[0]))

    eager = generate()
    torch._dynamo.config.specialize_float = True  # Otherwise `dynamic` captures each graph twice.
    # generate() calls forward, so that is what to compile. With `dynamic`, the cache may grow from the start.
    options = {"device": arguments.device, "strict": True}
    model.forward = torch.compile(model.forward, backend="opreg", options=options, dynamic=True)
    ours = generate()

    print(opreg.pytorch.reports()[-1], ours, sep="\n\n")
    if ours != eager:
        raise SystemExit(f"Eager PyTorch wrote something else:\n{eager}")
    print("Eager PyTorch wrote the same.")


if __name__ == "__main__":
    main()
