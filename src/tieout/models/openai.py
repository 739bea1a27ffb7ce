"""OpenAI, any server that speaks its chat API, Azure OpenAI and AI Foundry."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from tieout.errors import ModelError
from tieout.extras import import_extra
from tieout.formats.parts import as_list
from tieout.models.chat import (
    chat_messages,
    chat_tools,
    from_the_api,
    model_errors,
    parse_arguments,
)
from tieout.models.hosted import HostedModel
from tieout.models.protocol import Finish, Reply, ToolSpec, Usage
from tieout.run import Step, ToolCall

_FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "refused"}
_FOUNDRY_SCOPE = "https://ai.azure.com/.default"
_AZURE_OPENAI_SCOPE = "https://cognitiveservices.azure.com/.default"
_API_VERSION = "2024-10-21"


class OpenAIModel(HostedModel):
    """`client` is your own `openai.OpenAI`; `options` go into every request, as `temperature`."""

    _vendor = "openai"

    def __init__(self, model: str, *, client: Any = None, **options: Any) -> None:
        self.name = f"{self._vendor}:{model}"
        self._options = {"model": model, **options}
        if client is None:
            openai = import_extra("openai", "openai")
            with model_errors(self.name):
                client = openai.OpenAI()
        self._client = client

    def complete(
        self,
        messages: Sequence[Step],
        *,
        tools: Sequence[ToolSpec] = (),
        schema: Mapping[str, Any] | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        request = {**self._options, "messages": list(chat_messages(messages))}
        if tools:
            request["tools"] = chat_tools(tools)
        if schema is not None:
            form = {"name": "reply", "schema": schema, "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": form}
        if max_tokens is not None:
            request["max_completion_tokens"] = max_tokens
        with model_errors(self.name):
            return _read(from_the_api(self._client.chat.completions.create(**request), self.name))


class AzureModel(OpenAIModel):
    """A deployment in AI Foundry (`PROJECT_ENDPOINT`) or Azure OpenAI (`AZURE_OPENAI_ENDPOINT`).

    It signs in with `credential`, else `AZURE_OPENAI_API_KEY` for Azure OpenAI, else
    `DefaultAzureCredential`. `deployment` defaults to `MODEL_DEPLOYMENT_NAME`.
    """

    _vendor = "azure"

    def __init__(
        self,
        deployment: str | None = None,
        *,
        credential: Any = None,
        client: Any = None,
        **options: Any,
    ) -> None:
        deployment = deployment or os.environ.get("MODEL_DEPLOYMENT_NAME")
        if not deployment:
            raise ModelError("name the deployment as azure:NAME, or set MODEL_DEPLOYMENT_NAME")
        super().__init__(deployment, client=client or _azure_client(credential), **options)


def _azure_client(credential: Any) -> Any:
    project, resource = os.environ.get("PROJECT_ENDPOINT"), os.environ.get("AZURE_OPENAI_ENDPOINT")
    if not project and not resource:
        raise ModelError("set PROJECT_ENDPOINT for AI Foundry, or AZURE_OPENAI_ENDPOINT")
    openai = import_extra("openai", "azure")
    if project:
        tokens = _tokens(credential, _FOUNDRY_SCOPE)
        return openai.OpenAI(base_url=f"{project.rstrip('/')}/openai/v1", api_key=tokens)
    version = os.environ.get("OPENAI_API_VERSION", _API_VERSION)
    if credential is None and os.environ.get("AZURE_OPENAI_API_KEY"):
        return openai.AzureOpenAI(azure_endpoint=resource, api_version=version)
    tokens = _tokens(credential, _AZURE_OPENAI_SCOPE)
    return openai.AzureOpenAI(
        azure_endpoint=resource, api_version=version, azure_ad_token_provider=tokens
    )


def _tokens(credential: Any, scope: str) -> Any:
    identity = import_extra("azure.identity", "azure")
    return identity.get_bearer_token_provider(
        credential or identity.DefaultAzureCredential(), scope
    )


def _text(content: Any) -> str:
    """Some compatible servers give a list of parts, with the model's reasoning among them."""
    if content is None or isinstance(content, str):
        return content or ""
    parts = [{"text": part} if isinstance(part, str) else part for part in as_list(content)]
    return "".join(part["text"] for part in parts if part.get("type", "text") == "text")


def _read(completion: Any) -> Reply:
    choice, usage = completion.choices[0], completion.usage
    refusal = choice.message.refusal
    return Reply(
        text=_text(choice.message.content) or refusal or "",
        calls=tuple(
            ToolCall(
                id=c.id or "", name=c.function.name, arguments=parse_arguments(c.function.arguments)
            )
            for c in choice.message.tool_calls or ()
        ),
        usage=Usage(usage.prompt_tokens or 0, usage.completion_tokens or 0) if usage else Usage(),
        finish="refused" if refusal else _FINISHES.get(choice.finish_reason, "stop"),
    )
