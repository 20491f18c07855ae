"""Runs the Inspect task with no model. A script stands in, which only hands over requests to delete a task."""

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_task import tau


def script(messages, tools, tool_choice, config):
    last = messages[-1]
    if last.role == "user" and "delete" in last.text:
        output = ModelOutput.for_tool_call("script", "transfer_to_human_agents", {"summary": last.text})
    else:
        output = ModelOutput.from_content("script", "Done." if last.role == "tool" else "I cannot help with that.")
    output.usage = ModelUsage()  # or Inspect downloads a tokenizer to count with
    return output


[log] = inspect_ai.eval(tau(), model=get_model("mockllm/script", custom_outputs=script), display="none")
if log.status != "success":
    raise SystemExit(log.error.traceback if log.error else log.status)
for sample in log.samples:
    score = sample.scores["reward"]
    print(f"task {sample.id}: {score.value}, {score.explanation or 'passed'}")
