"""What is known of the libraries that a runtime may use. The lists are model-written.

They name what is harmless, so a library that nobody thought of makes its runtime unseen, and never stale in silence.
"""

import sys
from typing import Any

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
