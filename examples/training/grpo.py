"""Two steps of TRL's GRPO, in which each completion is a whole episode on a fresh task.

python grpo.py MODEL CHECKPOINT
"""

import asyncio
import sys

import torch
from datasets import Dataset
from settings import SMALL, tokenizer_for
from transformers import DynamicCache
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import parse_response

from evaluator import Environment, TauBench

model, checkpoint = sys.argv[1:]
tokenizer = tokenizer_for(model)
environment = Environment(TauBench("mock"), fresh_tasks=True, seed=8, max_steps=8)


def rendered(messages, **options):
    return tokenizer.apply_chat_template(messages, tokenize=False, **options)


def tokens_after_reply(news):
    """What the chat template puts between the end of one reply and the start of the next."""
    before = [{"role": "user", "content": "?"}, {"role": "assistant", "content": "!"}]
    text = rendered(before + news, add_generation_prompt=True)
    return tokenizer.encode(text.partition(f"!{tokenizer.eos_token}")[2], add_special_tokens=False)


async def play(number, trainer):
    """Tokens are only ever appended, so the model learns from the very tokens that it sampled."""
    rollout = await environment.reset(seed=number)
    opening = rendered(rollout.messages, tools=rollout.tools, add_generation_prompt=True)
    prompt = tokenizer.encode(opening, add_special_tokens=False)
    completion, sampled, cache = [], [], DynamicCache()
    while not rollout.done:
        seen = prompt + completion
        ids = torch.tensor([seen], device=trainer.model.device)
        output = trainer.model.generate(
            ids, attention_mask=torch.ones_like(ids), cache=cache, generation_config=trainer.generation_config
        )
        reply = output[0, len(seen) :].tolist()
        cut_off = reply[-1] != tokenizer.eos_token_id
        message = parse_response(tokenizer, reply, prefix=seen, tools=rollout.tools)
        news = await rollout.step(message | {"finish_reason": "length" if cut_off else "stop"})
        given = [] if rollout.done else [tokenizer.eos_token_id] * cut_off + tokens_after_reply(news)
        completion += reply + given
        sampled += [1] * len(reply) + [0] * len(given)
    print(f"task {rollout.task.id}: {rollout.shaped_reward}, {rollout.error or rollout.verdict.explanation}")
    return {"prompt_ids": prompt, "completion_ids": completion, "env_mask": sampled, "score": rollout.shaped_reward}


def play_all(prompts, trainer):
    """A prompt is the number of a task. TRL repeats it for each attempt."""
    episodes = [asyncio.run(play(int(prompt), trainer)) for prompt in prompts]
    return {name: [episode[name] for episode in episodes] for name in episodes[0]} | {"logprobs": None}


def shaped_reward(score, **others):
    """After an outage it is None, and TRL leaves that attempt out."""
    return score


trainer = GRPOTrainer(
    model,
    reward_funcs=shaped_reward,
    args=GRPOConfig(
        checkpoint,
        max_steps=2,
        num_generations=2,
        per_device_train_batch_size=2,
        max_completion_length=32,  # of one reply
        **SMALL,
    ),
    train_dataset=Dataset.from_dict({"prompt": [str(number) for number in range(100)]}),
    processing_class=tokenizer,
    rollout_func=play_all,
)
trainer.train()
trainer.save_model()
