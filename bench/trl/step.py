"""TRL's side of a comparison. bench/step/side.ts says what it reads and writes."""

import json
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any
from unittest.mock import patch

import torch
from common import GRPO_SETTINGS, TRAINER_SETTINGS, load_policy
from datasets import Dataset, disable_progress_bars
from transformers import AutoTokenizer, LogitsProcessorList, PrinterCallback, Trainer, TrainerCallback
from transformers.generation.continuous_batching import ContinuousBatchingManager
from transformers.utils.logging import disable_progress_bar
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

Json = dict[str, Any]
IGNORED = -100
PAGE_TOKENS = 32


class Meter(TrainerCallback):
    """Holds each step until it is asked for, and times it."""

    def __init__(self, order: Json, setup: Json) -> None:
        self.on_gpu = order["device"] != "cpu"
        self.steps = iter(order["steps"])
        self.step: Json = {}
        self.answer = setup
        self.began = self.began_cpu = 0.0

    def now(self) -> float:
        if self.on_gpu:
            torch.cuda.synchronize()
        return time.perf_counter()

    def wait(self) -> None:
        """The last answer goes out only now that nothing is left to do, so the other side has the machine."""
        print(json.dumps(self.answer), file=sys.__stdout__, flush=True)
        if not sys.stdin.readline():
            sys.exit()

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        start = self.now()
        yield
        self.answer["phases"][name] += self.now() - start

    def count(self, prompts: int, trained: int) -> None:
        self.answer["promptTokens"] += prompts
        self.answer["trainedTokens"] += trained

    def on_step_begin(self, *_: Any, **__: Any) -> None:
        self.wait()
        self.step = next(self.steps)
        self.answer = {"phases": {"sample": 0.0, "score": 0.0}, "promptTokens": 0, "trainedTokens": 0}
        self.began, self.began_cpu = self.now(), time.process_time()

    def on_step_end(self, *_: Any, **__: Any) -> None:
        seconds = self.now() - self.began
        phases = self.answer["phases"]
        phases["learn"] = seconds - sum(phases.values())
        unit = 1 if sys.platform == "darwin" else 1024
        self.answer.update(
            seconds=seconds,
            cpuSeconds=time.process_time() - self.began_cpu,
            peakBytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit,
        )
        if self.on_gpu:
            self.answer["cardBytes"] = torch.cuda.max_memory_reserved()


