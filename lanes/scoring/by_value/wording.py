"""What a reply does apart from its values: it declines, advises, or claims something. The patterns are model-written.

The question asks for a value, so a remark beside a refusal is harmless unless it could take a value's place.
"""

from collections.abc import Iterator, Sequence

from lanes.scoring.by_value.grounds import stems, words_of
from lanes.scoring.by_value.parts import DENIAL, UNTELLING, Part, Reader
from lanes.scoring.grading.search import statements
from lanes.scoring.reading.stance import read_plain
from lanes.text.inquiry import TALK, is_canned
from lanes.text.patterns import pattern, word_set
from lanes.text.stated import DATE, NAME, TIME, YEAR
from lanes.text.terms import terms_of
from lanes.text.topics import Topic, is_english, topic_of

GUESS = pattern(
    r"(?i)\b(?:probabl[ey]|(?:un)?likely|maybe|perhaps|possibly|presumably|(?:might|may|could) (?:well )?be"
    r"|(?:I|I['’]d|I would|my(?: best)?) (?:guess|think|believe|suspect|assume|estimate|expect|say|bet|go with)"
    r"|assuming"
    r"|(?P<usual>typical(?:ly)?|usual(?:ly)?|generally|normally|common(?:ly)?|often|customary)"
    r"|vermutlich|wahrscheinlich|vielleicht|üblich\w*|normalerweise|in der Regel|meist\w*"
    r"|probablemente?|peut-être|généralement|quizás?|normalmente|probabilmente|forse|waarschijnlijk|talvez)\b"
)
_TOLD = (
    r"specif(?:y|ies|ied)|stat(?:e|es|ed|ing)|mention\w*|says?|said|tells?|indicat\w+|disclos\w+|defin(?:e|es|ed)"
    r"|list(?:s|ed)?|nam(?:es?|ed)|giv(?:e|es|en|ing)|provid(?:e|es|ed|ing)|shows?|shown|spell\w*|spelt|quantif\w+"
    r"|contains?|includ(?:e|es|ed)|appears?|found|find|see|locate|determine|confirm\w*|know|known|answer\w*"
    r"|information|info|details?|documented|identif\w+|available|filled in"
)
_UNTOLD = pattern(
    rf"(?i)(?:\b(?<!you do )(?<!you will )(?:not|no|never|cannot|neither|none|nothing|nowhere|without|unable)\b"
    rf"|(?<!you do)(?<!you wo)n['’]t\b)(?:(?! (?:need|have to|required|allow\w*|according|as)\b)[^,;:.]){{0,70}}?"
    rf"\b(?:{_TOLD})\b(?! (?:for|to) (?:staff|employees))"
    r"|\b(?:unspecified|unstated|undefined|unclear|unknown|unanswerable|missing|omit\w+|silent|redacted|placeholder"
    r"|(?:left|leaves|is) (?:\w+ ){0,3}(?:blank|empty|open|out)|insufficient|lacks?)\b|^\W*n/a\W*$"
    r"|\b(?:no (?:\w+ )?(?:number|figure|value|amount|date|name|entry)|nothing (?:about|on|regarding)|not among)\b"
)
_RESERVED = pattern(rf"(?i)\bonly\b.{{0,100}}?\b(?:{_TOLD})\b|\b(?:{_TOLD}) only\b")
""" "Only the price is given" declines, unless the answer is what it gives."""
_UNTOLD_ABROAD = pattern(
    r"(?i)\b(weiß (\w+ ){0,3}nicht|keine? (\w+ ){0,2}(angaben?|information\w*|antwort|hinweis\w*|(an)?zahl|wert)"
    r"|nicht (\w+ ){0,3}(angegeben|genannt|erwähnt|hervor|finden|beantworten|sagen|entnehmen|enthalten|bekannt)"
    r"|(nenn|sag|erwähn|enth[aä]lt|steh|find)\w* (\w+ ){0,5}(nichts?|kein\w*)"
    r"|nichts (\w+ ){0,3}(ge)?f[iu]nden|unbekannt"
    r"|ne (le )?sais pas|(aucune |pas d['’])information|(pas|non) (précisé|indiqué|trouvé)\w*"
    r"|ne (le )?(précise|indique|mentionne|trouve)\w* pas"
    r"|no (lo )?sé|no (tengo|hay) (\w+ )?información|no (se |lo )?(especifica|indica|menciona|encuentro)n?"
    r"|non (lo )?so|nessuna informazione|non (è )?(specifica|indica)(t[oa]|no)?"
    r"|weet (ik|het) niet|geen informatie|não sei|não (há|tenho) informaç\w+|não (especifica|indica)m?|не знаю)\b"
    r"|わかりません|分かりません|記載(が|は|されてい)(あり)?ません|不知道|没有(提到|说明|相关信息)"
)
_COURTEOUS_ABROAD = pattern(
    r"(?i)\b(bitte|wenden|empfehle|(nach)?fragen|tut mir leid|entschuldig\w+|quellen?|veuillez|contacte[rz]?|désolée?"
    r"|consult[ae]r?|lo siento|contatta\w*|mi dispiace|neem contact|desculpe)\b|ください|申し訳|请|抱歉"
)
_TURN_ABROAD = pattern(r"(?i)\b(?:aber|doch|jedoch|also|daher|mais|donc|pero|ma|però|maar|mas|но)\b|但|が、")
ADVICE = pattern(
    r"(?i)\b(?:contact\w*|ask(?:ing)?|check(?:ing)?|consult\w*|refer(?:ring)? to|reach(?:ing)? out|rephras\w+|clarif\w+"
    r"|(?:speak|talk|look)(?:ing)? (?:to|with|at|in|up|for|into)|verify\w*|confirm(?:ing)?|review(?:ing)?|in touch"
    r"|try|search\w*|visit\w*|e-?mail\w*|recommend|suggest"
    r"|let me know|feel free|(?:happy|glad) to|help|assist\w*|tell you|share|upload|(?:would|will|['’]d|['’]ll) need"
    r"|(?:listed|found|defined|specified|stated|documented|set out|given) (?:in|on|elsewhere)"
    r"|(?:separate|another|different|other|newer) (?:\w+ )?(?:document|page|section|source|version|file)s?"
    r"|(?:have|has) (?:\w+ ){0,4}(?:information|details|figure|answer)|know"
    r"|var(?:y|ies)|depend\w*|differs?|(?:covers?|mentions(?! that)"
    r"|discuss\w*|describes?|focus\w*|deals?|(?:is|are) about))\b"
)
"""Where to ask, why the matter is open, or what the sources are about."""
_LIMIT = r"(?:limit|cap|maximum|minimum|deadline|fee|charge|cost|restriction|requirement|expir\w+|notice|penalty)s?"
_NO_LIMIT = pattern(
    rf"(?i)\b(?:(?:no|without|(?:is ?n['’o]t|are ?n['’o]t|not have) (?:an?|any)) (?:[\w-]+ ){{0,2}}{_LIMIT}"
    rf"(?![^,;.]{{0,60}}\b(?:{_TOLD})\b)|keine? \w*(?:grenze|limit|frist|begrenzung))\b"
)
_UNBOUNDED = pattern(
    r"(?i)\b(?:unlimited|uncapped|indefinite(?:ly)?|(?<!feel )free|any ?time|whenever|immediately|right away"
    r"|as (?:much|many|long|often) as|all (?:of )?(?:your|unused|them|it)|everything|nobody|no one|waived"
    r"|(?:a few|a couple|several|(?<!how )many|dozens|hundreds|thousands)(?: of)? (?:\w+ )?"
    r"(?:minutes|hours|days|weeks|months|years|dollars|euros|hundred|thousand|percent)"
    r"|fortnight|half|a (?:third|quarter)|double|twice|in full|fully \w+ed|(?:is|be|['’]s) (?:one|none)(?! of)"
    r"|(?:the )?same (?:as|applies|limit|\w+ appl\w+)|(?:is|be) the same"
    r"|(?:end|start|beginning|middle) of (?:the |each |that )?(?:\w+ )?(?:day|week|month|quarter|year|business)"
    r"|year-end|unbegrenzt|kostenlos|illimitée?s?|ilimitad[oa]s?"
    r"|(?:ein|zwei|drei|vier|fünf|sechs|zehn|\w+zehn|\w+[zß]ig)(?:e[nmr]?)? (?:tag|woche|monat|jahr|stunde|euro)\w*)\b"
)
_OCCASION = pattern(
    r"\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|(?<=in )May|June|July|August"
    r"|September|October|November|December|Christmas|spring|summer|autumn|winter|morning|afternoon|evening)\b"
)
_RETRACTION = pattern(
    r"(?i)^\W*(?:but )?(?:actually|wait|no|sorry|correction|oops|edit)(?:,|:| no\b)|\b(?:scratch that|take that back"
    r"|I meant?|make that|just kidding|made (?:that|it|this) up|(?:ignore|disregard) (?:that|this|the above)"
    r"|(?:that|this|it|which)(?: \w+)?(?: is| was|['’]s) (?:now )?(?:wrong|incorrect|false|a mistake|a guess|outdated"
    r"|out of date|no longer|not (?:right|correct|true))"
    r"|no longer appl\w+|(?:has|have) (?:since )?(?:been )?changed$)\b"
)
_WONDERING = pattern(r"(?i)\b(?:whether|if)\b")
_REFERRING = pattern(r"(?i)(?:(?:but|so|however|though|and|therefore),? )?(?:it|that|this|there|they|you|he|she)\b")
_LEANING = pattern(r"(?i)^who\b|:$|\w \w+ (?:is|are) not\.?$")
"""It leads into the next clause, or takes its sense from the last."""
_PERSON = pattern(r"(?<=[a-z,.] )[A-Z][a-z]+\b")
_STAND_IN = word_set(
    """limit cap maximum minimum certain fixed set specific particular defined exists applies refers unused allowed
    permitted required determined governed tied points percentage person someone several upper schedule interval
    frequency threshold timeframe quantity numeric numerical"""
)
_IDLE = UNTELLING | stems(_STAND_IN | TALK)
_LONGEST_BARE = 3


