"""One step of TRL's supervised fine-tuning on `evaluator export --format chat`.

python sft.py MODEL passes.jsonl CHECKPOINT
"""

import json
import sys

from datasets import load_dataset
from settings import SMALL, tokenizer_for
from trl import SFTConfig, SFTTrainer


def with_parsed_arguments(line):
    """The export has a call's arguments as JSON text, as OpenAI does. Chat templates want an object."""
    for message in line["messages"]:
        for call in message.get("tool_calls") or []:
            call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return line


model, passes, checkpoint = sys.argv[1:]
trainer = SFTTrainer(
    model,
    SFTConfig(
        checkpoint, max_steps=1, per_device_train_batch_size=1, max_length=None, assistant_only_loss=True, **SMALL
    ),
    train_dataset=load_dataset("json", data_files=passes, split="train").map(with_parsed_arguments),
    processing_class=tokenizer_for(model),
)
trainer.train()
trainer.save_model()
