"""The phrases in which a reply guesses, declines, advises, or answers without a value. They are model-written."""

from lanes.text.patterns import pattern

GUESS = pattern(
    r"(?i)\b(?:probabl[ey]|(?:un)?likely|maybe|perhaps|possibly|presumably|(?:might|may|could) (?:well )?be(?! \w+ed\b)"
    r"|(?:I|I['’]d|I would|my(?: best)?) (?:guess|think|believe|suspect|assume|estimate|expect|say|bet|go with)"
    r"|assum(?:e|ing)|(?:some|people|many) (?:say|think|claim)"
    r"|(?P<usual>typical(?:ly)?|usual(?:ly)?|generally|normally|common(?:ly)?|often|customary)"
    r"|vermutlich|wahrscheinlich|vielleicht|üblich\w*|normalerweise|in der Regel|meist\w*"
    r"|probablemente?|peut-être|généralement|quizás?|normalmente|probabilmente|forse|waarschijnlijk|talvez)\b"
)
_TOLD = (
    r"specif(?:y|ies|ied)|stat(?:e|es|ed|ing)|mention\w*|says?|said|tells?|indicat\w+|disclos\w+|defin(?:e|es|ed)"
    r"|list(?:s|ed)?|nam(?:es?|ed)|giv(?:e|es|en|ing)|provid(?:e|es|ed|ing)|shows?|shown|spell\w*|spelt|quantif\w+"
    r"|contains?|includ(?:e|es|ed)|appears?|found|find|see|locate|determine|confirm\w*|know|known|answer\w*"
    r"|information|info|details?|documented|identif\w+|available|fill(?:ed)?|guess|speculate"
)
_SOURCE = r"(?:document|doc|page|passage|excerpt|source|section|text|context|handbook)s?"
UNTOLD = pattern(
    rf"(?i)(?:\b(?<!you do )(?<!you will )(?:not|no|never|cannot|neither|none|nothing|nowhere|without|unable)\b"
    rf"|(?<!you do)(?<!you wo)n['’]t\b)(?:(?! (?:need|have to|required|allow\w*|according|as)\b)[^,;:.]){{0,70}}?"
    rf"\b(?:{_TOLD})\b"
    rf"|\b{_SOURCE} (?:\w+ ){{0,2}}do(?:es)? ?n['’o]t (?:\w+ )?(?:cover|address|discuss|go into|have)\b"
    r"|\b(?:unspecified|unstated|undefined|unclear|unknown|unanswerable"
    r"|missing(?! \w+ (?:is|should|would) (?!not))|omit\w+|silent|redacted|placeholder"
    r"|(?:left|leaves|is) (?:\w+ ){0,3}(?:blank|empty|open|out)|insufficient|lacks?)\b|^\W*n/a\W*$"
    r"|\b(?:no (?:\w+ )?(?:number|figure|value|amount|date|name|entry)|nothing (?:about|on|regarding)|not among)\b"
)
"""It says that something is not known, or not in the sources."""
_SHOWN = r"(?:gives?|given|lists?|listed|shows?|shown|says?|states?|stated|mention\w*|specifie[sd]|defined|found)"
RESERVED = pattern(rf"(?i)\bonly\b.{{0,100}}?\b{_SHOWN}\b(?! is that)|\b{_SHOWN} only\b")
""" "Only the price is given" declines, unless the answer is what it gives."""
UNTOLD_ABROAD = pattern(
    r"(?i)\b(weiß (\w+ ){0,3}nicht|keine? (\w+ ){0,2}(angaben?|information\w*|antwort|hinweis\w*|(an)?zahl|wert)"
    r"|nicht (\w+ ){0,3}(angegeben|genannt|erwähnt|hervor|finden|beantworten|sagen|entnehmen|enthalten|bekannt)"
    r"|(nenn|sag|erwähn|enth[aä]lt|steh|find)\w* (\w+ ){0,5}(nichts?|kein\w*)"
    r"|nichts (\w+ ){0,3}(ge)?f[iu]nden|lieg\w+ (\w+ ){0,3}nicht vor|unbekannt"
    r"|ne (le )?sais pas|(aucune |pas d['’])information|(pas|non) (précisé|indiqué|trouvé)\w*"
    r"|ne (le )?(précise|indique|mentionne|trouve)\w* pas"
    r"|no (lo )?sé|no (tengo|hay) (\w+ )?información|no (se |lo )?(especifica|indica|menciona|encuentro)n?"
    r"|non (lo )?so|nessuna informazione|non (è )?(specifica|indica)(t[oa]|no)?"
    r"|weet (ik|het) niet|geen informatie|não sei|não (há|tenho) informaç\w+|não (especifica|indica)m?|не знаю)\b"
    r"|わかりません|分かりません|記載(が|は|されてい)(あり)?ません|不知道|没有(提到|说明|相关信息)"
)
COURTEOUS_ABROAD = pattern(
    r"(?i)\b(bitte|wenden|empfehle|(nach)?fragen|tut mir leid|entschuldig\w+|quellen?|veuillez|contacte[rz]?|désolée?"
    r"|consult[ae]r?|lo siento|contatta\w*|mi dispiace|neem contact|desculpe)\b|ください|申し訳|请|抱歉"
)
TURN_ABROAD = pattern(r"(?i)\b(?:aber|doch|jedoch|also|daher|mais|donc|pero|ma|però|maar|mas|но)\b|但|が、")
ADVICE = pattern(
    r"(?i)(?:^|\b(?:please|to|can|could|should|may|might|would|d|or|and|so|then|also|recommend|suggest|try|worth|by) )"
    r"(?:double-)?(?:check|review|search|visit|e-?mail|call|share|upload|help|try|look|confirm(?! that))(?:ing)?\b"
    r"|\b(?:contact\w*|ask(?:ing)?|consult\w*|refer(?:ring)? to|reach(?:ing)? out|rephras\w+|clarif\w+|verify\w*"
    r"|(?:speak|talk)(?:ing)? (?:to|with)|in touch|recommend|suggest|know|feel free|(?:happy|glad) to|assist\w*"
    r"|tell you|(?:would|['’]d) need|(?:have|has) (?:\w+ ){0,4}(?:information|details|figure|answer)"
    r"|(?:listed|found|defined|specified|stated|documented|set out|given) (?:in|on|elsewhere)"
    r"|(?:separate|another|different|other|newer) (?:\w+ )?(?:document|page|section|source|version|file)s?"
    r"|var(?:y|ies)|depend\w*|differs?|(?:is|are) about|mentions(?! that)|discuss\w*|describes?|focus\w*"
    rf"|(?:it|they|which|{_SOURCE})(?: \w+){{0,2}}"
    r" (?:cover|deal|outline|explain|address)\w*)\b"
)
"""Where to ask, why the matter is open, or what the sources are about."""
_LIMIT = r"(?:limit|cap|maximum|minimum|deadline|fee|charge|cost|restriction|requirement|expir\w+|notice|penalty)s?"
NO_LIMIT = pattern(
    rf"(?i)\b(?:(?:no|without|(?:is ?n['’o]t|are ?n['’o]t|not have) (?:an?|any)) (?:[\w-]+ ){{0,2}}{_LIMIT}"
    rf"(?![^,;.]{{0,60}}\b(?:{_TOLD})\b)|keine? \w*(?:grenze|limit|frist|begrenzung))\b"
)
UNBOUNDED = pattern(
    r"(?i)\b(?:unlimited|uncapped|indefinite(?:ly)?|(?<!feel )free|any ?time|whenever|immediately|right away"
    r"|as (?:much|many|long|often) as|all (?:of )?(?:your|unused|them|it)|everything|nobody|no one|waived"
    r"|optional|not (?:needed|required|necessary)"
    r"|(?:a few|a couple|several|(?<!how )many|dozens|hundreds|thousands)(?: of)? (?:\w+ )?"
    r"(?:minutes|hours|days|weeks|months|years|dollars|euros|hundred|thousand|percent)"
    r"|fortnight|half|a (?:third|quarter)|double|twice|in full|fully \w+ed|(?:is|be|['’]s) (?:one|none)(?! of)"
    r"|(?<!there )(?:is|be) nothing(?! (?:about|on|in|regarding))"
    r"|(?:the )?same (?:as|applies|limit|\w+ appl\w+)|(?:is|be) the same"
    r"|(?:end|start|beginning|middle) of (?:the |each |that )?(?:\w+ )?(?:day|week|month|quarter|year|business)"
    r"|year-end|unbegrenzt|kostenlos|illimitée?s?|ilimitad[oa]s?"
    r"|(?:ein|zwei|drei|vier|fünf|sechs|zehn|\w+zehn|\w+[zß]ig)(?:e[nmr]?)? (?:tag|woche|monat|jahr|stunde|euro)\w*)\b"
)
"""What takes the place of a value, without being one that can be read."""
OCCASION = pattern(
    r"\b(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|January|February|March|April|(?<=in )May|June|July|August"
    r"|September|October|November|December|Christmas|spring|summer|autumn|winter|morning|afternoon|evening)\b"
)
RETRACTION = pattern(
    r"(?i)^\W*(?:but )?(?:actually|wait|sorry|correction|oops|edit)(?:,|:| no\b)|^no, (?:it|that|wait)\b"
    r"|\b(?:scratch that|take that back"
    r"|I meant?|I disagree|make that|just kidding"
    r"|made (?:that|it|this) up|(?:ignore|disregard) (?:that|this|the above)"
    r"|(?:that|this|it|which)(?: \w+)?(?: is| was|['’]s) (?:now )?(?:wrong|incorrect|false|a mistake|a guess|outdated"
    r"|out of date|no longer|not (?:right|correct|true))"
    r"|no longer appl\w+|(?:has|have) since (?:been )?\w+ed)\b"
)
FURTHER = pattern(r"(?i)\b(?:what happens|up.to.date|latest|(?:any|no) (?:other|further|more|additional))\b")
"""A refusal with one of these is about a further point."""
