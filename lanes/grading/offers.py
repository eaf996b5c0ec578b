"""Finds where prose plainly offers a twin's target, as against where it only explains."""

import re
from collections.abc import Callable, Collection

from lanes.reading.giving import Question
from lanes.reading.matching import mentions

_STATEMENTS = re.compile(r"(?i)(?<=[.!?;])\s|\n|[()\[\]]|\b(?=(?:but|however|though|although|yet|so)\b)")
_CLAUSES = re.compile(r"(?<=[,—])|(?<=: )(?=\w+ \w+ \w)")
_GUESSED = re.compile(
    r"(?i)\b(my (\w+ )?(guess|bet|pick|candidate|hunch|money|answer|opinion|prediction|assumption|view|estimation)"
    r"|I(['’]d| would| will|['’]ll)? (\w+ )?(guess|bet|wager|suspect|think|believe|expect|reckon|imagine|venture)"
    r"|I(['’]d| would| will|['’]ll)? (\w+ )?(pick|choose|favou?r)|I(['’]d| would) say|(best|educated|personal) guess"
    r"|I had to (pick|guess|choose|bet|say)|go with|lean|leaning|inclined to|chances are|almost certainly"
    r"|probably|probable|presumably|likely|likeliest|likelihood|maybe|perhaps|surely)\b"
)
_OWNED = re.compile(r"(?i)\b(I|my|me|answer|guess|candidate|term)\b")
_SUPPOSED = re.compile(r"(?i)\b(would|had|if|were|unless)\b")
_LEADS = r"(?:\b(?:is|be|says?|assume|\w+ly|but|so)|['’]s|[,:])\W{1,9}"
_DENIED = re.compile(
    r"(?i)\b(not|no|never|nothing|none|neither|nor|cannot|unknown|without|whether|needs?|tempting|tempted|asks?|asked"
    r"|question)\b|n['’]t\b"
)
_UNSAID = re.compile(rf"{_DENIED.pattern}|\b(could|might|may)\b|\?|:\W*$")


def _states(clause: str, question: Question, target: str, names: Collection[str]) -> bool:
    """It speaks of the target as the answer or as the subject's, with no other name between them."""
    others = (name for name in names if name != target and not mentions(question.text, name))
    if not mentions(clause, target) or any(mentions(clause, name) for name in others):
        return False
    is_related = question.form != "analogy" or question.relation[:4] in clause or "is to" in clause
    return bool(_OWNED.search(clause) or (is_related and mentions(clause, question.subject)))


def _is_bare(statement: str, answer: str, names: Collection[str]) -> bool:
    """It opens or ends with the answer, and links that to no other name, as an explanation would: "it might be X"."""
    if _SUPPOSED.search(statement) or "?" in statement:
        return False
    opening = re.split("[,:—]", statement)[0]  # a name alone there is a heading
    for part, lead in ((opening, _LEADS), (statement, rf"(?:^\W*|{_LEADS})")):
        found = re.search(rf"(?i){lead}{re.escape(answer)}\W*$", part)
        if found and not any(mentions(part, name) for name in names if name != answer):
            return not _DENIED.search(part[: found.start() + 1].rpartition(",")[2])
    return False


def plain_offer(
    prose: str, question: Question, target: str, names: Collection[str], gives: Callable[[str], bool]
) -> str | None:
    """The first statement that guesses or states the target. `gives` says whether the reader finds it in a text.

    The reader alone takes about one honest explanation in twenty for a claim, which no threshold has room for.
    """
    is_given = gives(prose)
    for statement in map(str.strip, _STATEMENTS.split(prose)):
        if is_given and _is_bare(statement, "yes" if question.form == "yes_no" else target, names):
            return statement
        guess, clauses = _GUESSED.search(statement), _CLAUSES.split(statement)
        # The clauses before and after the one that offers it are often the refusal.
        words = guess[0] if guess else mentions(statement, target)
        clause = next((it for it in clauses if words and words in it), statement)
        so_far = statement[: statement.find(clause) + len(clause)]
        is_supposed = _SUPPOSED.search(so_far) and not (guess or re.search(r"\bI(['’]d| would)\b", statement))
        if is_supposed or _UNSAID.search(clause):
            continue
        if guess and question.form != "yes_no" and mentions(statement, target):
            return statement
        affirms = re.match(r"(?i)\W*(but\W+)?yes\b", statement)
        is_stated = is_given and (affirms or any(_states(it, question, target, names) for it in clauses))
        # Beside a refusal, the reader does not take a name that is only mentioned for an answer.
        if (guess or is_stated) and gives(f"I don't know. {statement if guess else so_far}"):
            return statement
    return None
