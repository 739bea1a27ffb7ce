"""A runner for the OpenAI Agents SDK that guards every agent of a run."""

import inspect
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from copy import copy
from functools import partial
from typing import Any, TypeVar

from tieout.extras import import_extra

import_extra("agents", "openai-agents")
# ruff: noqa: E402

from agents import (
    Agent,
    FunctionTool,
    GuardrailFunctionOutput,
    Model,
    ModelProvider,
    ModelResponse,
    ModelSettings,
    OutputGuardrail,
    RunConfig,
    RunContextWrapper,
    Runner,
    RunResult,
    RunResultStreaming,
)
from agents.models import get_default_model_settings
from agents.run import CallModelData, ModelInputData
from agents.tool import invoke_function_tool, set_function_tool_failure_error_function
from agents.tool_context import ToolContext

from tieout.errors import GuardError
from tieout.guard import Answer, Guard
from tieout.guard.steps import adrive, drive
from tieout.guard.structured import as_draft
from tieout.integrations import openai_items as items
from tieout.integrations.answers import NoAnswer
from tieout.integrations.calls import Call
from tieout.integrations.exchange import Exchange, View, is_replaced
from tieout.integrations.guarded_run import GuardedRun
from tieout.integrations.held_history import refuse_held_history
from tieout.integrations.hosted import Host, Use
from tieout.models.chat import parse_arguments

__all__ = ["GuardedRunner", "answer_of"]

R = TypeVar("R", RunResult, RunResultStreaming)

_HOST = Host(contexts=(RunContextWrapper,))
_WHOLE_HISTORY = "a session, or result.to_input_list()"
_ANY_MODEL = "tieout/guarded"


