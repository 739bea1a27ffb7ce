import asyncio

from haystack.components.agents import Agent
from haystack.dataclasses import ChatMessage, StreamingChunk, ToolCall
from haystack.tools import Tool, create_tool_from_function

from tests.integrations.driving import Driver, delivered
from tieout.integrations import NoAnswer
from tieout.integrations.haystack import answer_of, guarded


class Scripted:
    streaming_callback = None

    def __init__(self, driver):
        self.driver = driver

    def run(self, messages, tools=None, streaming_callback=None, generation_kwargs=None):
        reply = self.driver.reply_to(messages)
        if callback := streaming_callback or self.streaming_callback:
            callback(StreamingChunk(reply.text))
        calls = [ToolCall(call.name, call.arguments, call.id) for call in reply.calls]
        usage = {"completion_tokens": reply.usage.output_tokens}
        meta = {"usage": usage, "finish_reason": reply.finish}
        return {"replies": [ChatMessage.from_assistant(reply.text or None, meta, tool_calls=calls)]}


class Haystack(Driver):
    def build(self, generator=None, **settings):
        tools = [t if isinstance(t, Tool) else create_tool_from_function(t) for t in self.tools]
        agent = Agent(chat_generator=generator or Scripted(self), tools=tools, **settings)
        return guarded(agent, self.guard)

    async def ask(self, question, conversation=""):
        saved, chunks = self.histories.get(conversation, []), []
        messages = [*map(ChatMessage.from_dict, saved), ChatMessage.from_user(question)]
        settings = {"generation_kwargs": {"response_format": self.output}} if self.output else {}
        if self.mode == "stream":
            settings["streaming_callback"] = chunks.append
        try:
            if self.mode == "async":
                result = await self.agent.run_async(messages, **settings)
            else:
                result = await asyncio.to_thread(self.agent.run, messages, **settings)
        except NoAnswer as error:
            return delivered(None, error.answer, [])
        saved = self.histories[conversation] = [message.to_dict() for message in result["messages"]]
        text = result["last_message"].text
        output = self.output.model_validate_json(text) if self.output else text
        streamed = "".join(chunk.content for chunk in chunks) if self.mode == "stream" else None
        return delivered(output, answer_of(result), saved, streamed, chunks)
