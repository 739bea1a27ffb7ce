"""A Hugging Face chat model that runs in this process."""

import re
from collections.abc import Iterator, Mapping, Sequence
from threading import Lock
from typing import Any

from tieout.errors import ModelError
from tieout.extras import import_extra
from tieout.models.chat import (
    Json,
    as_message,
    as_text,
    chat_messages,
    chat_tools,
    model_errors,
    parse_arguments,
)
from tieout.models.protocol import Reply, ToolSpec, Usage
from tieout.run import Message, Step, ToolCall

_MAX_TOKENS = 512
_CALL_TAG = "<tool_call>"
_CALL = re.compile(rf"{_CALL_TAG}(.*?)(?:</tool_call>|\Z)", re.S)
_REASONING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)


class LocalModel:
    """`model` is a name on the hub, or a folder. `options` go to `generate`; the default is greedy.

    `calls_tools` is true where the model's chat template writes calls in `<tool_call>` tags.
    """

    def __init__(self, model: str, **options: Any) -> None:
        self.name = f"local:{model}"
        self._options = {"do_sample": False, "max_new_tokens": _MAX_TOKENS, **options}
        self._torch = import_extra("torch", "local")
        transformers = import_extra("transformers", "local")
        with model_errors(self.name):
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(model)
            if not self._tokenizer.chat_template:
                raise ModelError(f"{self.name} has no chat template; choose an instruct model")
            on_gpu = self._torch.cuda.is_available()
            self._model = transformers.AutoModelForCausalLM.from_pretrained(
                model, dtype="auto" if on_gpu else self._torch.float32
            ).to("cuda" if on_gpu else "cpu")
        self.calls_tools = _CALL_TAG in str(self._tokenizer.chat_template)
        markers = {*self._tokenizer.all_special_tokens}
        markers |= {t.content for t in self._tokenizer.added_tokens_decoder.values() if t.special}
        self._markers = re.compile("|".join(map(re.escape, markers)) or "(?!)")
        self._lock = Lock()

    def complete(
        self,
        messages: Sequence[Step],
        *,
        tools: Sequence[ToolSpec] = (),
        schema: Mapping[str, Any] | None = None,
        max_tokens: int | None = None,
    ) -> Reply:
        if tools and not self.calls_tools:
            raise ModelError(
                f"{self.name} cannot call tools; choose a model that can, or make the calls for it "
                "with tieout.testing.ScriptedModel(..., then=model)"
            )
        if schema is not None:
            asked = f"Reply with only JSON that fits this schema: {as_text(dict(schema))}"
            messages = [*messages, Message(role="user", text=asked)]
        options = self._options | ({"max_new_tokens": max_tokens} if max_tokens else {})
        with self._lock, model_errors(self.name):
            text, usage, cut_off = self._generate(messages, tools, options)
        text = _REASONING.sub("", text)
        calls = tuple(map(_read_call, _CALL.findall(text))) if tools else ()
        said = _CALL.sub("", text) if calls else text
        return Reply(said.strip(), calls, usage, "length" if cut_off else "stop")

    def _generate(
        self, steps: Sequence[Step], tools: Sequence[ToolSpec], options: Json
    ) -> tuple[str, Usage, bool]:
        chat = chat_messages(steps, arguments_as_text=False) if self.calls_tools else _prose(steps)
        inputs = self._tokenizer.apply_chat_template(
            [self._defused(message) for message in chat],
            tools=chat_tools(tools) or None,
            add_generation_prompt=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._model.device)
        length = inputs["input_ids"].shape[1]
        window = getattr(self._model.config, "max_position_embeddings", None)
        if window and length >= window:
            raise ModelError(f"{self.name} reads {window:,} tokens, and the prompt has {length:,}")
        limit = min(options["max_new_tokens"], window - length if window else _MAX_TOKENS**2)
        with self._torch.inference_mode():
            output = self._model.generate(**inputs, **options | {"max_new_tokens": limit})
        written = output[0, length:].tolist()
        cut_off = len(written) >= limit and written[-1] != self._tokenizer.eos_token_id
        text = self._tokenizer.decode(written, skip_special_tokens=True)
        return text, Usage(length, len(written)), cut_off

    def _defused(self, value: Any) -> Any:
        """Text that spells a marker of the template must not end a message or begin one."""
        if isinstance(value, dict):
            return {key: self._defused(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._defused(item) for item in value]
        if isinstance(value, str):
            return self._markers.sub(lambda found: f"{found[0][0]} {found[0][1:]}", value)
        return value


def _prose(steps: Sequence[Step]) -> Iterator[Json]:
    """For a template that knows no tools. Some also insist that the speakers take turns."""
    last: Json | None = None
    for step in steps:
        if isinstance(step, ToolCall):
            result = f"{step.name}({as_text(step.arguments)}) returned: {as_text(step.output)}"
            message = {"role": "user", "content": result}
        else:
            message = as_message(step)
        if last and last["role"] == message["role"]:
            last["content"] += f"\n\n{message['content']}"
            continue
        if last:
            yield last
        last = message
    if last:
        yield last


def _read_call(text: str) -> ToolCall:
    call = parse_arguments(text)
    return ToolCall(
        name=str(call.get("name", "")), arguments=parse_arguments(call.get("arguments"))
    )
