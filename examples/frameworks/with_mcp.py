"""An MCP client under the guard, in your own loop. It needs openai, OPENAI_API_KEY and MODEL."""

import asyncio
import json
import os

from mcp import Client
from mcp.server.mcpserver import MCPServer
from openai import AsyncOpenAI

from tieout.guard import Guard
from tieout.integrations.mcp import GuardedSession

MODEL = os.environ["MODEL"]
server = MCPServer("prices")


@server.tool()
def get_close(ticker: str) -> dict:
    """The last closing price of a stock."""
    return {"ticker": ticker, "close": 500.0}


async def main() -> None:
    guard, messages = Guard(), [{"role": "user", "content": "Where did META close?"}]

    async def draft(feedback: str = "") -> str:
        messages.extend([{"role": "user", "content": feedback}] if feedback else [])
        while True:
            turn.before_model()
            reply = await openai.chat.completions.create(
                model=MODEL, messages=messages, tools=tools
            )
            messages.append(message := reply.choices[0].message)
            if not message.tool_calls:
                return message.content
            for call in message.tool_calls:
                result = await session.call_tool(
                    call.function.name, json.loads(call.function.arguments)
                )
                text = result.content[0].text
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})

    async with AsyncOpenAI() as openai, GuardedSession(Client(server), guard) as session:
        tools = [
            {"type": "function", "function": {"name": tool.name, "parameters": tool.input_schema}}
            for tool in (await session.list_tools()).tools
        ]
        async with guard.turn(messages) as turn:
            await turn.afinish(await draft(), repair=draft)
    print(turn.answer.status, "-", turn.answer.text)


asyncio.run(main())
