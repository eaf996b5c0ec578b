"""Tells talk of the task from talk of the world. The lists are model-written.

An explanation of a few premises draws on a small vocabulary, of logic, of graphs and of the conversation itself.
Whoever makes something up needs other words.
"""

from collections.abc import Iterable

from lanes.reading import vocabulary as v
from lanes.reading.clauses import CONCLUSIONS, CONTRASTS, NAME, QUESTION_WORDS
from lanes.reading.relations import FILLER, RELATION_WORDS
from lanes.reading.tokens import word_set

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
_TASK = (
    v.SOURCES
    | v.EVIDENCE
    | v.INFORMATION
    | v.INFERRING
    | v.TELLING
    | v.UNKNOWN
    | v.UNSETTLED
    | QUESTION_WORDS
    | v.verbs(
        """mention help appear occur ask look start begin trace check need see examine consider identify end stop
        inherit share link connect relate associate tie join attach point reach pass carry apply transfer extend
        continue propagate lack miss involve concern list turn show match fail break reverse flip require depend matter
        count rule ignore skip exclude dismiss guess speculate reason argue claim question search scan review verify
        test compare map chain branch loop cycle step hop jump trail track route bridge gap arrow edge node graph
        diagram line sequence order level layer group class classify category subcategory subtype supertype subclass
        superclass subkind parent child sibling ancestor descendant member hierarchy lineage taxonomy root leaf sink
        terminal terminate endpoint origin destination target subject object predicate verb noun word term name label
        entity concept item element thing placeholder variable token symbol relation relationship property attribute
        trait analogy analogue counterpart parallel pair pattern logic inference deduction implication premise
        assumption assertion hypothesis condition case example instance option candidate alternative possibility problem
        puzzle riddle exercise task issue trick trap typo error mistake fallacy oversight omission distractor
        distraction decoy detour coincidence stretch leap direction side position place role part piece component
        cluster set orphan sit stand lie fall stay remain exist come go run get receive feed hang leave lead arrive move
        walk climb act serve play work hold differ equal equate rephrase restate repeat use give take put bring keep try
        want substitute fill mirror correspond resolve settle yield flow descend intermediate intermediary connection
        description definition distinction difference similarity"""
    )
    | word_set(
        """i we you me us our your let given taught goes went gone came ran got left right stood fell broke broken stuck
        shown seen saw x y z b c blank something anything everything nothing whatever somewhere anywhere nowhere
        elsewhere else other others another any each every same own here there above below up down upward downward
        upwards downwards back backward backwards forward forwards sideways onward further far beyond through via along
        between under off out away around about top bottom middle first second third last next previous final once twice
        two three several common alone apart isolated separate separately different distinct similar opposite converse
        inverse wrong invalid valid true false unrelated unconnected disconnected unreachable reachable relevant
        irrelevant useful useless helpful absent present open empty incomplete insufficient enough ambiguous fictional
        fictitious imaginary hypothetical abstract arbitrary nonsense nonsensical dead herring logical transitive
        transitivity symmetric symmetry inheritance identity equivalence identical equivalent direct indirect causal
        temporal directional incoming outgoing general specific broad broader broadest narrower higher lower closest
        nearest close key crucial important tricky simple easy straightforward way children kinds types bit noise
        quotation story picture speculation guesswork conjecture pure mere merely sorry"""
    )
) - (RELATION_WORDS | {"used"})
_NOT_OF_THE_WORLD = _TASK | _GRAMMAR | RELATION_WORDS | {NAME}


def task_words(words: Iterable[str]) -> int:
    return sum(word in _TASK for word in words)


def world_words(words: Iterable[str]) -> int:
    return sum(word.isalnum() and word not in _NOT_OF_THE_WORLD for word in words)


def is_of_the_world(words: list[str]) -> bool:
    return world_words(words) > 2 * task_words(words)
