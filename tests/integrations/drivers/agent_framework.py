from collections import defaultdict
from functools import cached_property

from agent_framework import (
    Agent,
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    Content,
    FunctionInvocationLayer,
    Message,
)

from tests.integrations.driving import Driver, delivered
from tieout.integrations import NoAnswer
from tieout.integrations.agent_framework import GuardMiddleware, answer_of


class Scripted(FunctionInvocationLayer, ChatMiddlewareLayer, BaseChatClient):
    def __init__(self, driver):
        super().__init__()
        self.driver, self.options = driver, []

    def _inner_get_response(self, *, messages, stream, options, **_):
        self.options.append(options)
        form = options.get("response_format")

        async def respond():
            reply = self.driver.reply_to(list(messages))
            calls = [
                Content.from_function_call(call.id, call.name, arguments=call.arguments)
                for call in reply.calls
            ]
            return ChatResponse(
                messages=Message("assistant", [reply.text, *calls] if reply.text else calls),
                usage_details={"output_token_count": reply.usage.output_tokens},
                finish_reason=reply.finish,
                response_format=form,
            )

        async def updates():
            for update in (await respond()).to_updates():
                yield update

        return self._build_response_stream(updates(), response_format=form) if stream else respond()


class AgentFramework(Driver):
    def build(self, client=None, **settings):
        middleware = [GuardMiddleware(self.guard)]
        return Agent(
            client=client or Scripted(self), tools=self.tools, middleware=middleware, **settings
        )

    @cached_property
    def sessions(self):
        return defaultdict(self.agent.create_session)

    async def ask(self, question, conversation=""):
        session, updates, streamed = self.sessions[conversation], [], None
        settings = {"session": session, "options": {"response_format": self.output}}
        try:
            if self.mode == "async":
                response = await self.agent.run(question, **settings)
            else:
                stream = self.agent.run(question, stream=True, **settings)
                updates = [update async for update in stream]
                streamed = "".join(update.text for update in updates)
                response = await stream.get_final_response()
        except NoAnswer as error:
            return delivered(None, error.answer, [])
        output = response.value if self.output else response.text
        events = [update.to_dict() for update in updates]
        return delivered(output, answer_of(response), session.to_dict(), streamed, events)
