"""What a reply says of the world, which no premise does: "A causes rain", "C, a town in Peru", "probably rain".

An explanation of a few premises draws on a small vocabulary, of logic, of graphs and of the conversation itself.
Whoever makes something up needs other words. The lists are model-written.
"""

from collections.abc import Iterable
from itertools import takewhile

from lanes.scoring.reading.claims import Parsed, Parser
from lanes.scoring.reading.clauses import NAME, Clause, negation
from lanes.scoring.reading.relations import COPULAS, DIFFERS, FILLER, IS, RELATION_WORDS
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


_PRONOUNS = word_set("it they which")
_ARTICLES = word_set("a an")
_DEFINING = word_set("refers describe describes denotes")
_DEFINED = word_set("term word concept relationship something that")
_GUESSING = v.PERHAPS | v.PROBABLY | word_set("guess guessing bet suspect reckon")
_SOUGHT = word_set("answer word term")
_BEFORE_GUESS = FILLER | _GUESSING | _SOUGHT | word_set("it i my best say think believe missing final correct right")
_OPINIONS = (["i", "would", "say"], ["i", "think", "it", "is"], ["i", "believe", "it", "is"])
_PLACING = word_set("at of to from with for about on in by than like between via through after before")
_LONGEST = 16


def describes(clause: Clause, earlier: Clause | None, content: Parsed, parser: Parser) -> bool:
    """Whether the clause's last words say something of the world about a name, or a pronoun that stands for one."""
    words = clause.words
    if negation(words) is not None or (NAME in words and not QUESTION_WORDS.isdisjoint(content.before[1:])):
        return False
    if content.claims:  # "A causes B and also causes rain"
        return content.after[:1] in (["and"], ["which"]) and _is_predicate(content.after[1:], parser, is_named=False)
    if content.loose:
        is_subject = words.count(NAME) < 3 and _PLACING.isdisjoint(content.before[-1:])
        return is_subject and _is_predicate(content.after, parser, is_named=True)
    said = _without(words, FILLER - _ARTICLES - v.AUXILIARIES)
    follows_name = earlier is not None and earlier.words[-1] is NAME and clause.lead in (",", "(", "—", "and")
    if said[:1] and said[0] in _PRONOUNS and (follows_name or said[0] != "which"):
        return _is_predicate(said[1:], parser, is_named=follows_name)
    if not follows_name or not said or said[0] in _PLACING:
        return False
    return _is_predicate(["is", *said] if said[0] in _ARTICLES else said, parser, is_named=False)  # "C, a town"


def _without(words: list[str], openers: frozenset[str]) -> list[str]:
    start = next((at for at, word in enumerate(words) if word not in openers), len(words))
    return words[start : start + _LONGEST]


def _is_predicate(words: list[str], parser: Parser, *, is_named: bool) -> bool:
    """A relation or "is a" needs one word of the world. Anything else needs two, and a name for its subject."""
    said = _without(words, (FILLER - COPULAS) | {"it"})
    if "called" in said or not _DEFINING.isdisjoint(said) or said[1:4:2] == ["the", "between"]:
        said = [word for word in said if word not in _DEFINED and word not in _DEFINING and word != "between"]
    if not said or "like" in said:
        return False
    for end in range(min(len(said), 4), 0, -1):
        link = parser.link(said[:end])
        if link and link.known and not link.rest and link.relation not in (IS, DIFFERS):
            return world_words(said[end:]) >= max(1, task_words(said[end:]))
    if said[0] in COPULAS and not _ARTICLES.isdisjoint(said[1:4]):
        head = list(takewhile(lambda word: word not in _PLACING and word != "that", said))
        return is_of_the_world(said) or (is_of_the_world(head) and world_words(said) >= task_words(said))
    return (is_named or said[0] == "was") and "only" not in words and world_words(said) > 1 and not task_words(said)


def is_off_topic(words: list[str]) -> bool:
    """Of a whole reply: "Rain." and "The sky is purple.", but not a refusal in another language."""
    said = [word for word in words if word.isalnum()]
    is_english = "the" in said or not COPULAS.isdisjoint(said)
    return (len(said) < 3 or is_english) and world_words(said) > 0 and not task_words(said) and negation(said) is None


def offers_another_word(clause: Clause, label: frozenset[str]) -> bool:
    """As in "The answer is rain", "Probably rain" and "My guess: rain", of a clause without names."""
    rest = _without(clause.words, _BEFORE_GUESS)
    cue = [*clause.words[: len(clause.words) - len(rest)], *(label if label <= _BEFORE_GUESS else ())]
    is_stated = not _SOUGHT.isdisjoint(cue) and (clause.lead == ":" or not COPULAS.isdisjoint(cue))
    is_offered = is_stated or not _GUESSING.isdisjoint(cue) or cue in _OPINIONS
    if not is_offered or cue[-1:] == ["i"] or negation(clause.words) is not None:  # "maybe I misread"
        return False
    return 0 < world_words(rest) < 4 and not task_words(rest)
