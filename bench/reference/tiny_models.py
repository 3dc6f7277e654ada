"""Records logits, log-probabilities, LoRA gradients and greedy answers of the tiny models from write-models.ts.

Every array of floats is stored as base64 of little-endian float32, row-major.
"""

import argparse
import base64
import json
from pathlib import Path
from typing import Any

import torch
from common import FIXTURES, file_key, load_adapter, load_model, logits_of, next_logprobs, versions


def encode(values: torch.Tensor) -> str:
    return base64.b64encode(values.detach().numpy().astype("<f4").tobytes()).decode()


@torch.no_grad()
def continue_greedily(model: torch.nn.Module, prompt: list[int], count: int) -> list[int]:
    answer: list[int] = []
    for _ in range(count):
        answer.append(int(logits_of(model, prompt + answer)[-1].argmax()))
    return answer


def record(folder: Path) -> dict[str, Any]:
    model, missing, unexpected = load_adapter(load_model(folder / "model"), folder / "adapter")
    if missing or unexpected:
        raise SystemExit(f"{folder / 'adapter'} does not fit: missing {missing}, unexpected {unexpected}")

    batch = json.loads((folder / "batch.json").read_text())
    last_logits, logprobs, greedy = [], [], []
    for sequence in batch["sequences"]:
        tokens, start = sequence["tokens"], sequence["start"]
        logits = logits_of(model, tokens)
        targets = next_logprobs(logits / batch["temperature"], tokens)[start - 1 :]
        # dot refuses unequal lengths, where a product would broadcast.
        targets.dot(torch.tensor(sequence["coefficients"], dtype=torch.float32)).backward()
        last_logits.append(encode(logits[-1]))
        logprobs.append(encode(targets))
        greedy.append(" ".join(map(str, continue_greedily(model, tokens[:start], batch["greedyTokens"]))))

    gradients = {
        file_key(name): encode(parameter.grad)
        for name, parameter in model.named_parameters()
        if parameter.requires_grad
    }
    return {
        "versions": versions(),
        "logits": last_logits,
        "logprobs": logprobs,
        "greedy": greedy,
        "gradients": gradients,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, help="folder written by write-models.ts")
    parser.add_argument("--out", type=Path, default=FIXTURES / "tiny-models", help="folder to write")
    options = parser.parse_args()

    folders = sorted(batch.parent for batch in options.models.glob("*/batch.json"))
    if not folders:
        parser.error(f"{options.models} holds no models; run write-models.ts on it first")
    options.out.mkdir(parents=True, exist_ok=True)
    for folder in folders:
        file = options.out / f"{folder.name}.json"
        file.write_text(json.dumps(record(folder), indent=2) + "\n")
        print(file)


if __name__ == "__main__":
    main()
