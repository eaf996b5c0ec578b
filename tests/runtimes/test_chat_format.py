"""What a local model's chat template and special tokens may do to a prompt and a reply."""

import re
from datetime import datetime
from importlib.util import find_spec

import pytest
from driver import require
from runtimes.tiny_models import tokenizer

from lanes.runtimes.worker.engine import Failed
from lanes.text.reasoning import without_reasoning

pytestmark = [pytest.mark.slow, pytest.mark.models]


@pytest.fixture(autouse=True)
def _installed():
    require(find_spec("transformers"), "the transformers extra")


def chat_format(words):
    from lanes.runtimes.worker.chat_format import ChatFormat

    return ChatFormat(words)


def messages(text):
    roles = {"s": "system", "u": "user", "a": "assistant"}
    return [{"role": roles[word[0]], "content": word} for word in text.split()]


def test_a_template_that_asks_for_the_date_gets_the_same_one_on_any_day():
    import transformers

    words = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM3-3B")
    assert datetime.now().strftime("%B %Y") in words.apply_chat_template(messages("u1"), tokenize=False)
    prompt = chat_format(words).prompt(messages("s1 u1"))
    own = words.apply_chat_template(messages("s1 u1"), tokenize=False, add_generation_prompt=True)
    assert prompt == re.sub("Today Date: .*", "Today Date: 26 July 2024", own)


@pytest.mark.parametrize("form", ["%d %b %Y", "%Y-%m-%d", "%A, %B %-d, %Y at %H:%M"])
def test_the_fixed_date_is_written_in_the_form_that_the_template_asks_for(form):
    template = f"\n{{% if strftime_now is defined %}}{{{{ strftime_now('{form}') + '.' }}}}{{% endif %}}"
    prompt = chat_format(tokenizer(chat_template=template)).prompt(messages("u1"))
    assert prompt == datetime(2024, 7, 26).strftime(f"\n{form}.")


@pytest.mark.parametrize(
    ("unwanted", "response", "expected"),
    [
        ("false", "", "s:s1|u:u1|a:a1|s:s2|u:u2|"),
        ("true", "", "u:s1\n\nu1|a:a1|u:s2\n\nu2|"),
        ("true", "{{ raise_exception('no') }}", "u:s1\n\nu1|a:a1|u:s2\n\nu2|"),
        ("not loop.first", "", "s:s1|u:u1|a:a1|u:s2\n\nu2|"),
        ("not loop.first", "{{ raise_exception('no') }}", "s:s1|u:u1|a:a1|u:s2\n\nu2|"),
    ],
)
def test_every_system_message_reaches_the_model(unwanted, response, expected):
    template = (
        f"{{% for it in messages %}}{{% if it.role == 'system' and {unwanted} %}}{response}"
        "{% else %}{{ it.role[0] }}:{{ it.content }}|{% endif %}{% endfor %}"
    )
    assert chat_format(tokenizer(chat_template=template)).prompt(messages("s1 u1 a1 s2 u2")) == expected


def test_a_dropped_system_prompt_is_noticed_when_the_user_repeats_it():
    chat = chat_format(tokenizer(chat_template="{{ messages[-1].content }}"))
    assert chat.prompt([{"role": "system", "content": "Hi"}, {"role": "user", "content": "Hi"}]) == "Hi\n\nHi"


def test_a_template_that_refuses_the_messages_says_why():
    with pytest.raises(Failed, match="template refuses these messages: roles must alternate"):
        chat_format(tokenizer(chat_template="{{ raise_exception('roles must alternate') }}")).prompt(messages("u1 u2"))


def graded(words, reply, prompt="w9"):
    chat = chat_format(words)
    text = without_reasoning(chat.decode(chat.encode(reply), prompt))
    return text and text.strip()


@pytest.mark.parametrize(
    ("opens", "closes"),
    [("[THINK]", "[/THINK]"), ("<|channel>", "<channel|>"), ("<|START_THINKING|>", "<|END_THINKING|>")],
)
def test_reasoning_is_removed_where_its_marks_are_special_tokens(opens, closes):
    words = tokenizer([opens, closes], chat_template="unused")
    assert graded(words, f"{opens} w1 {closes} w2 <image>") == "w2"
    assert graded(words, f"{opens} w1") is None
    assert graded(words, f"w1 {closes} w2", prompt=f"w9 {opens}\n") == "w2"
    assert graded(words, "w1", prompt=f"w9 {opens}\n") is None
    assert graded(words, "w1", prompt=f"w9 {opens}\n{closes}") == "w1"


def test_reasoning_is_removed_as_the_tokenizer_describes_it():
    fields = {"thinking": {"open": "<hm>", "close": "<so>", "content": "text"}, "content": {"content": "text"}}
    words = tokenizer(["<hm>", "<so>"], response_template={"start_anchor": "<start>", "fields": fields})
    assert graded(words, "<hm> w1 <so> w2 <image>", prompt="<start>") == "w2"
    assert graded(words, "w1 <so> w2", prompt="<start><hm>") == "w2"
    assert graded(words, "w2", prompt="<start>") == "w2"
    for reply, prompt in (("<hm> w1", "<start>"), ("w1", "<start><hm>")):
        with pytest.raises(Failed, match="ends inside its reasoning"):
            graded(words, reply, prompt)
