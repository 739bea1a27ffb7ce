import asyncio
import json
from typing import Any

from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langgraph.checkpoint.memory import InMemorySaver

from tests.integrations.driving import Driver, delivered
from tieout.integrations import NoAnswer
from tieout.integrations.langchain import GuardMiddleware, answer_of

_TOKEN = "on_chat_model_stream"


class Scripted(BaseChatModel):
    driver: Any
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        reply, output = self.driver.reply_to(messages), self.driver.output
        text = reply.text
        calls = [{"name": call.name, "args": call.arguments, "id": call.id} for call in reply.calls]
        if output and text.startswith("{"):
            given = {
                "name": output.__name__,
                "args": json.loads(text),
                "id": f"out_{len(messages)}",
            }
            text, calls = "", [*calls, given]
        tokens = reply.usage
        usage = {
            "input_tokens": tokens.input_tokens,
            "output_tokens": tokens.output_tokens,
            "total_tokens": tokens.total_tokens,
        }
        ending = {"finish_reason": reply.finish}
        message = AIMessage(text, tool_calls=calls, usage_metadata=usage, response_metadata=ending)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, messages, stop=None, run_manager=None, **_):
        whole = self._generate(messages).generations[0].message
        yield ChatGenerationChunk(message=AIMessageChunk(**whole.model_dump(exclude={"type"})))


class LangChain(Driver):
    def build(self, middleware=(), model=None):
        return create_agent(
            model or Scripted(driver=self),
            self.tools,
            middleware=[*middleware, GuardMiddleware(self.guard)],
            response_format=self.output and ToolStrategy(self.output),
            checkpointer=InMemorySaver(),
        )

    async def ask(self, question, conversation=""):
        config = {"configurable": {"thread_id": f"thread {conversation}"}}
        given, events, streamed = {"messages": [("user", question)]}, [], None
        try:
            if self.mode == "sync":
                result = await asyncio.to_thread(self.agent.invoke, given, config)
            elif self.mode == "async":
                result = await self.agent.ainvoke(given, config)
            elif self.mode == "events":
                events = [event async for event in self.agent.astream_events(given, config)]
                result = events[-1]["data"]["output"]
                events = [e for e in events if e["event"] != "on_tool_error"]  # the tool's own
                chunks = [e["data"]["chunk"] for e in events if e["event"] == _TOKEN]
                streamed = "".join(chunk.text for chunk in chunks)
            else:
                modes = ["messages", "updates", "values"]
                stream = self.agent.stream(given, config, stream_mode=modes)
                events = await asyncio.to_thread(list, stream)
                messages = [chunk[0] for mode, chunk in events if mode == "messages"]
                streamed = "".join(m.text for m in messages if isinstance(m, AIMessageChunk))
                result = [chunk for mode, chunk in events if mode == "values"][-1]
        except NoAnswer as error:
            return delivered(None, error.answer, [])
        output = result["structured_response"] if self.output else result["messages"][-1].text
        saved = self.agent.get_state(config).values["messages"]
        return delivered(output, answer_of(result), saved, streamed, events)
