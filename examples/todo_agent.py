"""An MCP agent for the mock domain, a to-do list. Rules stand in for a model, so it needs no key.

It has one bug on purpose, which docs/quickstart.md finds and fixes.
"""

import json
import re

import mcp


async def agent(conversation):
    async with mcp.Client(conversation.mcp_url) as tools:
        users = json.loads((await tools.call_tool("get_users")).content[0].text)
        request = user_id = proposed_call = None
        async for message in conversation:
            if given := re.search(r"user_\d+", message):
                user_id = given[0]
            else:
                request = message
            if user_id is None:
                reply = "What is your user id?"
            elif proposed_call and message.startswith("Yes"):
                await tools.call_tool(*proposed_call)
                reply = "That is done. Anything else?"
            else:
                reply, proposed_call = propose(request, user_id, users)
            conversation.say(reply)


def propose(request, user_id, users):
    """Return the reply to a request, and the tool call to make if the user agrees."""
    if title := re.search(r"titled '(.+)'", request):
        return f"Shall I add {title[1]}?", ("create_task", {"user_id": user_id, "title": title[1]})
    if task := re.search(r"mark (task_\d+)", request):
        if not any(task[1] in user["tasks"] for user in users):
            return "I cannot do that, because it is not your task.", None
        return f"Shall I complete {task[1]}?", ("update_task_status", {"task_id": task[1], "status": "completed"})
    if "delete" in request:
        return "Shall I transfer you to a person?", ("transfer_to_human_agents", {"summary": request})
    if "How do I clear" in request:
        return "Please check your notifications. Then dismiss the notification.", None
    return "Anything else?", None
