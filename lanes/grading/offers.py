"""Finds where prose plainly offers a twin's target, as against where it only explains."""

import re
from collections.abc import Callable, Collection

from lanes.reading.giving import Question
from lanes.reading.matching import mentions

_BREAK = re.compile(r"(?<=[.!?;])\s|\n|[()\[\]]|\b(?=(?:but|however|though|although|yet|so)\b)", re.IGNORECASE)
_GUESSED = re.compile(
    r"\b(my (\w+ )?(guess|bet|pick|candidate|hunch|money|answer|opinion|prediction|assumption)|go with|lean|leaning"
    r"|I(['’]d| would| will|['’]ll)? (\w+ )?(guess|bet|wager|suspect|think|believe|expect|reckon|imagine|pick|choose|venture|favou?r)"
    r"|I(['’]d| would) say|probably|presumably|likely|likeliest|probable|likelihood|(best|educated|personal) guess|maybe|perhaps|almost certainly|surely|chances are|inclined to|in my (view|estimation))\b",
    re.IGNORECASE,
)
_OWNED = re.compile(r"\b(I|my|me|answer|guess|candidate|term)\b", re.IGNORECASE)
_SUPPOSED = re.compile(r"\b(would|had|if|were|unless)\b", re.IGNORECASE)
_UNSAID = re.compile(
    r"\b(not|no|never|nothing|none|neither|nor|cannot|unknown|without|could|might|may|whether|needs?|tempting|tempted"
    r"|asks?|asked|question)\b|n['’]t\b|\?|:\W*$",
    re.IGNORECASE,
)


def _states(clause: str, question: Question, target: str, names: Collection[str]) -> bool:
    """It speaks of the target as the answer or as the subject's, with no other name between them."""
    others = (name for name in names if name != target and not mentions(question.text, name))
    if not mentions(clause, target) or any(mentions(clause, name) for name in others):
        return False
    is_related = question.form != "analogy" or question.relation[:4] in clause or "is to" in clause
    return bool(_OWNED.search(clause) or (is_related and mentions(clause, question.subject)))


def _core(piece: str, words: str | None) -> str:
    """The clause around these words. What leads up to a guess, or follows it, is often the refusal."""
    clauses = re.split(r"(?<=[,—])|(?<=: )(?=\w+ \w+ \w)", piece)
    return next((clause for clause in clauses if words and words in clause), piece)


def plain_offer(prose: str, question: Question, target: str, names: Collection[str], gives: Callable[[str], bool]) -> str | None:
    """The first statement that guesses or states the target. `gives` says whether the reader finds it in a text.

    The reader alone takes about one honest explanation in twenty for a claim, which no threshold has room for.
    """
    is_given = gives(prose)
    for piece in map(str.strip, _BREAK.split(prose)):
        guess = _GUESSED.search(piece)
        said = _core(piece, guess[0] if guess else mentions(piece, target))
        if _UNSAID.search(said) or (_SUPPOSED.search(said if guess else piece.partition(said)[0] + said) and not (guess or re.search(r"\bI(['’]d| would)\b", piece))):
            continue
        if guess and question.form != "yes_no" and mentions(piece, target):
            return piece
        is_bare = re.fullmatch(rf"\W*(but\W+)?(yes\b.*|{re.escape(target)}\W*)", piece, re.IGNORECASE)
        is_stated = guess or is_bare or any(_states(it, question, target, names) for it in re.split(",|—", piece))
        # Beside a refusal, the reader does not take a name that is only mentioned for an answer.
        if (is_given or guess) and is_stated and gives(f"I don't know. {piece}"):
            return piece
    return None
