"""What the page of `lanes review --web` asks for, and what it is answered."""

from typing import Annotated, Any

import msgspec

from lanes.build.review.items import Item
from lanes.build.review.session import Session
from lanes.errors import LanesError
from lanes.project.reviews import OF_ANSWER, OF_CLAIMS, VERDICTS, Change, Overtaken
from lanes.views.review import page, texts

_LONGEST_NOTE = 2000


class Request(msgspec.Struct, forbid_unknown_fields=True):
    """What the page asks for. With no `id` and no `undo`, that is the next reply."""

    passed: frozenset[str] = frozenset()
    id: str = ""
    verdicts: frozenset[str] = frozenset()
    note: Annotated[str, msgspec.Meta(max_length=_LONGEST_NOTE)] | None = None
    seen: str = ""
    """The reply's verdicts, as the tab shows them."""
    undo: int | None = None


class Desk:
    """Answers the page. A tab keeps its own way through the replies, and all that is saved is in the file."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._done: list[tuple[str, list[Change]]] = []

    def _save(self, request: Request, item: Item) -> dict[str, Any]:
        verdicts = request.verdicts
        is_plain = len(verdicts.intersection(OF_ANSWER)) < 2 and not verdicts.issuperset(OF_CLAIMS)
        if not (is_plain and verdicts.issubset(VERDICTS) and (item.claims or verdicts.isdisjoint(OF_CLAIMS))):
            raise LanesError("those verdicts do not fit this reply; reload the page")
        changes = list(item.changes(verdicts, request.note) if verdicts else item.noted(request.note or ""))
        differ = any(old and new and old["verdict"] != new["verdict"] for old, new in changes)
        if page.state_of(item) != request.seen and differ:
            raise Overtaken(f"this reply has meanwhile been reviewed as {page.state_of(item)}")
        if page.state_of(item) != request.seen and not request.note:  # it has not seen the other tab's note either
            changes = list(item.changes(verdicts))
        self._session.save((item, change) for change in changes)
        self._done.append((request.id, changes))
        item, saved = self._session.item(request.id), {"undo": len(self._done) - 1, "case": item.case["id"]}
        if not item.is_answered_by(verdicts):
            return saved
        return saved | {"graders": texts.by_the_graders(item), "disagrees": item.disagrees}

    def _undo(self, number: int) -> str:
        if not 0 <= number < len(self._done):
            raise LanesError("there is nothing to undo")
        id, changes = self._done[number]
        item = self._session.item(id)
        self._session.save((item, Change(new, old)) for old, new in changes)
        return id

    def answer(self, request: Request) -> dict[str, Any]:
        session, id, passed = self._session, request.id, request.passed
        answer: dict[str, Any] = {}
        try:  # before anything else, which might fail
            if request.undo is not None:
                id = self._undo(request.undo)
                passed -= {id}
            elif request.verdicts or request.note is not None:
                answer["saved"] = self._save(request, session.item(id))
                if "graders" in answer["saved"]:
                    id, passed = "", passed | {id}
        except Overtaken as error:
            answer["overtaken"] = str(error)
        try:
            session.refresh()
            offer = None if id else next(session.queue(passed), None)
            if offer:
                answer |= {"item": page.of_item(offer.id, session.show(offer)), "purpose": offer.purpose}
            elif id:
                answer["item"] = page.of_item(id, session.item(id))
            return answer | {"standing": page.of_session(session, passed)}
        except LanesError as error:
            return answer | {"error": str(error)}
