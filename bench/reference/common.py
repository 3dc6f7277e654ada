"""Strict loading and scoring, shared by the reference scripts."""

from importlib.metadata import version
from pathlib import Path

import torch
from peft import PeftConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM, PreTrainedModel

FIXTURES = Path(__file__).resolve().parents[2] / "tests" / "fixtures"


def versions() -> dict[str, str]:
    return {name: version(name) for name in ("torch", "transformers", "tokenizers", "peft")}


def load_model(source: str | Path, revision: str | None = None) -> PreTrainedModel:
    """Loads in float32 with eager attention. Transformers only warns about a key that does not fit."""
    model, report = AutoModelForCausalLM.from_pretrained(
        source,
        revision=revision,
        dtype=torch.float32,
        attn_implementation="eager",
        output_loading_info=True,
    )
    problems = {kind: keys for kind, keys in report.items() if keys}
    if problems:
        raise SystemExit(f"{source} does not load cleanly: {problems}")
    return model.eval()


def load_adapter(base: PreTrainedModel, folder: Path) -> tuple[PeftModel, list[str], list[str]]:
    """Returns the adapted model, trainable and in eval mode, then its missing and unexpected keys.

    PeftModel.from_pretrained takes the same two steps, but does not return the keys.
    """
    config = PeftConfig.from_pretrained(str(folder))
    config.inference_mode = False
    model = get_peft_model(base, config)
    report = model.load_adapter(str(folder), "default", is_trainable=True, strict_adapter_check="ignore")
    return (
        model.eval(),
        sorted(map(file_key, report.missing_keys)),
        sorted(map(file_key, report.unexpected_keys)),
    )


def file_key(parameter: str) -> str:
    """A parameter's name as adapter_model.safetensors spells it."""
    return parameter.replace(".default.", ".")


def logits_of(model: torch.nn.Module, tokens: list[int]) -> torch.Tensor:
    return model(input_ids=torch.tensor([tokens]), use_cache=False).logits[0]


def next_logprobs(logits: torch.Tensor, tokens: list[int]) -> torch.Tensor:
    """Entry i is the log-probability of tokens[i + 1]."""
    targets = torch.tensor(tokens[1:], dtype=torch.long)
    return logits[:-1].log_softmax(-1).gather(1, targets[:, None])[:, 0]


@torch.no_grad()
def score(model: torch.nn.Module, sequences: list[list[int]]) -> list[list[float]]:
    return [next_logprobs(logits_of(model, tokens), tokens).tolist() for tokens in sequences]
