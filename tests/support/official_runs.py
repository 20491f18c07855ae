"""Run folders of a whole official domain with random results, made without playing them."""

from pathlib import Path
from random import Random

from evaluator.formats import open_saved
from evaluator.grading import Verdict
from evaluator.storage.folder import RunFolder
from servers.core.episode import Usage
from tests.support.cli import evaluator
from tests.support.data import shared


def official_run(path, domain="airline", trials=4, wording="official", tasks=None, unjudged=0, priced=True, **options):
    """It passes for a model's run. One conversation of the agent that does nothing stands for all of them."""
    flags = ["--retrieval-config", "bm25"] if domain == "banking" else []
    seed = Path("seeds", path)
    evaluator(
        "run", "--server", domain, "--data", shared("tau3"), "--agent=noop", "--num-tasks=1", "--out", seed, *flags
    )
    saved, random = open_saved(seed), Random(path)
    header, chosen, (take, _) = saved.header, saved.suite().select("base")[:tasks], next(saved.episodes())
    settings = {"agent": "llm:openai/gpt-4.1", "user": "llm:openai/gpt-5.2", "num_trials": trials, "num_tasks": tasks}
    header.options = header.options.model_copy(update=settings | options)
    header.planned, header.suite.wording, header.suite.wording_parts = len(chosen) * trials, wording, None
    with RunFolder(Path(path)).starting(header, chosen) as log:
        for trial in range(trials):
            for task in chosen:
                place = {"id": f"{task.id}.{trial}", "task_id": task.id, "trial": trial, "ending": "user_stop"}
                reward, usage = (
                    int(random.random() < 0.7),
                    Usage(requests=1, cost=random.random() / 10 if priced else None),
                )
                episode = take.model_copy(update=place | {"agent_usage": usage})
                log.add(episode, Verdict(reward=reward, strict=reward, unjudged=unjudged))
    return path
