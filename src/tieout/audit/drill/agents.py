"""The user's agent: found by name, and run where a hang cannot hold up the drill."""

import asyncio
import importlib
import inspect
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextvars import Context, copy_context
from functools import partial
from operator import attrgetter
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

from tieout.errors import InputError
from tieout.guard import Agent
from tieout.models import Model

_TIME_TO_CANCEL = 0.5  # seconds
_Job = tuple[Callable[[], Any], Context, float | None, Future[Any]]


class Hung(Exception):
    """The agent gave no answer in time."""


class Loaded(NamedTuple):
    ask: Callable[[str], Any]
    name: str
    model: Model | None


class Worker:
    """One thread and one event loop for the import and every trial, since a connection or a client
    that is made once may be tied to either. A thread that hangs is left behind."""

    def __init__(self) -> None:
        self.abandoned: list[Thread] = []
        self._start()

    def run(self, function: Callable[[], Any], timeout: float | None = None) -> Any:
        future: Future[Any] = Future()
        self._jobs.put((function, copy_context(), timeout, future))
        try:
            future.exception(timeout and timeout + _TIME_TO_CANCEL)
        except TimeoutError:
            self.abandoned.append(self._thread)
            self.close()
            self._start()
            raise Hung from None
        return future.result()

    def close(self) -> None:
        self._jobs.put(None)

    def _start(self) -> None:
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._thread = Thread(target=_serve, args=(self._jobs,), daemon=True)
        self._thread.start()


def load_agent(agent: Any, model: Model | None) -> Loaded:
    """`agent` is a callable, an `Agent`, or `MODULE:NAME` for either."""
    if isinstance(agent, str):
        name, agent = agent, _imported(agent)
    else:
        own_name = getattr(agent, "__qualname__", type(agent).__name__)
        name = f"{getattr(agent, '__module__', '')}:{own_name}"
    if isinstance(agent, Agent):
        limit = agent.max_model_calls
        agent = Agent(model or agent.model, agent.guard, system=agent.system, max_model_calls=limit)
        return Loaded(agent.run, name, agent.model)
    if not callable(agent):
        raise InputError(f"{name} is not callable; name a function that takes the question")
    signature, given = inspect.signature(agent), {"model": model} if model else {}
    if model and "model" not in signature.parameters:
        raise InputError(f"{name} has no parameter `model`, so it cannot be given {model.name}")
    try:
        signature.bind("", **given)
    except TypeError as error:
        raise InputError(f"{name} must take just the question, as text: {error}") from None
    default = getattr(signature.parameters.get("model"), "default", None)
    owner = getattr(agent, "__self__", None)
    known = owner.model if isinstance(owner, Agent) else default
    return Loaded(partial(agent, **given), name, model or (known if _is_model(known) else None))


def _is_model(given: Any) -> bool:
    return hasattr(given, "complete") and isinstance(getattr(given, "name", None), str)


def _imported(spec: str) -> Any:
    module, _, name = spec.rpartition(":")
    if not module or not name:
        raise InputError(f"{spec}: write the agent as MODULE:NAME, such as my_agent:answer")
    folders = [Path.cwd()]  # where an installed command does not look
    if module.endswith(".py"):
        file = Path(module).resolve()
        if not file.is_file():
            raise InputError(f"{module}: no such file")
        # First, as for a script: another folder may well have an `agent.py` too.
        sys.path.insert(0, str(file.parent))
        module = file.stem
        if getattr(sys.modules.get(module), "__file__", str(file)) != str(file):
            raise InputError(f"{spec}: another module is called {module}; name it by its package")
    sys.path += [str(folder) for folder in folders if str(folder) not in sys.path]
    try:
        return attrgetter(name)(importlib.import_module(module))
    except (Exception, SystemExit) as error:  # importing runs the user's code
        raise InputError(f"{spec}: {type(error).__name__}: {error}") from None


def _serve(jobs: SimpleQueue[_Job | None]) -> None:
    with asyncio.Runner() as runner:
        while job := jobs.get():
            function, context, timeout, future = job
            try:
                value = context.run(_in_full, function)
                if isinstance(value, Awaitable | AsyncIterator):
                    value = runner.run(_awaited(value, timeout), context=context)
                future.set_result(value)
            except BaseException as error:  # an agent may call `sys.exit`
                future.set_exception(error)


def _in_full(function: Callable[[], Any]) -> Any:
    value = function()
    return _joined(list(value)) if isinstance(value, Iterator) else value


async def _awaited(value: Awaitable[Any] | AsyncIterator[Any], timeout: float | None) -> Any:
    limit = asyncio.timeout(timeout)
    try:
        async with limit:
            if isinstance(value, Awaitable):
                return await value
            return _joined([piece async for piece in value])
    except TimeoutError:
        if limit.expired():
            raise Hung from None
        raise


def _joined(pieces: list[Any]) -> Any:
    """A stream of text is the answer, and any other stream is the conversation."""
    return "".join(pieces) if all(isinstance(piece, str) for piece in pieces) else pieces
