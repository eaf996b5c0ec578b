"""The `transformers` kind: a local model, by name or folder. Only its worker imports torch."""

import os
from importlib.util import find_spec
from pathlib import Path

from lanes.errors import LanesError
from lanes.runtimes.chat import CHAT_DEFAULTS, CHAT_SHAPES
from lanes.runtimes.kinds import in_a_worker
from lanes.runtimes.settings import TEXT, Kind, Launch, whole_number
from lanes.runtimes.versions.observer import Observer
from lanes.system.masking import mask
from lanes.system.text import clip
from lanes.types.runtime import Runtime

_PACKAGES = ("torch", "transformers", "tokenizers")


def _folder(runtime: Runtime, root: str) -> str | None:
    model = runtime.own["model"]
    folder = os.path.join(root, os.path.expanduser(model))
    if os.path.isfile(os.path.join(folder, "config.json")):
        return os.path.normpath(folder)
    if model.startswith((".", "/", "~")) or os.path.isdir(folder):
        raise LanesError(
            f'{runtime.where}: `model` is "{model}", but there is no config.json there; '
            "name a folder that save_pretrained() wrote (from the project's root), or a model on the Hugging Face Hub"
        )
    return None


def _commit(runtime: Runtime) -> str:
    """The commit that `revision` means on this machine. It names the weights before they have been downloaded."""
    import huggingface_hub as hub

    model, revision = runtime.own["model"], runtime.own["revision"]
    try:
        config = hub.try_to_load_from_cache(model, "config.json", revision=revision)
        if not isinstance(config, str):
            config = hub.hf_hub_download(model, "config.json", revision=revision)
    except Exception as error:  # the errors of the hub and of its HTTP client have no base in common
        reason = clip(mask(str(error).strip().partition("\n")[0]), 200)
        raise LanesError(
            f'{runtime.where}: "{model}" is no folder here, and the Hugging Face Hub did not supply it ({reason}); '
            "check `model` and `revision`, the network and, for a gated model, HF_TOKEN"
        ) from None
    return Path(config).parent.name


def _ingredients(runtime: Runtime, observer: Observer) -> dict[str, str]:
    for package in _PACKAGES:
        if find_spec(package) is None:
            raise LanesError(
                f"{runtime.where}: this kind needs {package}; install lanes with its `transformers` extra, "
                "as in pip install '.[transformers]'"
            )
    parts = observer.inputs("package", _PACKAGES)
    folder = _folder(runtime, observer.root)
    if folder is None:
        return {**parts, "the model's commit": _commit(runtime)}
    # Loading reads no other folder than these, and a training run keeps its checkpoints in others.
    found = [*Path(folder).glob("[!.]*"), *Path(folder).glob("additional_chat_templates/*")]
    inside = os.path.join(observer.root, "")
    return parts | observer.inputs("file", (str(path).removeprefix(inside) for path in found if path.is_file()))


def _launch(runtime: Runtime, root: Path) -> Launch:
    folder = _folder(runtime, str(root))
    exact = {"model": folder, "revision": None} if folder else {"revision": _commit(runtime)}
    launch = in_a_worker(runtime, root, {**runtime.own, **exact}, runtime.own["batch_size"])
    environment = {"HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    if runtime.workers > 1 and "OMP_NUM_THREADS" not in os.environ:  # or each worker would take every core
        environment["OMP_NUM_THREADS"] = str(max(1, (os.cpu_count() or 1) // runtime.workers))
    return launch._replace(environment=environment)


def _check(runtime: Runtime) -> None:
    if runtime.concurrency != 1:
        raise LanesError(f"{runtime.where}: a local model works in batches; set `batch_size` instead of `concurrency`")


KIND = Kind(
    shapes={
        **CHAT_SHAPES,
        "revision": TEXT,
        "device": TEXT,
        "batch_size": whole_number(1, 1024),
    },
    defaults={**CHAT_DEFAULTS, "revision": "main", "max_tokens": 256, "device": "cpu", "batch_size": 8},
    launch=_launch,
    ingredients=_ingredients,
    inert=frozenset({"batch_size", "revision"}),  # the commit stands for the revision
    signals=frozenset(),
    check=_check,
)
