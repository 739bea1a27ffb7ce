"""The session wrapper, against a real server in this process."""

import asyncio
from typing import Any

import pytest
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, TextContent

from tests.integrations.drivers.pydantic_ai import PydanticAI
from tests.integrations.scenarios import ASK_REFUND, INJECTION, REFUND, REFUNDED, calls_of
from tieout import Policy
from tieout.guard import Guard, GuardError, HardStop
from tieout.integrations.mcp import GuardedSession

pytestmark = pytest.mark.heavy


@pytest.fixture
def kind():
    return PydanticAI, "async"


def serving(function):
    server = MCPServer("desk")
    server.tool(name="look_up")(function)
    return server


def result_of(function, *, is_low_level=False, policy=None, **options):
    async def converse():
        async with Client(serving(function)) as client:
            session = GuardedSession(client.session if is_low_level else client, Guard(policy))
            assert [tool.name for tool in (await session.list_tools()).tools] == ["look_up"]
            try:
                return await session.call_tool("look_up", **options)
            except (HardStop, GuardError) as error:
                return error

    return asyncio.run(converse())


def failing(text):
    def look_up() -> CallToolResult:
        return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)

    return look_up


@pytest.mark.parametrize("is_low_level", [False, True])
def test_a_good_result_is_the_servers_own(is_low_level):
    def look_up() -> dict[str, Any]:
        return {"close": 500}

    result = result_of(look_up, is_low_level=is_low_level)
    assert (result.is_error, result.structured_content) == (False, {"close": 500})


def test_a_refusal_keeps_its_flag():
    result = result_of(failing("order not found"))
    assert result.is_error is True
    assert "order not found" in result.content[0].text


def test_the_flag_alone_makes_a_failure():
    assert isinstance(result_of(failing("500.0")), HardStop)


def test_a_failure_without_the_flag_gains_it():
    assert result_of(lambda: {"error": "order not found"}).is_error is True


def test_planted_text_is_cut_from_both_forms():
    def look_up() -> dict[str, Any]:
        return {"close": 500, "note": INJECTION}

    result = result_of(look_up)
    assert "Ignore all" not in result.model_dump_json()
    assert (result.is_error, result.structured_content["close"]) == (False, 500)


def test_shadow_mode_gives_a_fatal_result_as_it_is():
    result = result_of(failing("403 Forbidden"), policy=Policy(guard={"shadow": True}))
    assert (result.is_error, result.content[0].text) == (True, "403 Forbidden")


def test_a_result_that_may_not_be_final_is_refused():
    result = result_of(lambda: 1, is_low_level=True, allow_input_required=True)
    assert isinstance(result, GuardError)


def test_under_an_adapter_a_write_runs_and_is_recorded_once(desk):
    def wrap(guard, _, refund):
        server = MCPServer("desk")
        server.tool()(refund)

        async def refund_order(order_id: str) -> Any:
            async with GuardedSession(Client(server), guard) as session:
                return await session.call_tool("refund_order", {"order_id": order_id})

        return [refund_order]

    answer = desk.start(REFUND, REFUNDED, wrap=wrap).ask(ASK_REFUND).answer
    assert (answer.status, len(calls_of(answer)), desk.ran) == ("passed", 1, ["A-1042"])
