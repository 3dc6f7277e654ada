"""Says what Transformers makes of model configurations and of tokenizers. JSON in, JSON out.

Models are built without weights, so the configurations may be of any size.
"""

import json
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

TEMPLATES = Path(find_spec("trl").origin).parent / "chat_templates"


def describe_model(settings: dict[str, Any]) -> dict[str, Any]:
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**settings))
    decoder = model.get_decoder()
    config = decoder.config
    rotary = type(decoder.rotary_emb)(config)
    kinds = getattr(config, "layer_types", None) or [None] * config.num_hidden_layers

    def describe_layer(layer: torch.nn.Module, kind: str | None) -> dict[str, Any]:
        prefix = "" if hasattr(rotary, "inv_freq") else f"{kind}_"
        return {
            "window": None if kind == "full_attention" else getattr(config, "sliding_window", None),
            "scoreScale": layer.self_attn.scaling,
            "frequencies": getattr(rotary, f"{prefix}inv_freq").tolist(),
            "amplitude": getattr(rotary, f"{prefix}attention_scaling"),
        }

    return {
        "shapes": {
            name: list(parameter.shape)
            for name, parameter in model.named_parameters()
            if not name.startswith(("model.vision_tower.", "model.multi_modal_projector."))
        },
        "epsilon": config.rms_norm_eps,
        "statedContext": config.max_position_embeddings,
        "layers": list(map(describe_layer, decoder.layers, kinds)),
    }


def describe_text(case: dict[str, Any], texts: list[str], chats: list[Any]) -> dict[str, Any]:
    tokenizer = AutoTokenizer.from_pretrained(case["folder"])
    if "template" in case:
        tokenizer.chat_template = (TEMPLATES / f"{case['template']}.jinja").read_text(encoding="utf-8")

    def encode_chat(messages: list[Any], prompt: bool) -> list[int]:
        return tokenizer.apply_chat_template(messages, add_generation_prompt=prompt, return_dict=False)

    ids = [tokenizer.encode(text, add_special_tokens=False) for text in texts]
    return {
        "template": tokenizer.chat_template,
        "opening": tokenizer.encode(""),
        "ids": ids,
        "decoded": [tokenizer.decode(tokens, skip_special_tokens=True) for tokens in ids],
        "chats": [{"prompt": encode_chat(chat[:-1], True), "whole": encode_chat(chat, False)} for chat in chats],
    }


request = json.load(sys.stdin)
json.dump(
    {
        "models": {name: describe_model(config) for name, config in request["configs"].items()},
        "tokenizers": {
            name: describe_text(case, request["texts"], request["chats"])
            for name, case in request["tokenizers"].items()
        },
    },
    sys.stdout,
)