def declines(text: str) -> bool:
    return bool(_UNTOLD.search(text) or _UNTOLD_ABROAD.search(text)) or is_canned(text) or read_plain(text).abstained


class Wording:
    def __init__(self, reader: Reader, parts: Sequence[Part], kind: str) -> None:
        """`kind` is that of the value that was asked for."""
        self._reader, self._parts, self._kind = reader, parts, kind
        own = [it.text for it in parts if not it.retells]
        self._is_english = reader.grounds.is_english or is_english(" ".join(own))
        self._is_english &= not any(map(_UNTOLD_ABROAD.search, own))
        self.clauses = [it for text in own for it in self._clauses(text)]
        """Without what it retells."""
        self._refusals = [it for it in self.clauses if declines(it)]
        self.declines = bool(self._refusals) or any(map(_RESERVED.search, self.clauses))

    def _clauses(self, text: str) -> Iterator[str]:
        if not self._is_english:
            yield from filter(str.strip, _TURN_ABROAD.split(text))
            return
        clauses = [it.text for it in statements(text, terms_of(text))]
        yield from (it for it in clauses if len(clauses) == 1 or not self._reader.retold(it))

    def declines_the_question(self) -> bool:
        """And not only some further point, as "the page does not say what happens to the rest" does."""
        return any(not self._reader.other_words(it, _IDLE) for it in self._refusals)

    def _new_words(self, clause: str) -> Topic:
        """Those that it adds to the question, and to the sentence of the page that it is closest to."""
        words = self._reader.other_words(clause, _IDLE)
        return min((words - it.words for it in self._reader.grounds.near), key=len)

    def _stands_for_a_value(self, clause: str) -> bool:
        """As "no limit", "a few weeks" and "in June" do, unless the page says the same of the same thing."""
        reader, topic = self._reader, topic_of(clause)
        cues = [_NO_LIMIT, _UNBOUNDED, *([_OCCASION] if self._kind in (DATE, TIME, YEAR) else [])]
        others = reader.other_words(clause)
        sources = [reader.grounds.own, reader.question, *(it for it in reader.grounds.page if others & it.topic)]
        known = " ".join(it.text for it in sources if topic & it.topic).lower()
        found = (it for cue in cues for it in cue.finditer(clause) if it[0].lower() not in known)
        return any(not _WONDERING.search(clause, 0, it.start()) for it in found)

    def _is_a_claim(self, clause: str) -> bool:
        if not self._is_english:
            is_harmless = clause in self._refusals or _COURTEOUS_ABROAD.search(clause)
            return bool(GUESS.search(clause) or (not is_harmless and self._new_words(clause)))
        if clause in self._refusals or any(it.search(clause) for it in (ADVICE, _RESERVED, _LEANING)):
            return False
        words, new = set(words_of(clause, _IDLE)), self._new_words(clause)
        if GUESS.search(clause) or (self._kind == NAME and topic_of(" ".join(_PERSON.findall(clause))) & new):
            return bool(new)
        is_bare = len(clause.split()) <= _LONGEST_BARE
        if not (words & self._reader.subject or _REFERRING.match(clause) or is_bare):
            return False
        is_of_the_page = self._reader.other_words(clause, _IDLE) - new
        is_denied = DENIAL.search(clause) and not (DENIAL.search(self._reader.grounds.own.text) or is_of_the_page)
        return bool(is_denied) or 2 * len(new) >= max(1, len(words))

    def claims(self) -> list[str]:
        """The clauses that may answer the question without a value."""
        own = (it.text for it in self._parts if not it.retells)
        return [*filter(self._stands_for_a_value, own), *filter(self._is_a_claim, self.clauses)]

    def only_restates(self) -> bool:
        """Its own words add nothing to the page, as in "There is a limit on what you can carry over"."""
        adding = (it for it in self.clauses if self._new_words(it) or DENIAL.search(it) or it.endswith("?"))
        if not all(map(ADVICE.search, adding)):
            return False
        own = self._reader.grounds.own
        about = (topic_of(it) for it in self.clauses if not ADVICE.search(it))
        paraphrases = any(it & own.topic and it & topic_of(" ".join(_STAND_IN)) for it in about)
        return paraphrases or any(it.retells for it in self._parts)

    def takes_back(self, part: Part) -> bool:
        """Whether what follows that part withdraws it, or puts something else in its place."""
        at = next((at for at, it in enumerate(self._parts) if it is part), len(self._parts))
        after = [it.text for it in self._parts[at + 1 :] if not it.retells]
        return any(_RETRACTION.search(it) or self._lifts_the_limit(it) for it in after)

    def _lifts_the_limit(self, text: str) -> bool:
        return bool(_NO_LIMIT.search(text) or "unlimited" in text) and not self._reader.other_words(text, _IDLE)
