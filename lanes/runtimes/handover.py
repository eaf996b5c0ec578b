"""The settings by which a runtime takes a folder of documents: `{documents}` among its own, and `load`."""

from typing import Any

from lanes.errors import LanesError
from lanes.runtimes.command import is_command
from lanes.runtimes.settings import Shape
from lanes.runtimes.versions.places import is_built_in
from lanes.runtimes.worker import placeholders
from lanes.types.runtime import Runtime

DOCUMENTS = "{documents}"
LOAD = Shape(
    lambda value: is_command(value) and any(DOCUMENTS in word for word in value),
    'a program and its arguments with the folder, like ["python", "ingest.py", "{documents}"] (no shell is used)',
)
_TEMPLATES = ("input", "body")


def _is_the_folder(text: str) -> bool:
    """Any other text in `options` is passed on as it stands, since a prompt may have such a placeholder of its own."""
    return text == DOCUMENTS or text.startswith(f"{DOCUMENTS}/")


def is_told_the_folder(runtime: Runtime) -> bool:
    options = (text for _, text in placeholders.texts(runtime.own.get("options")))
    return "documents" in placeholders.used(*map(runtime.own.get, _TEMPLATES)) or any(map(_is_the_folder, options))


def takes_a_folder(runtime: Runtime) -> bool:
    return bool(runtime.load) or is_told_the_folder(runtime)


def check(runtime: Runtime) -> None:
    if runtime.load and runtime.kind == "recorded":
        raise LanesError(
            f"{runtime.where}: a file of replies is read and not asked, so `load` would do nothing; remove it"
        )


def is_given_passages(runtime: Runtime) -> bool:
    """Whether a lane of documents puts a few sections before each question. Raises LanesError if it has no way."""
    if takes_a_folder(runtime) or runtime.kind == "recorded":
        return False
    if "system_prompt" in runtime.own:
        return True
    where = "the reference runtime" if is_built_in(runtime.own.get("target", "")) else runtime.where
    raise LanesError(
        f"{where}: a lane of documents must hand it each edition, and it has no way to take one. Use one of these, "
        "or leave that lane out of its `lanes`:\n"
        '  input = { question = "{text}", folder = "{documents}" }  # in Python; also in `options`, or a `body`\n'
        '  load = ["python", "ingest.py", "{documents}"]  # for any kind: it replaces a scratch index\n'
        '  kind = "openai" or "transformers"  # the model is given a few sections with each question\n'
        '  kind = "recorded"  # `lanes export` writes both editions'
    )


def _in_options(value: Any, folder: str) -> Any:
    if isinstance(value, dict):
        return {name: _in_options(it, folder) for name, it in value.items()}
    if isinstance(value, list):
        return [_in_options(it, folder) for it in value]
    return folder + value.removeprefix(DOCUMENTS) if isinstance(value, str) and _is_the_folder(value) else value


def with_folder(runtime: Runtime, folder: str) -> Runtime:
    """As its processes are started. Its version is that of the settings as written."""
    options = {"options": _in_options(runtime.own["options"], folder)} if "options" in runtime.own else {}
    return runtime._replace(own={**runtime.own, **options, "documents": folder})
