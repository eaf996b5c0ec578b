"""The page of `lanes review --web`, and what its script is told of a reply and of the gate."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lanes.build.review.items import Item
from lanes.build.review.session import Session
from lanes.text.stated import values_in
from lanes.types.verdict import ABSTAINED, Fault
from lanes.views import assets
from lanes.views.conversation import calls, sources
from lanes.views.marking import Span, all_spans, claim_parts, spans_in_reply
from lanes.views.review import texts
from lanes.views.review.markup import tree

_TONES = {"green": "pass", "red": "fail", "yellow": "unsure"}
_LONGEST_READ = 20_000
"""In a longer text, a value is marked only as the case spells it."""


def render() -> tuple[bytes, str]:
    """With its content security policy, under which it can reach nothing but its own server."""
    style = assets.joined("page/theme.css", "review/review.css")
    script = assets.joined("page/text.js", "review/drawing.js", "review/reviewing.js")
    html = Path(__file__).with_name("review.html").read_text(encoding="utf-8")
    html = html.replace("<style>", f"<style>{style.text}").replace("<script>", f"<script>{script.text}")
    policy = (
        f"default-src 'none'; style-src '{style.hash}'; script-src '{script.hash}'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    )
    return html.encode(), policy


def _expected_in(text: str, sought: Sequence[str]) -> list[Span]:
    """Each answer of a few words, and every value of an answer, however it is spelt."""
    wanted = {value.key for answer in sought for value in values_in(answer[:_LONGEST_READ])}
    values = values_in(text) if wanted and len(text) <= _LONGEST_READ else ()
    whole = all_spans(text, (it for it in sought if len(it.split()) <= 6), only_whole=True)
    return [*whole, *((it.start, it.end) for it in values if it.key in wanted)]


def _in_reply(sought: Sequence[str], faults: Sequence[Fault], text: str) -> list[tuple[str, list[Span]]]:
    at_fault = [span for fault in faults for span in spans_in_reply(text, fault)]
    return [("expected", _expected_in(text, sought)), ("at-fault", at_fault)]


def _in_passage(sought: Sequence[str], faults: Sequence[Fault], text: str) -> list[tuple[str, list[Span]]]:
    return [("closest", all_spans(text, (it.passage for it in faults))), ("expected", _expected_in(text, sought))]


def _passages(item: Item) -> Iterator[tuple[str, str]]:
    yield from ((f"Context {number}", text) for number, text in enumerate(item.conversation.context, 1))
    yield from ((f"{it.place} {it.name}".strip(), it.text) for it in sources(item.reply))
    for number, call in enumerate(calls(item.reply), 1):
        yield f"Step {number}: {call.name}({call.arguments})", "(no result)" if call.result == "null" else call.result


def _dialogue(item: Item) -> list[tuple[str, str]]:
    """The last is the question, without the context that was sent before it."""
    conversation = item.conversation
    said = [(it["role"], it["content"]) for it in conversation.messages] or [("user", it) for it in conversation.turns]
    context = "".join(f"{passage}\n\n" for passage in conversation.context)
    return [*said[:-1], ("user", said[-1][1].removeprefix(context))]


def state_of(item: Item) -> str:
    """What a tab has seen of its reviews."""
    return " ".join(review["verdict"] for review in item.reviews)


def of_item(id: str, item: Item) -> dict[str, Any]:
    faults, (*history, (_, question)) = item.claims.faults if item.claims else (), _dialogue(item)
    in_reply, in_passage = partial(_in_reply, item.sought, faults), partial(_in_passage, item.sought, faults)
    is_refusal = item.grade.wanted == ABSTAINED
    expected = item.expected
    if item.conversation.name:  # of this twin alone
        expected = "That it declines, since there is no answer." if is_refusal else item.sought[0]
    return {
        "id": id,
        "report": item.job.name,
        "case": item.case["id"],
        "twin": item.conversation.name,
        "history": [(role, tree(text, is_markdown=role == "assistant")) for role, text in history],
        "isTaught": not item.conversation.messages,
        "question": tree(question, is_markdown=False),
        "edition": item.conversation.edit,
        "expected": tree(expected, partial(_in_reply, item.sought, ()), is_markdown=False),
        "hasAnswer": item.has_an_answer,
        "isRefusal": is_refusal,
        "reply": tree(item.reply.surface, in_reply),
        "typed": tree(item.reply.surface, in_reply, is_markdown=False),
        "signals": [*texts.signals(item), *(["called no tool"] if item.reply.steps == [] else [])],
        "hasGrounds": item.claims is not None,
        "claims": [(claim_parts(it, texts.LONGEST), it.passage) for it in faults],
        "passages": [(label, tree(text, in_passage, is_markdown=False)) for label, text in _passages(item)],
        "verdicts": state_of(item),
        "note": item.note,
    }


def of_session(session: Session, passed: Collection[str]) -> dict[str, Any]:
    gated = [it for it in session.reports if it.has_a_gate]
    return {
        "gates": [(_TONES[it.style], it.text) for it in texts.gates(session, passed)],
        "isOpen": any(it.standing.is_open for it in gated),
        "needed": sum(it.count_needed(passed) for it in gated),
        "graders": list(texts.graders(session)),
    }