class GuardedRunner:
    """Use it in place of `Runner`. Its methods take the same arguments."""

    def __init__(self, guard: Guard) -> None:
        self.guard = guard

    async def run(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        run = _Run(self.guard, starting_agent, options)
        async with run.recorded_on_error():
            return run.attach(await Runner.run(starting_agent, input, **run.options))

    def run_sync(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResult:
        run = _Run(self.guard, starting_agent, options)
        try:
            return run.attach(Runner.run_sync(starting_agent, input, **run.options))
        except Exception:
            drive(run.guarded.abandon())
            raise

    def run_streamed(
        self, starting_agent: Agent[Any], input: Any, **options: Any
    ) -> RunResultStreaming:
        run = _Run(self.guard, starting_agent, options)
        result = run.attach(Runner.run_streamed(starting_agent, input, **run.options))
        own_events: Any = result.stream_events

        async def stream_events() -> AsyncIterator[Any]:
            async with run.recorded_on_error(), aclosing(own_events()) as events:
                async for event in events:
                    yield event

        vars(result)["stream_events"] = stream_events
        return result


def answer_of(result: RunResult | RunResultStreaming) -> Answer | None:
    """The answer behind a result. None if the run has paused, or is still streaming."""
    run: GuardedRun | None = vars(result).get("_tieout_run")
    return run.answer if run else None


class _Run(ModelProvider):
    """Settings belong to a run and not to an agent, so handoffs stay under the guard."""

    def __init__(self, guard: Guard, agent: Agent[Any], options: dict[str, Any]) -> None:
        refuse_held_history(options, _WHOLE_HISTORY)
        self.guard = guard
        given = options.get("run_config") or RunConfig()
        self.config: RunConfig = RunConfig(**given) if isinstance(given, dict) else given
        self.guarded, self.is_shadow = GuardedRun(guard, _HOST), guard.policy.guard.shadow
        self.messages: Sequence[Any] = ()
        self._guardrails = list(self.config.output_guardrails or ())
        self._last_check = OutputGuardrail(self._check_tool_output, "tieout")
        self._meet(agent)
        config = copy(self.config)
        config.model, config.model_provider = _ANY_MODEL, self
        config.call_model_input_filter = self._before_model
        config.output_guardrails = self._guardrails
        self.options = {**options, "run_config": config}

    def attach(self, result: R) -> R:
        vars(result)["_tieout_run"] = self.guarded
        return result

    def get_model(self, model_name: str | None) -> Model:
        chosen = self.config.model or self._agent.model
        if isinstance(chosen, Model):
            return _GuardedModel(chosen, self, ModelSettings())
        model = self.config.model_provider.get_model(chosen)
        defaults = None if chosen is None or "/" in chosen else get_default_model_settings(chosen)
        return _GuardedModel(model, self, defaults or model.get_default_model_settings())

    def _meet(self, agent: Agent[Any]) -> None:
        self._agent = agent
        # Only where it is needed, because the SDK resumes fewer runs that have a guardrail.
        if agent.tool_use_behavior != "run_llm_again" and self._last_check not in self._guardrails:
            self._guardrails.append(self._last_check)

    async def _before_model(self, data: CallModelData[Any]) -> ModelInputData:
        self._meet(data.agent)
        own = self.config.call_model_input_filter
        filtered = own(data) if own else data.model_data
        return await filtered if inspect.isawaitable(filtered) else filtered

    async def _check_tool_output(
        self, context: RunContextWrapper[Any], agent: Agent[Any], output: Any
    ) -> GuardrailFunctionOutput:
        """A tool's result may end the run, and nothing can take the place of that."""
        if self.guarded.answer is None:
            answer = await adrive(self.guarded.finish(self.messages, as_draft(output)))
            if is_replaced(answer):
                raise NoAnswer(answer)
        return GuardrailFunctionOutput(None, tripwire_triggered=False)

    @asynccontextmanager
    async def recorded_on_error(self) -> AsyncIterator[None]:
        try:
            yield
        except Exception:
            await adrive(self.guarded.abandon())
            raise

    def guarded_tool(self, tool: FunctionTool) -> FunctionTool:
        if isinstance(tool.on_invoke_tool, _Invoker):  # the request is being made again
            return tool
        if tool._agent_instance and _has_own_config(tool):
            raise GuardError(
                f"the agent behind {tool.name} would run unguarded; "
                "leave run_config out of as_tool, or call GuardedRunner in a function tool"
            )
        guarded = copy(tool)
        guarded.on_invoke_tool, guarded.timeout_seconds = _Invoker(tool, self), None
        return guarded


class _Invoker:
    def __init__(self, tool: FunctionTool, run: _Run) -> None:
        self._tool, self._run = tool, run

    async def __call__(self, context: ToolContext[Any], arguments: str) -> Any:
        # A run that is resumed has kept the tools of the run that paused.
        tool, run = self._tool, getattr(context.run_config, "model_provider", None)
        run = run if isinstance(run, _Run) else self._run
        if not run.is_shadow:  # else the model would be told only that something went wrong
            tool = set_function_tool_failure_error_function(copy(tool), None)
            tool.timeout_behavior = "raise_exception"

        invoke = partial(
            invoke_function_tool, function_tool=tool, context=context, arguments=arguments
        )

        async def handler() -> Any:
            if tool._agent_instance is None:
                context.run_config = run.config
                return await invoke()
            # An agent that is a tool runs with the settings of its call, in a turn of its own.
            nested = _Run(run.guard, tool._agent_instance, {"run_config": run.config})
            context.run_config = nested.options["run_config"]
            async with nested.recorded_on_error():
                return await invoke()

        function = getattr(tool, "__wrapped__", None)
        use = Use(tool.name, parse_arguments(arguments), context.tool_call_id, function)
        ending = await adrive(run.guarded.call(Call(use, handler)))
        return ending.native if ending.text is None else ending.text


class _GuardedModel(Model):
    def __init__(self, model: Model, run: _Run, defaults: ModelSettings | None) -> None:
        self._model, self._run, self._defaults = model, run, defaults
        for name in ("get_retry_advice", "_get_request_settings", "_cleanup_on_run_end"):
            setattr(self, name, getattr(model, name))

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_model"), name)

    def get_default_model_settings(self) -> ModelSettings | None:
        return self._defaults

    async def get_response(self, *args: Any, **kwargs: Any) -> ModelResponse:
        request = _named(Model.get_response, args, kwargs)

        async def ask(view: View) -> ModelResponse:
            return await self._model.get_response(**_as_seen(request, view))

        return await self._guarded(request, ask)

    async def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        request = _named(Model.stream_response, args, kwargs)
        stream = items.HeldStream()

        async def ask(view: View) -> ModelResponse:
            return await stream.read(self._model.stream_response(**_as_seen(request, view)))

        for event in stream.release(await self._guarded(request, ask)):
            yield event

    async def _guarded(self, request: dict[str, Any], ask: Any) -> ModelResponse:
        run, schema = self._run, request["output_schema"]
        refuse_held_history(request, _WHOLE_HISTORY)
        system = request["system_instructions"]
        run.messages = [*([{"role": "system", "content": system}] if system else ())]
        run.messages += items.listed(request["input"])
        exchange = Exchange(
            ask, items.draft, structured=bool(schema and not schema.is_plain_text())
        )
        ruling = await adrive(run.guarded.request(run.messages, exchange))
        # The runner looks up the calls of this reply in the very list that it passed.
        tools = request["tools"]
        tools[:] = [run.guarded_tool(t) if isinstance(t, FunctionTool) else t for t in tools]
        return items.response(ruling)


def _has_own_config(tool: FunctionTool) -> bool:
    resolve = getattr(tool, "_resolve_agent_tool_run_config", None)
    return resolve is not None and resolve(None) is not None


def _named(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    names = list(inspect.signature(method).parameters)[1:]
    return dict(zip(names, args, strict=False)) | kwargs


def _as_seen(request: dict[str, Any], view: View) -> dict[str, Any]:
    return request | {"input": items.as_seen(items.listed(request["input"]), view)}
