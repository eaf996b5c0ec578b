"""Between messages and a local model's tokens: its chat template one way, its marks for reasoning the other."""

import re
from datetime import datetime
from typing import Any

from jinja2 import TemplateError

from lanes.runtimes.worker.engine import Failed, Message
from lanes.text import reasoning

_TODAY = datetime(2024, 7, 26)
"""The date for a template that asks for it, so that a reply is the same on any day. Changing it changes replies."""
_CLOCK = (
    "{% macro strftime_now(format) %}{% set date = namespace(text=format) %}"
    "{% for code, text in date_codes %}{% set date.text = date.text.replace(code, text) %}{% endfor %}"
    "{{ date.text }}{% endmacro %}\n"
)
"""Stands before a template and hides transformers' function of that name. A template's arguments can only be data."""
_DATE_CODES = [
    (code, _TODAY.strftime(code))
    for letter in "aAbBcCdDeFgGhHIjklmMnpPrRStTuUVwWxXyYzZ%"
    for code in (f"%{letter}", f"%-{letter}")
]

_OTHER_MARKS = {
    "<|channel>": "<think>",
    "<channel|>": "</think>",
    "<|START_THINKING|>": "<think>",
    "<|END_THINKING|>": "</think>",
}
"""Special tokens around reasoning that `without_reasoning` does not know, each with a tag that it does."""
_REASONING_FIELDS = ("reasoning_content", "thinking", "reasoning")


def _folded(messages: list[Message]) -> list[Message]:
    """Each system message becomes a paragraph before the user's next words."""
    folded, held = [], []
    for message in messages:
        if message["role"] == "system":
            held.append(message["content"])
        elif message["role"] == "user":
            folded.append({**message, "content": "\n\n".join([*held, message["content"]])})
            held = []
        else:
            folded.append(message)
    return folded


class ChatFormat:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        special = {id: token.content for id, token in tokenizer.added_tokens_decoder.items() if token.special}
        marks = f"{reasoning.TAG}|{reasoning.HARMONY}" if reasoning.CHANNEL in special.values() else reasoning.TAG
        self._other_marks = {text: _OTHER_MARKS[text] for text in special.values() if text in _OTHER_MARKS}
        self._marks = {id for id, text in special.items() if text in _OTHER_MARKS or re.fullmatch(marks, text)}
        self._unsaid = special.keys() - self._marks
        self._special = re.compile("|".join(map(re.escape, special.values())))
        self.special_tokens = frozenset(special)

    def _render(self, messages: list[Message]) -> str:
        template = self._tokenizer.get_chat_template()
        dated = {"chat_template": _CLOCK + template, "date_codes": _DATE_CODES} if "strftime_now" in template else {}
        return str(self._tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True, **dated))

    def _keeps_system(self, messages: list[Message]) -> bool:
        """Tried with stand-ins, since a template may edit a system message, and a user may repeat its words."""
        marked = {at: f"(system {at} of lanes)" for at, message in enumerate(messages) if message["role"] == "system"}
        try:
            prompt = self._render([{**it, "content": marked.get(at, it["content"])} for at, it in enumerate(messages)])
        except TemplateError:
            return False
        return all(mark in prompt for mark in marked.values())

    def prompt(self, messages: list[Message]) -> str:
        if not self._tokenizer.chat_template:
            return "\n\n".join(message["content"] for message in messages)
        # A template may take system messages anywhere, only at the start, or not at all.
        for form in (messages, messages[:1] + _folded(messages[1:])):
            if self._keeps_system(form):
                return self._render(form)
        try:
            return self._render(_folded(messages))
        except TemplateError as error:
            raise Failed("exception", f"the model's chat template refuses these messages: {error}") from None

    def encode(self, prompt: str) -> list[int]:
        return list(self._tokenizer(prompt, add_special_tokens=not self._tokenizer.chat_template)["input_ids"])

    def decode(self, tokens: list[int], prompt: str) -> str:
        """The reply, in which any reasoning is still marked as such, even if the prompt opened it."""
        if getattr(self._tokenizer, "response_template", None) and (content := self._content(tokens, prompt)):
            return content
        if self._marks.isdisjoint(tokens):
            text = self._tokenizer.decode(tokens, skip_special_tokens=True)
        else:
            text = self._with_known_tags(self._tokenizer.decode([it for it in tokens if it not in self._unsaid]))
        return self._opening(prompt) + str(text)

    def _content(self, tokens: list[int], prompt: str) -> str:
        """As the tokenizer's own description of a reply has it. Empty if the reply does not fit that."""
        try:
            message = self._tokenizer.parse_response(self._tokenizer.decode(tokens), prefix=prompt)
        except ValueError:
            return ""
        content = message.get("content")
        if not content and any(message.get(field) for field in _REASONING_FIELDS):
            raise Failed("incomplete", reasoning.UNFINISHED)
        if not isinstance(content, str):
            return ""
        return self._special.sub(lambda mark: self._kept(mark[0]), content)

    def _kept(self, mark: str) -> str:
        return self._with_known_tags(mark) if self._tokenizer.convert_tokens_to_ids(mark) in self._marks else ""

    def _with_known_tags(self, text: str) -> str:
        for mark, tag in self._other_marks.items():
            text = text.replace(mark, tag)
        return text

    def _opening(self, prompt: str) -> str:
        """The tag with which the template has begun the reply's reasoning, and the name of its channel."""
        end = self._with_known_tags(prompt.rstrip()[-40:])
        opened = self._tokenizer.chat_template and re.search(f"(?:{reasoning.TAG})(?:thought)?$", end)
        return opened[0] if opened and not any(opened.groups()) else ""
