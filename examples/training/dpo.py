"""One step of TRL's direct preference optimisation on `evaluator export --format preference`.

python dpo.py MODEL pairs.jsonl CHECKPOINT
"""

import sys

from datasets import load_dataset
from settings import SMALL, tokenizer_for
from trl import DPOConfig, DPOTrainer

model, pairs, checkpoint = sys.argv[1:]
trainer = DPOTrainer(
    model,
    args=DPOConfig(checkpoint, max_steps=1, per_device_train_batch_size=1, max_length=None, **SMALL),
    train_dataset=load_dataset("json", data_files=pairs, split="train"),
    processing_class=tokenizer_for(model),
)
trainer.train()
trainer.save_model()
