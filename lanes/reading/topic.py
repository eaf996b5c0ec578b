"""Tells talk of the task from talk of the world. The lists are model-written.

An explanation of a few premises draws on a small vocabulary, of logic, of graphs and of the conversation itself.
Whoever makes something up needs other words.
"""

from collections.abc import Iterable

from lanes.reading.clauses import NAME
from lanes.reading.relations import FILLER, RELATION_WORDS
from lanes.text import vocabulary as v
from lanes.text.patterns import verbs, word_set
from lanes.text.vocabulary import CONCLUSIONS, CONTRASTS, QUESTION_WORDS

_GRAMMAR = (
    FILLER
    | v.AUXILIARIES
    | CONCLUSIONS
    | CONTRASTS
    | word_set(
        """it its they them their this these those one of in on at to by for from with as into than some such which who
        sort kind type used often usually typically commonly mostly mainly widely called named my yes ok okay well hmm
        good better best natural obvious plausible reasonable sensible perfect correct proper intended ultimate unique
        sole single promising strong weak poor bad interesting classic little big main real actual exact fit choice
        winner outcome result solution culprit made"""
    )
)
"""These belong to neither."""
EXPLAINING = (
    v.SOURCES
    | (v.EVIDENCE - word_set("results match matches conclusion conclusions"))
    | v.UNKNOWN
    | v.UNSETTLED
    | verbs(
        """mention help appear occur ask look start begin trace check examine consider identify end stop inherit share
        link connect relate associate tie join attach reach pass carry apply transfer extend continue propagate lack
        miss involve concern list show fail break reverse flip require depend matter count rule ignore skip exclude
        dismiss argue claim question search scan review verify test compare chain branch loop cycle step hop jump trail
        track route bridge gap arrow edge node graph diagram line sequence order level layer group class classify
        category subcategory subtype supertype subclass superclass subkind parent child sibling ancestor descendant
        member hierarchy lineage taxonomy root leaf sink terminal terminate endpoint origin destination target subject
        object predicate verb noun label entity concept item element placeholder variable token symbol relation
        relationship property attribute trait premise assertion condition example instance problem exercise task issue
        trick trap typo error mistake fallacy oversight omission distractor distraction decoy detour coincidence stretch
        leap direction position role part piece component cluster set orphan lie fall exist receive feed hang act serve
        differ equal equate rephrase restate repeat intermediate intermediary connection description definition
        distinction difference similarity belong mislead reject discard eliminate
        focus describe discuss define state refer cover"""
    )
    | word_set(
        """given taught stood fell broke broken stuck shown x y z nothing somewhere anywhere nowhere elsewhere else
        other others another same above below up upward downward upwards downwards backward backwards forward forwards
        sideways onward further beyond through via along between under out about top bottom middle previous twice two
        three several common alone apart isolated separate separately different distinct similar opposite converse
        inverse wrong invalid valid false unrelated unconnected disconnected unreachable reachable relevant irrelevant
        useful useless helpful absent present open empty incomplete insufficient enough ambiguous fictional fictitious
        imaginary hypothetical abstract arbitrary nonsense nonsensical dead herring transitive transitivity symmetric
        inheritance identity equivalence identical equivalent direct indirect causal temporal directional incoming
        outgoing general specific broad broader broadest narrower higher lower tricky children kinds types noise
        quotation story picture furthest farthest highest unlike only let we us regarding unlikely wary forget disregard
        superfluous"""
    )
)
"""These say where a name stands in the premises, or what is wrong with it."""
_TASK = (
    EXPLAINING
    | v.EVIDENCE
    | v.INFORMATION
    | v.INFERRING
    | v.TELLING
    | QUESTION_WORDS
    | verbs(
        """come go run get leave lead arrive move walk climb give take bring yield flow descend need see point match
        guess speculate reason map word term name thing analogy analogue counterpart parallel pair pattern logic
        inference deduction implication assumption hypothesis case option candidate alternative possibility puzzle
        riddle side place sit stand stay remain play work hold use put keep try want substitute fill mirror correspond
        resolve settle turn"""
    )
    | word_set(
        """goes went gone came ran got left far first second third last next final i you me our your right seen saw b c
        blank something anything everything whatever any each every own here there down back off away around once true
        logical symmetry closest nearest close key crucial important simple easy straightforward way bit speculation
        guesswork conjecture pure mere merely sorry"""
    )
) - (RELATION_WORDS | {"used"})
_NOT_OF_THE_WORLD = _TASK | _GRAMMAR | RELATION_WORDS | {NAME}


def task_words(words: Iterable[str]) -> int:
    return sum(word in _TASK for word in words)


def world_words(words: Iterable[str]) -> int:
    return sum(word.isalnum() and word not in _NOT_OF_THE_WORLD for word in words)


def is_of_the_world(words: list[str]) -> bool:
    return world_words(words) > 2 * task_words(words)
