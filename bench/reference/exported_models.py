"""Loads exported adapters in PEFT and merged models in Transformers, and prints what they answer."""

import argparse
import contextlib
import io
import json
from pathlib import Path

import torch
from common import load_adapter, load_model, score
from transformers import AutoTokenizer, GenerationConfig


def observe(model: torch.nn.Module, folder: str, case: dict) -> dict:
    """The ids and the stop tokens come from the export's own files."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    prompts, answers = [], []
    for chat in case["chats"]:
        inputs = tokenizer.apply_chat_template(
            chat["messages"],
            tools=chat.get("tools"),
            add_generation_prompt=True,
            return_dict=True,
            return_tensors="pt",
        )
        prompts.append(inputs["input_ids"][0].tolist())
        output = model.generate(**inputs, max_new_tokens=case["maxTokens"])
        answers.append(output[0, len(prompts[-1]) :].tolist())
    return {"prompts": prompts, "answers": answers, "logprobs": score(model, case["sequences"])}


def printed_by(program: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(program, {})
    return output.getvalue()


def check(case: dict) -> dict:
    base = load_model(case["base"])
    base_logprobs = score(base, case["sequences"])  # First, because PEFT changes the model in place.
    base.generation_config = GenerationConfig.from_pretrained(case["peft"])
    adapted, missing, unexpected = load_adapter(base, Path(case["peft"]))
    merged = load_model(case["merged"])
    return {
        "baseLogprobs": base_logprobs,
        "missing": missing,
        "unexpected": unexpected,
        "tied": merged.get_output_embeddings().weight is merged.get_input_embeddings().weight,
        "peft": observe(adapted, case["peft"], case),
        "merged": observe(merged, case["merged"], case),
        "printed": [printed_by(program) for program in case["programs"]],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="JSON: see tests/reference/peft.test.ts")
    cases = json.loads(parser.parse_args().cases.read_text(encoding="utf-8"))
    print(json.dumps({name: check(case) for name, case in cases.items()}))


if __name__ == "__main__":
    main()
