"""Saves adapters with PEFT, loads each again, and prints its log-probabilities beside the base model's."""

import argparse
import json
from pathlib import Path

import torch
from common import load_model, score
from peft import LoraConfig, PeftModel, get_peft_model


@torch.no_grad()
def save(case: dict) -> None:
    model = get_peft_model(load_model(case["model"]), LoraConfig(task_type="CAUSAL_LM", **case["config"]))
    for name, parameter in model.named_parameters():
        if "lora_" in name:
            parameter.add_(torch.randn_like(parameter), alpha=0.1)
    model.to(getattr(torch, case.get("dtype", "float32"))).save_pretrained(case["folder"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path, help="JSON: sequences, and cases of model, folder, config and dtype")
    job = json.loads(parser.parse_args().job.read_text())

    torch.manual_seed(1)
    results = []
    for case in job["cases"]:
        save(case)
        base = load_model(case["model"])
        base_logprobs = score(base, job["sequences"])
        model = PeftModel.from_pretrained(base, case["folder"]).eval()
        results.append({"logprobs": score(model, job["sequences"]), "baseLogprobs": base_logprobs})
    print(json.dumps(results))


if __name__ == "__main__":
    main()
