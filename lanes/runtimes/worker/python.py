"""The engine of the `python` kind. A target is a factory of conversations, a function of the text, or has `invoke`.

A signature does not tell a factory from a function once a decorator or a default is involved, so a call decides.
"""

import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Mapping
from functools import reduce
from importlib import import_module
from time import perf_counter
from types import AsyncGeneratorType, GeneratorType
from typing import Any, TypeVar

from lanes.errors import suggest
from lanes.runtimes.versions.journal import SAW
from lanes.runtimes.versions.observer import FUNCTION
from lanes.runtimes.worker import placeholders, returned, usual
from lanes.runtimes.worker.engine import Awaiting, Blocking, Engine, Fatal, RawReplies, Turns, notices
from lanes.runtimes.worker.exchange import Calls, reply_in
from lanes.runtimes.worker.metering import OverBudget, meter

_VARARGS_FLAG = 0x4  # inspect.CO_VARARGS, without importing inspect
_COROUTINE_FLAG = 0x80
_STREAMS = (GeneratorType, AsyncGeneratorType)
_FORMS = (
    "It must take the text and return the reply, have `invoke` or `ainvoke`, or return a fresh conversation when it is "
    "called with `options` alone"
)
_CALLED_AS_FACTORY = 'It was called with no text, to begin a conversation. If it takes the text, set input = "{text}".'
_INVOKED_WITH_TEXT = 'It was invoked with the text. If it takes a dictionary, set input = { question = "{text}" }.'

T = TypeVar("T")


class _Misfit(Exception):
    """The target is not of the form that was tried."""


def _is_async(function: object) -> bool:
    return bool(getattr(getattr(function, "__code__", None), "co_flags", 0) & _COROUTINE_FLAG)


async def _settled(value: Any) -> Any:
    return await value if isinstance(value, Awaitable) else value


class _LateLoop:
    """A lasting loop on its own thread, for a target that shows itself to be async only once it is called."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: Any = None

    async def settled(self, value: Any) -> Any:
        """Blocks the calling thread instead of yielding, so that `_finish` can run its callers."""
        if not hasattr(value, "__await__"):
            return value
        import asyncio

        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(_settled(value), self._loop).result()


def _finish(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine that never yields. No loop runs on this thread, so the user's code may start its own."""
    try:
        work.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    raise RuntimeError("it yielded")


def _find(target: str) -> Any:
    module_name, _, path = target.partition(":")
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        raise Fatal(f'`target` is "{target}", but there is no module "{error.name}" at the project\'s root') from None
    try:
        return reduce(getattr, path.split("."), module)
    except AttributeError:
        names = [name for name, value in vars(module).items() if callable(value) and not name.startswith("_")]
        raise Fatal(f'`target` is "{target}", but {module_name} has no "{path}"; {suggest(path, names)}') from None


def _has_invoke(value: object) -> bool:
    return callable(getattr(value, "invoke", None) or getattr(value, "ainvoke", None))


def _wraps_a_function(target: Any, options: Mapping[str, Any]) -> bool:
    """Whether it decorates something that needs an argument. A decorator that retries must not meet a wrong call."""
    inner = target
    while hasattr(inner, "__wrapped__"):
        inner = inner.__wrapped__
    if inner is target or not hasattr(inner, "__code__"):
        return False
    needed = inner.__code__.co_varnames[: inner.__code__.co_argcount - len(inner.__defaults__ or ())]
    return bool({*needed} - {*options, "self", "cls"})


def _is_wrong_call(error: TypeError) -> bool:
    """Raised by the call itself, or where a wrapper handed its `*args` on."""
    inner = error.__traceback__ and error.__traceback__.tb_next
    while inner and inner.tb_next:
        inner = inner.tb_next
    return not inner or bool(inner.tb_frame.f_code.co_flags & _VARARGS_FLAG and "positional argument" in str(error))


def _timed(part: object) -> tuple[object, float]:
    """A generator may yield the same dictionary again, changed."""
    return part.copy() if type(part) is dict else part, perf_counter()


async def _all_timed(stream: AsyncGenerator[Any, None]) -> list[tuple[Any, float]]:
    return [_timed(part) async for part in stream]


