"""Holds a model's tokens back from a graph's streams, and later gives them the checked reply."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers._streaming import _StreamingCallbackHandler


@contextmanager
def unstreamed() -> Iterator[None]:
    """Hides the model from the streams. Tracers still see it."""
    token = var_child_runnable_config.set(_config(for_streams=False))
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def replay(message: AIMessage, model: BaseChatModel) -> None:
    """Gives the streams what a model would, since their readers look for its chunks and events."""
    if config := _for_replay(model):
        # By this id a graph knows that it has sent the message.
        message.id = _Replay(message=message, cache=False).invoke([], config).id


async def areplay(message: AIMessage, model: BaseChatModel) -> None:
    if config := _for_replay(model):
        message.id = (await _Replay(message=message, cache=False).ainvoke([], config)).id


def _for_replay(model: BaseChatModel) -> RunnableConfig | None:
    """None if nothing streams. The model's tags stay, because readers choose by them."""
    config = _config(for_streams=True)
    if not getattr(config.get("callbacks"), "handlers", None):
        return None
    return {**config, "tags": [*config.get("tags", ()), *(getattr(model, "tags", None) or ())]}


def _config(*, for_streams: bool) -> RunnableConfig:
    config = (var_child_runnable_config.get() or {}).copy()
    if isinstance(callbacks := config.get("callbacks"), BaseCallbackManager):
        config["callbacks"] = chosen = callbacks.copy()
        for handler in callbacks.handlers:
            if isinstance(handler, _StreamingCallbackHandler) != for_streams:
                chosen.remove_handler(handler)
    return config


class _Replay(BaseChatModel):
    message: AIMessage

    @property
    def _llm_type(self) -> str:
        return "tieout"

    def _generate(self, *_: Any, **__: Any) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=self.message.model_copy())])

    def _stream(self, *_: Any, **__: Any) -> Iterator[ChatGenerationChunk]:
        fields = {name: value for name, value in self.message if name != "type"}
        yield ChatGenerationChunk(message=AIMessageChunk(**fields, chunk_position="last"))
