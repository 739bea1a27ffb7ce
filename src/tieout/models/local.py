"""A Hugging Face chat model that runs in this process."""

import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, Self

from tieout.errors import ModelError
from tieout.extras import import_extra
from tieout.hub import folder_fault
from tieout.models.chat import (
    Json,
    as_message,
    as_text,
    chat_messages,
    chat_tools,
    fingerprint_of,
    model_errors,
    parse_arguments,
    without_reasoning,
)
from tieout.models.constraints import Constraints
from tieout.models.protocol import Reply, ToolSpec, Usage
from tieout.run import Message, Step, ToolCall

_MAX_TOKENS = 512
_CALL_TAG = "<tool_call>"
_CALL = re.compile(rf"{_CALL_TAG}(.*?)(?:</tool_call>|\Z)", re.S)


class LocalModel:
    """`model` is a name on the hub, or a folder. `options` go to `generate`; the default is greedy.

    `calls_tools` is true where the model's chat template writes calls in `<tool_call>` tags.
    """

    def __init__(self, model: str, **options: Any) -> None:
        self.name = f"local:{model}"
        self._options = {"do_sample": False, "max_new_tokens": _MAX_TOKENS, **options}
        self._torch = import_extra("torch", "local")
        transformers = import_extra("transformers", "local")
        if fault := folder_fault(model):
            raise ModelError(f"{self.name} cannot be loaded: {fault}")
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
        self._constraints: Constraints | None = None
        listed = self._model.generation_config.eos_token_id
        endings = [
            self._tokenizer.eos_token_id,
            *(listed if isinstance(listed, list) else [listed]),
        ]
        self._endings = [token for token in endings if token is not None]
        revision = getattr(self._model.config, "_commit_hash", None) or _files_in(Path(model))
        self.fingerprint = fingerprint_of(revision, self._options)

    def _single_try(self, timeout: float) -> Self:
        """The same model, which gives up on a reply after so many seconds of its own work."""
        model = copy(self)
        model._options = {"max_time": timeout, **self._options}
        return model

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
            if schema is not None and not tools and self._can_constrain(options):
                self._constraints = self._constraints or Constraints(self._tokenizer, self._endings)
                options["logits_processor"] = [self._constraints.for_schema(schema)]
            text, usage, cut_off = self._generate(messages, tools, options)
        text = without_reasoning(text)
        calls = tuple(map(_read_call, _CALL.findall(text))) if tools else ()
        said = _CALL.sub("", text) if calls else text
        return Reply(said.strip(), calls, usage, "length" if cut_off else "stop")

    def _can_constrain(self, options: Json) -> bool:
        """Where it cannot, the model is only asked to keep to the schema."""
        is_plain = options.get("num_beams", 1) == 1 and "logits_processor" not in options
        return bool(is_plain and self._tokenizer.is_fast and find_spec("llguidance"))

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
        started = time.monotonic()
        with self._torch.inference_mode():
            output = self._model.generate(**inputs, **options | {"max_new_tokens": limit})
        written = output[0, length:].tolist()
        has_ended = written[-1] in self._endings
        if not has_ended and time.monotonic() - started >= (options.get("max_time") or math.inf):
            raise ModelError(
                f"{self.name} timed out after {options['max_time']:g} s", retryable=True
            )
        cut_off = len(written) >= limit and not has_ended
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


def _files_in(folder: Path) -> list[tuple[str, int, int]]:
    """A model in a folder can be trained again under the same name."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]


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
