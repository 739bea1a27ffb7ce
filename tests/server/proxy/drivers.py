"""Agents that are written with the vendors' own SDKs, and know nothing of tieout but a base URL."""

import asyncio
import inspect
import json
from abc import abstractmethod
from collections import defaultdict
from functools import cache, wraps

import anthropic
import httpx2
import openai

from tests.integrations.driving import Delivered, Driver
from tests.server.proxy.servers import wait_until
from tieout.guard.history import read_history

SETTINGS = {"api_key": "sk-test", "max_retries": 0}


@cache
def _transport():
    return httpx2.HTTPTransport()  # one for all, since each would load every root certificate


def _parameters(tool):
    names = list(inspect.signature(tool).parameters)
    properties = {name: {"type": "string"} for name in names}
    return {"type": "object", "properties": properties, "required": names}


class Conversation:
    def __init__(self):
        self.messages, self.last_id, self.unsent = [], None, 0
        self.streamed, self.events, self.headers = "", "", {}


class ProxyDriver(Driver):
    """The fixture sets `upstream` and `host`."""

    modes = ("sync", "stream")
    base = "/v1"

    def __init__(self, guard, model, tools, **options):
        super().__init__(guard, model, tools, **options)
        self._conversations = defaultdict(Conversation)
        self.upstream.otherwise = lambda request: self.reply_to(self.seen_upstream(request.body))
        self.host.mount(self.upstream.url + self.base, guard.policy, ledger=guard.ledger)

    async def ask(self, question, conversation=""):
        talk = self._conversations[conversation]
        talk.messages.append({"role": "user", "content": question})
        talk.streamed = talk.events = ""
        hooks = {"response": [lambda response: setattr(talk, "headers", response.headers)]}
        http = httpx2.Client(transport=_transport(), event_hooks=hooks, trust_env=False)
        output = await asyncio.to_thread(self.converse, self.connect(http), talk)
        return Delivered(
            output,
            talk.headers.get("x-tieout-status") or self._latest().status,
            talk.headers.get("x-tieout-run-id") or self._latest().run_id,
            read_history(talk.messages),
            talk.streamed if self.mode == "stream" else None,
            talk.events,
        )

    def _latest(self):
        """In shadow mode a stream ends before its check, so only the ledger tells of it."""
        wait_until(self.guard.ledger.search)
        return self.guard.ledger.search()[0]

    def seen_upstream(self, body):
        return body["messages"]

    def connect(self, http):
        return openai.OpenAI(base_url=f"{self.host.url}/v1", http_client=http, **SETTINGS)

    @abstractmethod
    def converse(self, client, talk):
        """The loop of one turn. It gives the text, or the parsed object."""

    def run_tool(self, name, arguments):
        (tool,) = (tool for tool in self.tools if tool.__name__ == name)
        try:
            return json.dumps(tool(**arguments))
        except Exception as error:
            return f"Error: {error}"

    def read(self, stream, talk, text_type, text_field="delta"):
        for event in stream:
            talk.events += event.model_dump_json(warnings=False)
            talk.streamed += getattr(event, text_field) if event.type == text_type else ""


class Chat(ProxyDriver):
    def converse(self, client, talk):
        tools = [
            {"name": tool.__name__, "parameters": _parameters(tool), "strict": True}
            for tool in self.tools
        ]
        asked = {"model": "scripted", "messages": talk.messages}
        asked["tools"] = [{"type": "function", "function": tool} for tool in tools]
        asked |= {"response_format": self.output} if self.output else {}
        while True:
            if self.mode == "stream":
                with client.chat.completions.stream(**asked) as stream:
                    self.read(stream, talk, "content.delta")
                    completion = stream.get_final_completion()
            else:
                send = (
                    client.chat.completions.parse if self.output else client.chat.completions.create
                )
                completion = send(**asked)
            message = completion.choices[0].message
            talk.messages.append(message.to_dict(mode="json", warnings=False))
            if not message.tool_calls:
                return message.parsed if self.output else message.content
            for call in message.tool_calls:
                result = self.run_tool(call.function.name, json.loads(call.function.arguments))
                talk.messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


