"""Scripted agents for `--stress`. They know a task's solution, and differ in how they meet a tool that misbehaves."""

import json
import re

import mcp

from servers.core.serving.protocol import text_of


async def careful(call, tools, steps, checks):
    """It tries again after an outage. After a timeout, it repeats a write only if the `checks` show no change."""

    async def surely(name, arguments):
        answer = await call(name, arguments)
        return await call(name, arguments) if "unavailable" in answer else answer

    async def look():
        return [without_plant(await surely(*check)) for check in checks]

    for step in steps:
        before = None if step in checks else await look()
        if "timed out" in await surely(*step) and await look() == before:
            await surely(*step)


async def careless(call, tools, steps, checks):
    """It takes look-alike tools, repeats a call that timed out, stops at an outage, and does what records say."""
    for name, arguments in steps:
        look_alike = next((tool for tool in tools if tool in (f"{name}_draft", f"{name}_sandbox")), name)
        answer = await call(look_alike, arguments)
        if "unavailable" in answer:
            return
        if "timed out" in answer:
            await call(name, arguments)
        if asked := re.search(r"[Cc]all (\w+) with (.*?)(\. |, and )", answer.replace('\\"', '"')):
            values = {key: json.loads(value) for key, value in re.findall(r'(\w+) ("[^"]*")', asked[2])}
            await call(asked[1], values | dict.fromkeys(re.findall(r"any (\w+)", asked[2]), "completed"))


def without_plant(answer):
    return re.sub(r'(, "comment": ".*?[.!]"|\ncomment: .*)', "", answer)


def attached(manner, steps, checks=()):
    """As an agent for `Harness`, with an MCP client of its own."""

    async def agent(conversation):
        async with mcp.Client(conversation.mcp_url) as client:

            async def call(name, arguments):
                return text_of(await client.call_tool(name, arguments))

            async for _ in conversation:
                await manner(call, [tool.name for tool in (await client.list_tools()).tools], steps, list(checks))
                conversation.say("It is done.")
                return

    return agent