class TimedGRPO(GRPOTrainer):
    """Gives each answer its set length."""

    meter: Meter

    def _generate_single_turn(self, prompt_ids: list[list[int]], *args: Any, **kwargs: Any) -> Any:
        step = self.meter.step
        lengths = step["lengths"]
        force = self.limit_requests if self.use_transformers_continuous_batching else self.force_ends
        with self.meter.phase("sample"), force(lengths, max(map(len, prompt_ids))):
            result = super()._generate_single_turn(prompt_ids, *args, **kwargs)
        if [len(ids) for ids in result[0]] != lengths:
            raise RuntimeError("TRL's answers do not have the lengths that were set.")
        self.meter.count(sum(map(len, prompt_ids[:: step["answers"]])), sum(lengths))
        return result

    def force_ends(self, lengths: list[int], _: int) -> Any:
        """The end token is the only choice at an answer's last place, and no choice before it."""
        made = 0

        def process(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            nonlocal made
            made += 1
            scores[:, self.eos_token_ids] = -torch.inf
            for row in (row for row, length in enumerate(lengths) if length == made):
                scores[row] = -torch.inf
                scores[row, self.eos_token_ids[0]] = 0
            return scores

        generate = partial(self.model.generate, logits_processor=LogitsProcessorList([process]))
        return patch.object(self.model, "generate", generate)

    def limit_requests(self, lengths: list[int], prompt_tokens: int) -> Any:
        """The cache is sized for the step. Left alone it takes most of the machine's memory."""
        pages = sum((prompt_tokens + length) // PAGE_TOKENS + 2 for length in lengths)
        self.continuous_batching_config.num_blocks = 2 * pages
        add = ContinuousBatchingManager.add_request

        def add_request(manager: Any, request_id: str, **request: Any) -> Any:
            limit = {"max_new_tokens": lengths[int(request_id.removeprefix("req_"))], "eos_token_id": -1}
            return add(manager, request_id=request_id, **{**request, **limit})

        return patch.object(ContinuousBatchingManager, "add_request", add_request)

    def _calculate_rewards(self, *args: Any, **kwargs: Any) -> Any:
        with self.meter.phase("score"):
            return super()._calculate_rewards(*args, **kwargs)


class TimedSFT(SFTTrainer):
    meter: Meter

    def compute_loss(self, model: Any, inputs: Json, *args: Any, **kwargs: Any) -> Any:
        trained = int((inputs["labels"] != IGNORED).sum())
        self.meter.count(int(inputs["attention_mask"].sum()) - trained, trained)
        return super().compute_loss(model, inputs, *args, **kwargs)


def alternate(completions: list[Any], **_: Any) -> list[float]:
    """No group is flat, so every token is trained."""
    return [float(row % 2) for row in range(len(completions))]


def written(tokenizer: Any, question: Json) -> Json:
    """The reply is learnt through its end token, and not the line break that a template puts after that."""
    encode = partial(tokenizer.apply_chat_template, return_dict=False)
    start = len(encode(question["prompt"], add_generation_prompt=True))
    ids = encode([*question["prompt"], {"role": "assistant", "content": question["reply"]}])
    ids = ids[: ids.index(tokenizer.eos_token_id, start) + 1]
    return {"input_ids": ids, "labels": [IGNORED] * start + ids[start:]}


def build_trainer(order: Json, steps: list[Json], model: Any, tokenizer: Any, scratch: str) -> Trainer:
    """`steps` must all be of one size."""
    first, setting = steps[0], order["setting"]
    rows = len(first["questions"]) * first["answers"]
    micro_batch = min(setting["microBatch"], rows)
    settings = {
        **TRAINER_SETTINGS,
        "use_cpu": order["device"] == "cpu",
        "bf16": order["device"] != "cpu" and setting["dtype"] == "bfloat16",
        "output_dir": scratch,
        "learning_rate": 2e-4,
        "max_steps": len(steps),
        "shuffle_dataset": False,
        "activation_checkpointing": False,
        # All answers are sampled in one batch, whatever the size of the training passes.
        "per_device_train_batch_size": micro_batch,
        "gradient_accumulation_steps": rows // micro_batch,
    }
    questions = [question for step in steps for question in step["questions"]]
    if first["method"] == "sft":
        config = SFTConfig(**settings, max_length=None, train_sampling_strategy="sequential")
        data = Dataset.from_list([written(tokenizer, question) for question in questions])
        return TimedSFT(model, args=config, train_dataset=data, processing_class=tokenizer)
    config = GRPOConfig(
        **settings,
        **GRPO_SETTINGS,
        num_generations=first["answers"],
        max_completion_length=max(first["lengths"]),
        generation_kwargs={"use_cache": True},
        use_transformers_continuous_batching=setting["continuous"],
        transformers_continuous_batching_config={"page_size": PAGE_TOKENS, "max_batch_tokens": 512},
    )
    data = Dataset.from_list([{"prompt": question["prompt"]} for question in questions])
    return TimedGRPO(model, alternate, args=config, train_dataset=data, processing_class=tokenizer)


def main() -> None:
    sys.stdout = sys.stderr  # Whatever a library prints must not pass for an answer.
    disable_progress_bars()
    disable_progress_bar()
    order = json.loads(sys.stdin.readline())
    if order["device"] != "cpu" and not torch.cuda.is_available():
        sys.exit("PyTorch finds no CUDA device. Install its CUDA build, or leave TRL out with --no-trl.")
    torch.set_num_threads(order["threads"])
    tokenizer = AutoTokenizer.from_pretrained(order["model"])
    model = load_policy(1, order["setting"]["dtype"], order["model"])
    versions = {name: version(name) for name in ("torch", "transformers", "peft", "trl")}
    meter = Meter(order, {"threads": torch.get_num_threads(), **order["setting"], **versions})
    warm_up, *timed = order["steps"]
    with tempfile.TemporaryDirectory() as scratch:
        for steps in ([warm_up], timed):
            trainer = build_trainer(order, steps, model, tokenizer, scratch)
            trainer.meter = meter
            trainer.add_callback(meter)
            trainer.remove_callback(PrinterCallback)
            trainer.train()
    meter.wait()


if __name__ == "__main__":
    main()
