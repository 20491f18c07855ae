"""What the TRL examples share: a tokenizer that knows of tools, and settings small enough for a CPU."""

from pathlib import Path

import torch
from transformers import AutoTokenizer
from trl.chat_template_utils import add_response_schema, qwen3_template, supports_tool_calling

SMALL = {
    "model_init_kwargs": {"dtype": "float32"},
    "use_cpu": not torch.cuda.is_available(),
    "bf16": False,
    "activation_checkpointing": False,
    "use_cache": True,  # or the checkpoint generates without a cache, many times slower
    "logging_steps": 1,
    "disable_tqdm": True,
    "save_strategy": "no",
    "report_to": "none",
}


def tokenizer_for(model):
    """SmolLM2's own chat template drops tools and calls without a word, so it is replaced.

    Both templates are saved with a checkpoint, where `transformers serve` finds them.
    """
    tokenizer = AutoTokenizer.from_pretrained(model)
    if not supports_tool_calling(tokenizer):
        tokenizer.chat_template = Path(__file__).with_name("chat_template.jinja").read_text("utf-8")
        tokenizer.response_template = qwen3_template  # reads JSON between <tool_call> tags
    return tokenizer if tokenizer.response_template else add_response_schema(tokenizer)
