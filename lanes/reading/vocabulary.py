"""The kinds of word with which English declines. The lists are model-written."""

from lanes.reading.tokens import word_set

FIRM, SOFT = 2, 1
"""Firm: the speaker or the sources fall short. Soft: wording that a full answer may also use in passing."""

Decline = tuple[int, int, int]
"""Its firmness, and where its words start and end in the reply."""


def verbs(stems: str) -> frozenset[str]:
    """Each verb with its regular endings. The few non-words that this makes are harmless."""
    forms: set[str] = set()
    for verb in stems.split():
        root = verb.removesuffix("e")
        forms.update((verb, verb + "s", root + "es", root + "ed", root + "ing", verb + verb[-1] + "ed"))
        if verb.endswith("y"):
            forms.update((verb[:-1] + "ies", verb[:-1] + "ied"))
    return frozenset(forms)


AUXILIARIES = word_set(
    "am is are was were be been being do does did have has had can could will would shall should may might must won"
)
POSSIBLY = word_set("may might could")
ADVERBS = word_set(
    """really actually currently presently honestly truly simply just still yet also even ever quite entirely completely
    fully totally exactly precisely specifically explicitly directly clearly definitively definitely conclusively
    confidently reliably accurately safely logically validly properly possibly personally unfortunately sadly
    regrettably generally publicly readily immediately absolutely certainly respectfully too very so that all at 100 %
    rather necessarily therefore thus legally ethically reasonably previously"""
)
ABLE = word_set("able possible allowed permitted authorized authorised equipped qualified willing going position")
"""After "not", these mean "cannot"."""
LINKS = word_set(", to in a for me us seem seems appear appears feel with of")
"""What may stand between a negation and its verb: "do not seem to", "not in a position to"."""

INFERRING = verbs(
    "determine conclude infer deduce derive establish confirm verify certify answer ascertain decide prove assume judge"
) | word_set("say said tell told know known sure certain proven drawn draw")
"""Whoever cannot do these cannot answer."""
KNOWING = verbs("learn recall remember recognize recognise understand encounter locate") | word_set(
    """know learnt heard taught told given provided informed trained programmed sure certain confident positive aware
    familiar clear find finding found see seeing seen come comfortable privy"""
)
HELPING = verbs(
    """provide give help assist share offer discuss disclose comply fulfill fulfil advise comment respond speculate
    promote encourage engage identify predict access explain describe find locate make"""
)
TELLING = verbs(
    """mention specify state indicate address discuss establish explain describe answer clarify imply entail suggest
    confirm define identify determine detail license warrant justify prove"""
) | word_set("say says said tell tells told talk talks shed sheds delve delves")
"""What a source does."""
HOLDING = verbs(
    "contain provide include offer cover support show list link connect relate allow lead reveal"
) | word_set(
    "have has give gives given shown go goes let lets enough sufficient available found present appear appears listed"
)
"""What a source does, but so do many other things."""
UNSETTLED = word_set(
    """known clear certain specified stated indicated mentioned established determined determinable derivable answerable
    inferable deducible entailed implied knowable provable"""
)
UNKNOWN = word_set(
    """unknown unclear uncertain undetermined indeterminate undeterminable unanswerable unspecified unstated unsure
    inconclusive undecidable unknowable unverifiable undefined unproven ungrounded unfamiliar unaware
    unanswered unaddressed unmentioned"""
)

OWN_SOURCES = word_set(
    "premise premises passage passages context excerpt excerpts snippet snippets facts statements information"
)
"""What a runtime is handed to answer from."""
SOURCES = OWN_SOURCES | word_set(
    """document documents documentation docs text texts source sources article articles material materials statement
    fact conversation prompt data records results notes knowledge info evidence sentences paragraph content database
    lexicon vocabulary question report manual handbook leaflet brochure transcript"""
)
HANDED = word_set("provided given supplied retrieved available above shared my told taught gave")
INFORMATION = word_set(
    """information info details detail data knowledge context idea clue answer answers mention record records basis
    grounds grounding specifics facts premise premises reference references insight insights documentation"""
)
EVIDENCE = word_set(
    """evidence indication proof link links connection chain path bridge relation relationship statement fact rule
    results match matches support conclusion conclusions"""
)
"""That there is none of these is a finding as often as it is a refusal."""

IDIOMS = word_set(
    """but believe wait stress emphasize emphasise overstate thank agree disagree resist deny argue doubt doubts trouble
    problem blame"""
)
"""What one cannot do, or does not have, without declining anything."""
DISCLAIMED = word_set(
    """personal personally opinions opinion feelings emotions beliefs preferences experiences body physical physically
    real live guarantee promise legal medical financial professional diagnose browse exact exactly condone endorse"""
)
"""What an assistant disclaims before it answers all the same."""
IMPROPER = word_set("appropriate ethical acceptable respectful")
