"""The files that `lanes init` writes, and the settings that it writes for each kind of runtime."""

from pathlib import Path
from typing import NamedTuple


def template(name: str) -> bytes:
    return (Path(__file__).parent / f"{name.lstrip('.')}.txt").read_bytes()


class Starter(NamedTuple):
    settings: str
    """Lines that begin with # are the usual next ones."""
    to_do: str
    """What only the user knows."""


STARTERS = {
    "python": Starter(
        """\
target = "app:answer"    # module:name of a function of the text, or of a chain with `invoke`
# reply = "result.text"    # where the text is, if it returns more than a text or a message
# input = { question = "{text}" }    # if it takes more than the text
# input = { question = "{text}", folder = "{documents}" }    # for a lane of documents: the folder to answer from
""",
        "set `target` to your function or chain",
    ),
    "http": Starter(
        """\
url = "http://127.0.0.1:8000/chat"
body = { message = "{text}" }    # also "{messages}", or "{conversation}" for a session's id
reply = "answer"    # the JMESPath of the text; `lanes try` shows the response's shape if it is wrong
# headers = { Authorization = "Bearer {env:APP_KEY}" }
# load = ["python", "ingest.py", "{documents}"]    # for a lane of documents; it puts FALSE facts in a scratch index
# deterministic = false    # if its replies vary
# version = "1"    # with it, replies are reused until you change it; without, every build asks again
""",
        "set `url`, and fit `body` and `reply` to your service's JSON",
    ),
    "openai": Starter(
        """\
base_url = "http://127.0.0.1:8080/v1"
model = "my-model"
deterministic = false    # temperature 0 does not make most servers repeat themselves
# api_key_env = "MY_KEY"
# concurrency = 8
# version = "1"    # with it, replies are reused until you change it; without, every build asks again
""",
        "set `base_url` and `model`",
    ),
    "transformers": Starter(
        """\
model = "HuggingFaceTB/SmolLM2-135M-Instruct"    # a name on the Hugging Face Hub, or a folder
""",
        "set `model`",
    ),
    "recorded": Starter(
        """\
file = "replies.csv"    # rows of id (or question) and reply; `lanes export LANE FILE` writes one to fill in
# lanes = ["faq"]    # the lanes that the file answers
# columns = { question = "prompt", reply = "output" }    # if it has other names for them
""",
        "set `file`, and in `lanes` the lanes that it answers",
    ),
}
