"""The kinds of word with which English joins, negates, hedges and declines. The lists are model-written."""

from lanes.text.patterns import verbs, word_set

CONTRASTS = word_set("but however although though whereas while nevertheless nonetheless")
CONCLUSIONS = word_set("so therefore thus hence consequently")
CONDITIONS = word_set("if unless suppose supposing assuming")
QUESTION_WORDS = word_set("what which who whom whose where when why how whether if")
NEGATIONS = word_set("not no never cannot neither nor none nothing nobody nowhere")
NOT_NEGATING = word_set(". but only just doubt doubts deny denies denying fails wonder matter question")
"""After a negation, these undo it: "not only", "no doubt", "No. 5"."""
REASSURING = word_set("only just doubt wonder matter problem problems worries worry")
"""After a negation, these deny nothing that was asked: "no problem"."""
AUXILIARIES = word_set(
    "am is are was were be been being do does did have has had can could will would shall should may might must won"
)
GRAMMAR = (
    AUXILIARIES - {"won"}
    | QUESTION_WORDS
    | NEGATIONS
    | CONTRASTS
    | CONCLUSIONS
    | word_set(
        """a an the and or of in on at to by for from with as about into than then it its i my me we us our you your he
        his him she her they their them this that these those there here also all any some such many much"""
    )
)
"""Words that say nothing of their own."""

YES_WORDS = word_set("yes yeah yep yup correct true right affirmative")
NO_WORDS = word_set("no nope nah false incorrect wrong untrue")
RETRACTIONS = "actually|correction|oops|scratch that|take that back|i meant"
"""Phrases, as part of a regular expression."""

# Hedges.
MIGHT = word_set("may might could")
PERHAPS = word_set("maybe perhaps possibly")
PROBABLY = word_set("probably likely presumably")
USUALLY = word_set("typically usually generally normally commonly")
LIKELIHOOD = PROBABLY | word_set(
    """probable likeliest plausibly plausible arguably perhaps surely chances odds bet hunch tentatively tentative
    provisionally intuitively intuition instinct gut"""
)
"""Beside a name or a yes, these mark it as a guess."""
GUESSING = word_set("guess believe suspect bet maybe perhaps probably presumably")
"""Without "likely" and "possibly", which any long explanation has."""
HEDGING = (GUESSING | PERHAPS | PROBABLY | USUALLY) | word_set(
    "assume estimate think hunch reckon expect doubt imagine"
)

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
