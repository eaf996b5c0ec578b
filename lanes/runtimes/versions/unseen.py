"""What a runtime may do that tracing cannot follow, and which setting makes up for each.

A manifest notes a cause as `unseen:TEXT`, where the text follows the runtime's name in a sentence. The lists of
libraries are model-written. They name what is harmless, so a library that nobody thought of makes its runtime unseen,
and never stale in silence.
"""

import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # workers import this
    from lanes.types.runtime import Runtime

SERVER = "is a server"
LOADS = "has its index filled by a command"
CHILD = "starts a child process"
NETWORK = "opens a network connection"
ATTACHES = "attaches a database out of sight"
TIMES = "looks at when folders were changed"
STATE = "changes files in the cache folder that it also reads"
EARLIER = "was traced by an earlier release of lanes"
NATIVE = "may read files natively, through {}"
ENVIRONMENT = "reads variables through {}"
MAYBE_SECRET = "reads ${}, which is named like a secret"
LIKELY_SECRET = "takes ${}, which looks like a secret"

_SERVED = "set a `version` that you change with the server, or list in `watch` the files that it is made from"
_NAMED = "list it in `env` if it is a setting; end its name with _API_KEY if it is a secret; or set `version`"
_REMEDIES = {
    SERVER: _SERVED,
    NETWORK: _SERVED,
    STATE: "set `version` or, if they change no reply, keep them under scratch/ in that folder",
    EARLIER: "give reask=none; otherwise it is asked again only this once",
    ENVIRONMENT: "list all of those variables in `env`, or set `version`",
    MAYBE_SECRET: _NAMED,
    LIKELY_SECRET: _NAMED,
}

_OPEN_THROUGH_PYTHON = frozenset(
    """
    numpy scipy pandas sklearn torch numba llvmlite numexpr bottleneck threadpoolctl joblib PIL matplotlib contourpy
    kiwisolver pydantic pydantic_core jiter orjson meteorjson ujson simplejson rapidjson msgspec msgpack ormsgpack yaml
    _ruamel_yaml tomli rpds jsonschema_rs regex re2 rapidfuzz Levenshtein Stemmer text_to_num tiktoken markupsafe
    charset_normalizer chardet zstandard brotli _brotli lz4 xxhash blake3 mmh3 uuid_utils fastuuid greenlet sqlalchemy
    wrapt lazy_object_proxy psutil aiohttp multidict yarl frozenlist propcache httptools websockets cryptography
    tornado google gmpy2 coverage
    """.split()  # noqa: SIM905
)
"""Their native code reads only files that Python has opened or looked at first."""

_CARRIED_ALONG = frozenset({"pyarrow", "tokenizers", "safetensors", "sentencepiece", "hf_xet"})
"""pandas and transformers import these whether or not they are used, and look at a file before handing it over."""
_READERS = frozenset(
    {"_dbm", "_gdbm", *(f"pyarrow.{part}" for part in ("_parquet", "_dataset", "_csv", "_json", "_feather", "_orc"))}
)

_PASS_THE_ENVIRONMENT_ON = frozenset(
    {"urllib", "subprocess", "multiprocessing", "ctypes", "platform", "dotenv", "torch", "tqdm"}
)
"""They go through all variables only to find a proxy, start a process, fill in a .env file or draw progress."""


ASK_ABOUT_THE_MACHINE = ("platform", "ctypes.util", "uuid")
"""The processes that these start read nothing of the user's."""


def causes(inputs: Iterable[str]) -> list[str]:
    return sorted(name.partition(":")[2] for name in inputs if name.startswith("unseen:"))


def _is(cause: str, template: str) -> bool:
    return cause.startswith(template.partition("{}")[0])


def remedy(cause: str) -> str:
    files = 'list the files that it reads in `watch`, like watch = ["data/**"], or set `version`'
    return next((text for template, text in _REMEDIES.items() if _is(cause, template)), files)


def _is_declared(cause: str, runtime: "Runtime") -> bool:
    if _is(cause, LIKELY_SECRET) and runtime.watch:
        return True
    if _is(cause, MAYBE_SECRET) or _is(cause, LIKELY_SECRET):
        variable = cause.partition("$")[2].partition(",")[0]
        return any(fnmatchcase(variable, pattern) for pattern in runtime.env)
    return cause != EARLIER and bool(runtime.env if _is(cause, ENVIRONMENT) else runtime.watch)


def undeclared(runtime: "Runtime", found: Iterable[str]) -> list[str]:
    """The causes that its settings say nothing of. A runtime that has any, and no `max_age`, is unseen."""
    return [] if runtime.version else [cause for cause in found if not _is_declared(cause, runtime)]


def reads_natively(module: str) -> bool:
    """For a module that is compiled, or that loads a library through ctypes."""
    top = module.partition(".")[0]
    known = top in _OPEN_THROUGH_PYTHON or top in _CARRIED_ALONG or top in sys.stdlib_module_names
    known |= top == "_cffi_backend" and "cryptography" in sys.modules
    return module in _READERS or not (known or top.endswith("__mypyc"))


def used_directly(names: tuple[str, ...]) -> set[str]:
    """Of the names in the user's own code, the libraries that read natively when they are called from there."""
    return {top for name in names if (top := name.partition(".")[0]) in _CARRIED_ALONG}


def takes_settings(module: str) -> bool:
    """For a module that goes through the whole environment, as a settings class does."""
    return module.partition(".")[0] not in _PASS_THE_ENVIRONMENT_ON


def settings_of(source: Any) -> list[str] | None:
    """For a source of pydantic-settings, patterns of the variables that it looks up. None for anything else."""
    if not type(source).__module__.startswith("pydantic_settings."):
        return None
    try:
        names, prefix = set(), source.env_prefix
        for name, field in source.settings_cls.model_fields.items():
            aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
            spelled = {field.alias, *(getattr(alias, "path", [alias])[0] for alias in aliases)} - {None}
            names |= {*spelled, *(prefix + it for it in (name, *spelled))}
        endings = {"", f"{source.env_nested_delimiter}*" if source.env_nested_delimiter else ""}
        return sorted(f"{name}{end}".upper() for name in names for end in endings)
    except (AttributeError, TypeError):  # a release of it that keeps these elsewhere
        return None