class AzureChat(Chat):
    base = ""

    def connect(self, http):
        return openai.AzureOpenAI(
            azure_endpoint=self.host.url, api_version="2024-10-21", http_client=http, **SETTINGS
        )


class Responses(ProxyDriver):
    def seen_upstream(self, body):
        return self.upstream.items_of(body)

    def history(self, talk):
        return {"input": talk.messages, "store": False}

    def converse(self, client, talk):
        tools = [
            {"type": "function", "name": tool.__name__, "parameters": _parameters(tool)}
            for tool in self.tools
        ]
        asked = {"model": "scripted", "tools": tools}
        asked |= {"text_format": self.output} if self.output else {}
        while True:
            if self.mode == "stream":
                with client.responses.stream(**asked, **self.history(talk)) as stream:
                    self.read(stream, talk, "response.output_text.delta")
                    response = stream.get_final_response()
            else:
                send = client.responses.parse if self.output else client.responses.create
                response = send(**asked, **self.history(talk))
            talk.messages += [item.to_dict(mode="json", warnings=False) for item in response.output]
            talk.last_id, talk.unsent = response.id, len(talk.messages)
            calls = [item for item in response.output if item.type == "function_call"]
            if not calls:
                return response.output_parsed if self.output else response.output_text
            for call in calls:
                result = self.run_tool(call.name, json.loads(call.arguments))
                reply = {"type": "function_call_output", "call_id": call.call_id, "output": result}
                talk.messages.append(reply)


class AzureStoredResponses(Responses):
    """Sends only what is new, and leaves the rest to `previous_response_id`."""

    base, connect = "", AzureChat.connect

    def history(self, talk):
        return {"input": talk.messages[talk.unsent :], "previous_response_id": talk.last_id}


class Messages(ProxyDriver):
    base = ""

    def connect(self, http):
        return anthropic.Anthropic(base_url=self.host.url, http_client=http, **SETTINGS)

    def asked(self, talk):
        asked = {"model": "scripted", "max_tokens": 100, "messages": talk.messages}
        return asked | ({"output_format": self.output} if self.output else {})

    def take(self, message, talk):
        content = [block.to_dict(mode="json", warnings=False) for block in message.content]
        talk.messages.append({"role": "assistant", "content": content})
        if self.output:
            return message.parsed_output
        return "".join(block.text for block in message.content if block.type == "text")

    def converse(self, client, talk):
        tools = [{"name": t.__name__, "input_schema": _parameters(t)} for t in self.tools]
        while True:
            if self.mode == "stream":
                with client.messages.stream(tools=tools, **self.asked(talk)) as stream:
                    self.read(stream, talk, "text", "text")
                    message = stream.get_final_message()
            else:
                send = client.messages.parse if self.output else client.messages.create
                message = send(tools=tools, **self.asked(talk))
            output = self.take(message, talk)
            results = [
                {
                    "type": "tool_result",
                    "tool_use_id": b.id,
                    "content": self.run_tool(b.name, b.input),
                }
                for b in message.content
                if b.type == "tool_use"
            ]
            if not results:
                return output
            talk.messages.append({"role": "user", "content": results})


class ToolRunner(Messages):
    """Anthropic's own loop, which begins by asking for a thread."""

    def converse(self, client, talk):
        def as_text(tool):
            return wraps(tool)(lambda **arguments: json.dumps(tool(**arguments)))

        tools = [anthropic.beta_tool(as_text(tool)) for tool in self.tools]
        asked = {**self.asked(talk), "messages": list(talk.messages)}
        runner = client.beta.messages.tool_runner(
            tools=tools, stream=self.mode == "stream", **asked
        )
        for message in runner:
            if self.mode == "stream":
                self.read(message, talk, "text", "text")
                message = message.get_final_message()
            output = self.take(message, talk)
            if results := runner.generate_tool_call_response():
                talk.messages.append(results)
        return output
