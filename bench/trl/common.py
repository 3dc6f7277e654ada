"""The model and optimiser that every TRL comparison shares."""

from typing import Any

from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM, set_seed

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

TRAINER_SETTINGS: dict[str, Any] = {
    "use_cpu": True,
    "bf16": False,  # TRL turns autocast on unless told otherwise.
    "optim": "adamw_torch_fused",
    "adam_beta1": 0.9,
    "adam_beta2": 0.999,
    "adam_epsilon": 1e-8,
    "weight_decay": 0.0,
    "max_grad_norm": 1.0,
    "logging_steps": 1,
    "save_strategy": "no",
    "report_to": "none",
    "disable_tqdm": True,
    "dataloader_pin_memory": False,
}

GRPO_SETTINGS: dict[str, Any] = {
    "temperature": 1.0,
    "top_k": 0,
    "top_p": 1.0,
    "beta": 0.0,
    "loss_type": "grpo",
    "scale_rewards": "group",
}


def load_policy(seed: int, dtype: str = "float32", model: str = MODEL) -> PeftModel:
    """The model with a fresh rank-16 adapter on all linear layers."""
    set_seed(seed)
    base = AutoModelForCausalLM.from_pretrained(model, dtype=dtype)
    lora = LoraConfig(
        r=16, lora_alpha=32, lora_dropout=0.0, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    return get_peft_model(base, lora)
