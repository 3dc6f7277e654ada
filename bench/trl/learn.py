"""Trains a job of bench/learning/trl-job.ts with TRL's own trainers, on one thread.

The job is the first line of the input. Each line of the output reports a step, or asks for the rewards of
some answers, which the next line of the input gives.
"""

import json
import sys
import tempfile
import time
from importlib.metadata import version
from typing import Any

import torch
from common import GRPO_SETTINGS, TRAINER_SETTINGS
from datasets import Dataset
from peft import PeftModel
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedTokenizerBase,
    PrinterCallback,
    TrainerCallback,
)
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

Json = dict[str, Any]


def send(**message: Any) -> None:
    print(json.dumps(message), file=sys.__stdout__, flush=True)


def receive() -> Any:
    return json.loads(sys.stdin.readline())


class Reporter(TrainerCallback):
    """Reports each step with its processor time, and saves the adapters that are to be evaluated."""

    def __init__(self, model: PeftModel, saves: dict[str, str]) -> None:
        self.model = model
        self.saves = saves
        self.step = 0
        self.started = 0.0

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self.started = time.process_time()

    def on_log(self, *_: Any, logs: Json, **__: Any) -> None:
        if "loss" not in logs:  # The summary that ends a stage.
            return
        seconds = time.process_time() - self.started
        self.step += 1
        if str(self.step) in self.saves:
            self.model.save_pretrained(self.saves[str(self.step)], save_embedding_layers=False)
        figures = {"loss": logs["loss"], "gradientNorm": logs["grad_norm"], "reward": logs.get("reward")}
        send(type="step", step=self.step, seconds=seconds, **figures)


def sft_trainer(stage: Json, settings: Json, **shared: Any) -> SFTTrainer:
    rows = [
        {
            "input_ids": row["tokens"] + row["reply"],
            "completion_mask": [0] * len(row["tokens"]) + [1] * len(row["reply"]),
        }
        for row in stage["rows"]
    ]
    config = SFTConfig(**settings, completion_only_loss=True, train_sampling_strategy="sequential")
    return SFTTrainer(args=config, train_dataset=Dataset.from_list(rows), **shared)


def grpo_trainer(stage: Json, settings: Json, **shared: Any) -> GRPOTrainer:
    tokenizer: PreTrainedTokenizerBase = shared["processing_class"]
    for row in stage["rows"]:
        if tokenizer(text=row["text"])["input_ids"] != row["tokens"]:
            raise ValueError(f"TRL would give this prompt other tokens than Whetstone: {row['text']!r}")

    def reward(position: list[int], completion_ids: list[list[int]], **_: Any) -> list[float | None]:
        send(type="grade", stage=stage["index"], positions=position, answers=completion_ids)
        return receive()

    config = GRPOConfig(
        **settings,
        **{**GRPO_SETTINGS, **stage["grpo"]},
        shuffle_dataset=False,
        generation_kwargs={"use_cache": True},
    )
    rows = [{"prompt": row["text"], "position": position} for position, row in enumerate(stage["rows"])]
    return GRPOTrainer(args=config, reward_funcs=reward, train_dataset=Dataset.from_list(rows), **shared)


def optimizers(model: PeftModel, stage: Json) -> tuple[torch.optim.AdamW, torch.optim.lr_scheduler.LambdaLR]:
    """Takes the rates as a list, because transformers' own warm-up begins at a rate of 0."""
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=1.0, weight_decay=stage["weightDecay"], fused=True)
    rates = [*stage["learningRates"], 0.0]
    return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: rates[step])


def main() -> None:
    sys.stdout = sys.stderr  # What the libraries print must stay out of the messages.
    torch.set_num_threads(1)
    job = receive()
    source = {"pretrained_model_name_or_path": job["model"], "revision": job["revision"]}
    tokenizer = AutoTokenizer.from_pretrained(**source)
    base = AutoModelForCausalLM.from_pretrained(**source, dtype="float32")
    model = PeftModel.from_pretrained(base, job["start"], is_trainable=True)
    reporter = Reporter(model, job["saves"])
    with tempfile.TemporaryDirectory() as scratch:
        for stage in job["stages"]:
            settings = {
                **TRAINER_SETTINGS,
                "output_dir": scratch,
                "seed": job["seed"],
                "activation_checkpointing": False,
                "max_steps": len(stage["learningRates"]),
                "max_grad_norm": stage["maxGradientNorm"],
                "per_device_train_batch_size": stage["microBatch"],
                "gradient_accumulation_steps": stage["microBatches"],
            }
            trainer = (grpo_trainer if "grpo" in stage else sft_trainer)(
                stage,
                settings,
                model=model,
                processing_class=tokenizer,
                optimizers=optimizers(model, stage),
                callbacks=[reporter],
            )
            trainer.remove_callback(PrinterCallback)
            trainer.train()
    send(type="done", versions={name: version(name) for name in ("torch", "transformers", "peft", "trl")})


if __name__ == "__main__":
    main()