class _Target:
    def __init__(self, found: Any, settings: Mapping[str, Any], settled: Callable[[Any], Awaitable[Any]]) -> None:
        self._found, self._name, self._settled = found, settings["target"], settled
        self._given, self._input = settings["options"], settings.get("input")
        self._settings, self._paths = settings, settings["reply"]
        self._nested = any(isinstance(value, (list, dict)) for value in self._given.values())
        self._used = placeholders.used(self._input)
        self._is_function = self._is_async_only = False
        self._form: Callable[[Turns], Awaitable[RawReplies]] | None = None
        self._forms = [self._as_factory] if isinstance(found, type) else [self._as_factory, self._as_function]
        if self._input or _wraps_a_function(found, self._given):
            self._forms.reverse()
        if self._paths:
            self._note_function()

    def _note_function(self) -> None:
        if not self._is_function:
            notices.append({"trace": [(SAW, FUNCTION, "")]})
            self._is_function = True

    def _options(self) -> Any:
        if not self._nested:
            return self._given
        from copy import deepcopy  # or one conversation could leave state in them for the next

        return deepcopy(self._given)

    async def _as_factory(self, turns: Turns) -> RawReplies:
        try:
            made = self._found(**self._options())
            if hasattr(made, "__await__"):
                made = await self._settled(made)
        except Exception as error:
            if self._form != self._as_factory:
                is_runnable = _has_invoke(self._found) and not isinstance(self._found, type)
                if is_runnable or (isinstance(error, TypeError) and _is_wrong_call(error)):
                    raise _Misfit(str(error)) from None
                takes_any = getattr(getattr(self._found, "__code__", None), "co_flags", 0) & _VARARGS_FLAG
                if takes_any or getattr(self._found, "__defaults__", None):
                    error.add_note(_CALLED_AS_FACTORY)
            raise
        if not (callable(made) or _has_invoke(made)):
            raise _Misfit(f"it returned a {type(made).__name__}, which cannot be called")
        self._form = self._as_factory
        if self._input or not callable(made):
            self._note_function()
            return await self._put(turns, made, {})
        replies, calls = [], meter()
        for said, turn in enumerate(turns):
            calls.call(len(turns) - said)
            value = made(turn)
            value = await self._settled(value) if hasattr(value, "__await__") else value
            replies.append(await self._gathered(value) if type(value) in _STREAMS else self._of_turn(value))
        return replies

    async def _gathered(self, stream: Any) -> object:
        from lanes.runtimes.worker.events import Event
        from lanes.runtimes.worker.gathering import reply_of

        is_async = isinstance(stream, AsyncGenerator)
        parts = await self._settled(_all_timed(stream)) if is_async else map(_timed, stream)
        return reply_of([Event(*part) for part in parts], self._paths, self._settings.get("replace", ""))

    def _of_turn(self, value: object) -> object:
        if self._paths:
            return reply_in(value, self._paths)
        if type(value) is str:
            return value
        if type(value) is dict and "content" not in value and "usage" not in value:  # the usual reply
            return usual.of_reply(value)
        if returned.is_message(value):
            return reply_in(value, {})
        meter().charge(value)
        return usual.of_reply(value)

    async def _as_function(self, turns: Turns) -> RawReplies:
        return await self._put(turns, self._found, self._options())

    async def _invoke(self, runnable: Any, given: object, options: Mapping[str, Any]) -> Any:
        """`invoke` comes first, since `ainvoke` moves plain code to other threads, away from its connections."""
        if hasattr(runnable, "invoke") and not self._is_async_only:
            try:
                return await self._settled(runnable.invoke(given, **options))
            except (TypeError, NotImplementedError) as error:
                has_async_step = isinstance(error, NotImplementedError) or "synchronous" in str(error)
                if not (has_async_step and hasattr(runnable, "ainvoke")):
                    raise
                self._is_async_only = True
        return await self._settled(runnable.ainvoke(given, **options))

    async def _call(self, function: Any, given: Any, options: Mapping[str, Any]) -> Any:
        if _has_invoke(function):
            return await self._invoke(function, given, options)
        try:
            value = function(**given, **options) if isinstance(given, dict) else function(given, **options)
        except TypeError as error:
            if _is_wrong_call(error):
                raise _Misfit(str(error)) from None
            raise
        return await self._settled(value)

    async def _put(self, turns: Turns, function: Any, options: Mapping[str, Any]) -> RawReplies:
        calls = Calls(turns, self._used, self._settings)
        while not calls.finished:
            meter().call(calls.calls_left)
            value = await self._call(function, placeholders.filled(self._input or "{text}", calls.values()), options)
            if not self._form:
                if (callable(value) or _has_invoke(value)) and not (isinstance(value, str) or self._paths):
                    raise _Misfit("it returned a conversation for the text; give a factory's arguments in `options`")
                self._note_function()
                self._form = self._as_function
            calls.hear(await self._gathered(value) if type(value) in _STREAMS else reply_in(value, self._paths))
        return calls.replies

    async def converse(self, turns: Turns) -> RawReplies:
        misfits, errors = [], []
        for form in [self._form] if self._form else self._forms:
            try:
                return await form(turns)
            except OverBudget:
                raise
            except _Misfit as misfit:
                misfits.append(str(misfit))
            except Exception as error:
                if form == self._form:
                    raise
                errors.append(error)
                if form == self._as_factory:  # a factory that fails must not get a case's text as its argument
                    break
        if errors and _has_invoke(self._found) and not self._input:
            errors[0].add_note(_INVOKED_WITH_TEXT)
        raise errors[0] if errors else Fatal("\n".join([f"{self._name} cannot be asked. {_FORMS}", *misfits]))


def start(settings: Mapping[str, Any]) -> Engine:
    found = _find(settings["target"])
    if not (callable(found) or _has_invoke(found)):
        raise Fatal(f"{settings['target']} cannot be asked, being of the type {type(found).__name__}. {_FORMS}")
    if _is_async(found) or (isinstance(found, type) and _is_async(found.__call__)):
        return Awaiting(_Target(found, settings, _settled).converse)
    converse = _Target(found, settings, _LateLoop().settled).converse
    return Blocking(lambda turns: _finish(converse(turns)))
