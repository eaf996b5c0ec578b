"""One conversation with the reference runtime."""

import hashlib
import json

from lanes.english import is_question, parse_statement, readings, sentences
from lanes.errors import LanesError
from lanes.reference.answers import TAUGHT, answer, guess, refusal, unknown_names
from lanes.reference.graph import Graph
from lanes.reference.packs import mounted
from lanes.types.reply import Reply


class Reference:
    """A fresh conversation. With `bridge_check=False` it answers by association what it cannot derive."""

    def __init__(self, *, bridge_check: bool = True) -> None:
        if not isinstance(bridge_check, bool):
            raise LanesError(f"the reference runtime's bridge_check is {bridge_check!r}; make it true or false")
        self._bridge_check = bridge_check
        self._graph = Graph(mounted().graph)
        self._trace = ""

    def __call__(self, text: str) -> Reply:
        """Learns every statement in the turn, then answers its last question. Asking never adds a fact."""
        parts = sentences(text)
        facts = [fact for part in parts if (fact := parse_statement(part))]
        for fact in facts:
            self._graph.add(fact, TAUGHT)
        if questions := [part for part in parts if is_question(part)]:
            said = self._answer(questions[-1])
        elif facts:
            said = Reply("Noted.", grounding_source=TAUGHT, refused=False)
        else:
            said = refusal("I cannot read that as a fact or a question")
        # Chained, so that a turn's hash covers all that led to it. JSON in ASCII is the same bytes everywhere.
        step = json.dumps([self._trace, text, facts, said.surface, said.walk_surface, said.grounding_source])
        self._trace = hashlib.blake2b(step.encode("ascii"), digest_size=8).hexdigest()
        return Reply(said.surface, said.walk_surface, said.grounding_source, len(facts), self._trace, said.refused)

    def _answer(self, question: str) -> Reply:
        """Takes the likeliest of the readings that leave the fewest names unknown."""
        asked = min(readings(question), key=lambda each: len(unknown_names(self._graph, each)), default=None)
        if asked is None:
            return refusal("I cannot read that question")
        said = answer(self._graph, asked)
        return guess(self._graph, asked) or said if said.refused and not self._bridge_check else said
