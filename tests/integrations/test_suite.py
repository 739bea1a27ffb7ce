"""Every adapter, in every mode, with its real framework and a scripted model."""

from importlib import import_module

import pytest

from tests.integrations.scenarios import InProcessScenarios, Scenarios

pytestmark = pytest.mark.heavy

# By name, because the frameworks are installed only where the heavy tests run.
DRIVERS = {
    "agent_framework": "AgentFramework",
    "haystack": "Haystack",
    "langchain": "LangChain",
    "mcp": "MCP",
    "openai_agents": "OpenAIAgents",
    "pydantic_ai": "PydanticAI",
}
ONE_MODE_EACH = [
    "agent_framework-stream",
    "haystack-async",
    "langchain-sync",
    "openai_agents-stream",
    "pydantic_ai-sync",
]
OTHER_MODES = [
    "agent_framework-async",
    "haystack-stream",
    "langchain-stream",
    "langchain-events",
    "mcp-async",
    "openai_agents-sync",
    "pydantic_ai-stream",
    "pydantic_ai-events",
]


def load(name):
    module, mode = name.split("-")
    return getattr(import_module(f"tests.integrations.drivers.{module}"), DRIVERS[module]), mode


class TestEveryMode(Scenarios):
    @pytest.fixture(params=sorted(ONE_MODE_EACH + OTHER_MODES))
    def kind(self, request):
        return load(request.param)


class TestInProcess(InProcessScenarios):
    @pytest.fixture(params=ONE_MODE_EACH)
    def kind(self, request):
        return load(request.param)
