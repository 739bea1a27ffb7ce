import asyncio
import json

from agents import Agent, FunctionTool, SQLiteSession, Usage, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from tests.integrations.driving import Driver, delivered
from tieout.integrations import NoAnswer
from tieout.integrations.openai_agents import GuardedRunner, answer_of

_MAX_REQUESTS = 12


def scripted(driver):
    def respond(request):
        reply = driver.reply_to(request.input)
        output = [function_call(c.name, json.dumps(c.arguments), call_id=c.id) for c in reply.calls]
        if reply.text:
            status = "completed" if reply.finish == "stop" else "incomplete"
            message = assistant_message(reply.text, item_id=f"msg_{len(request.input)}")
            output.insert(0, message.model_copy(update={"status": status}))
        return ModelStep(output, Usage(requests=1, output_tokens=reply.usage.output_tokens))

    return ScriptedModel([ModelStep.respond(respond)] * _MAX_REQUESTS)


class OpenAIAgents(Driver):
    def build(self, **settings):
        tools = [t if isinstance(t, FunctionTool) else function_tool(t) for t in self.tools]
        settings = {"model": scripted(self), "output_type": self.output, **settings}
        return Agent("desk", tools=tools, **settings)

    async def ask(self, question, conversation=""):
        if conversation not in self.histories:
            self.histories[conversation] = SQLiteSession(conversation)
        session, runner = self.histories[conversation], GuardedRunner(self.guard)
        events, streamed = [], None
        try:
            if self.mode == "sync":
                result = await asyncio.to_thread(self._run_sync, runner, question, session)
            elif self.mode == "async":
                result = await runner.run(self.agent, question, session=session)
            else:
                result = runner.run_streamed(self.agent, question, session=session)
                every = [event async for event in result.stream_events()]
                raw = [event.data for event in every if event.type == "raw_response_event"]
                streamed = "".join(e.delta for e in raw if e.type == "response.output_text.delta")
                events = [*raw, *(event.item.raw_item for event in every if hasattr(event, "item"))]
        except NoAnswer as error:
            return delivered(None, error.answer, [])
        history = await session.get_items()
        return delivered(result.final_output, answer_of(result), history, streamed, events)

    def _run_sync(self, runner, question, session):
        with asyncio.Runner() as loop:  # which closes the loop that `run_sync` leaves open
            loop.get_loop()
            return runner.run_sync(self.agent, question, session=session)
