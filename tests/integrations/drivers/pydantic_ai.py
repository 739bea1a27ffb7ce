import asyncio
from contextlib import asynccontextmanager

from pydantic_ai import Agent, ModelMessagesTypeAdapter
from pydantic_ai.messages import ModelResponse, PartStartEvent, TextPart, ToolCallPart
from pydantic_ai.models import CompletedStreamedResponse
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.usage import RequestUsage

from tests.integrations.driving import Driver, delivered
from tieout.integrations import NoAnswer
from tieout.integrations.pydantic_ai import GuardCapability, answer_of


class Scripted(FunctionModel):
    def __init__(self, driver):
        async def respond(messages, info):
            reply = driver.reply_to(messages)
            parts = [ToolCallPart(call.name, call.arguments, call.id) for call in reply.calls]
            if info.output_tools and reply.text.startswith("{"):
                parts.append(ToolCallPart(info.output_tools[0].name, reply.text))
            elif reply.text:
                parts.insert(0, TextPart(reply.text))
            usage = RequestUsage(input_tokens=1, output_tokens=reply.usage.output_tokens)
            return ModelResponse(parts, usage=usage, finish_reason=reply.finish)

        super().__init__(respond)

    @asynccontextmanager
    async def request_stream(self, messages, settings, parameters, run_context=None):
        whole = await self.request(messages, settings, parameters)
        yield CompletedStreamedResponse(
            whole, model_request_parameters=parameters, replay_events=True
        )


class PydanticAI(Driver):
    @property
    def keeps_remarks(self):
        return self.mode in ("sync", "async")

    def build(self, model=None, **settings):
        settings = {"output_type": self.output or str, **settings}
        guarded = [GuardCapability(self.guard)]
        return Agent(model or Scripted(self), tools=self.tools, capabilities=guarded, **settings)

    async def ask(self, question, conversation=""):
        history = ModelMessagesTypeAdapter.validate_json(self.histories.get(conversation, "[]"))
        settings, events, streamed = {"message_history": history}, [], None
        try:
            if self.mode == "stream":
                async with self.agent.run_stream(question, **settings) as result:
                    events = [piece async for piece in result.stream_output(debounce_by=None)]
                    output, streamed = await result.get_output(), events[-1]
            else:
                if self.mode == "sync":
                    result = await asyncio.to_thread(self._run_sync, question, settings)
                elif self.mode == "async":
                    result = await self.agent.run(question, **settings)
                else:
                    async with self.agent.run_stream_events(question, **settings) as stream:
                        events = [event async for event in stream]
                    parts = [event.part for event in events if isinstance(event, PartStartEvent)]
                    streamed = "".join(p.content for p in parts if isinstance(p, TextPart))
                    result = events[-1].result
                output = result.output
        except NoAnswer as error:
            return delivered(None, error.answer, [])
        self.histories[conversation] = result.all_messages_json()
        return delivered(output, answer_of(result), result.all_messages(), streamed, events)

    def _run_sync(self, question, settings):
        with asyncio.Runner() as runner:  # which closes the loop that `run_sync` leaves open
            runner.get_loop()
            return self.agent.run_sync(question, **settings)
