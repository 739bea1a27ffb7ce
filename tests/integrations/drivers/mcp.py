"""MCP has no model loop, so this driver is the loop that a host would write."""

import asyncio
from functools import wraps

from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from tests.integrations.driving import Driver, delivered
from tieout.integrations.exchange import is_replaced
from tieout.integrations.mcp import GuardedSession
from tieout.run import Message


def telling(function):
    """A server hides the cause of any other exception."""

    @wraps(function)
    def tool(**arguments):
        try:
            return function(**arguments)
        except Exception as error:
            raise ToolError(f"{type(error).__name__}: {error}") from error

    return tool


class MCP(Driver):
    def build(self):
        server = MCPServer("desk")
        for tool in self.tools:
            server.tool()(telling(tool))
        return server

    async def ask(self, question, conversation=""):
        steps = [*self.histories.get(conversation, ()), Message(role="user", text=question)]

        async def draft():
            while True:
                turn.before_model()
                reply = self.reply_to(steps)
                if not reply.calls:
                    steps.append(Message(role="assistant", text=reply.text))
                    return reply.text
                made = (session.call_tool(call.name, call.arguments) for call in reply.calls)
                results = await asyncio.gather(*made, return_exceptions=True)
                turn.before_model()
                for call, result in zip(reply.calls, results, strict=True):
                    ending = {"output": result.content[0].text, "is_error": result.is_error}
                    steps.append(call.model_copy(update=ending))

        async def repair(feedback):
            steps.append(Message(role="user", text=feedback))
            return await draft()

        session = GuardedSession(Client(self.agent), self.guard)
        async with session, self.guard.turn(steps) as turn:
            await turn.afinish(await draft(), repair=repair)
        answer = turn.answer
        self.histories[conversation] = answer.history
        output = answer.text
        if self.output:
            output = None if is_replaced(answer) else self.output.model_validate_json(output)
        return delivered(output, answer, answer.history)
