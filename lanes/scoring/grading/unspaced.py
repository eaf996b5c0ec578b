"""Replies in scripts that do not set their words apart: Chinese, Japanese, Korean and Thai.

Without words, an answer is plain only between characters that end a word, in a reply that has no mark of doubt.
The lists are model-written.
"""

import re

from lanes.scoring.grading.question import Question
from lanes.scoring.reading.matching import fold
from lanes.text.patterns import pattern
from lanes.text.tokens import UNSPACED
from lanes.types.verdict import CORRECT, UNSURE, WRONG, Grade

_DOUBTING = pattern(
    r"[?]|[不没沒無无非未否或曾]|还是|還是|可能|也许|也許|大概|以前|原来|原來|过去|過去|但|如果|以上|以下|以外|超过|超過|附近|除|抱歉|搬|[迁遷]"
    r"|な[いくか]|ません|ず|[^とほ]か(?!ら)|または|でしょう|たぶん|多分|もし|より|近く|でしたが|ですが|移転|申し訳"
    r"|아[니닙닌]|않|없|못|모[르릅]|(?<!\w)안 |또는|혹은|이나|아마|지만|예전|이전|이상|이하|근처|죄송"
    r"|ไม่|หรือ|อาจ|เคย|แต่|ใกล้|กว่า|ขออภัย"
)
_GRAMMAR = pattern(
    r"(?:我们|我們|我|您|你|它|他|她|答案|位于|位於|需要|一共|总共|總共|目前|现在|現在|以[内內]|之[内內]|[是在于於为為有的了约約共由需到要])"
    r"|(?:答え|さん|氏|様|場所|所在地|です|でした|あります|います|ございます|なります|ます|かかり|から|まで|位置して|[はがをにでのとへもねよ])"
    r"|(?:정답|입니다|있습니다|있어요|있다|이에요|예요|이다|합니다|위치[해합]?|에서|으로|[은는이가을를에의로])"
    r"|(?:อยู่|ตั้ง|ที่|ใน|คือ|เป็น|ครับ|ค่ะ)"
)
_UNITS = "市元円个個名人天日年间間岁歲歳件点點時시원명개일년"
_CLAUSES = pattern(r"[。、;!\n]|[,.](?!\d)")
_NUMERALS = pattern("[〇零一二两兩三四五六七八九十百千万萬億亿만천백]")
_LONGEST = 2000


def is_unspaced(text: str) -> bool:
    """Not an English reply that quotes a name."""
    return not text.isascii() and 3 * len(UNSPACED.findall(text)) > len(re.findall("[A-Za-z]", text))


def _without(asked: str, text: str) -> str:
    """With a space for each character of grammar, and for each pair of characters that the question has."""
    kept = list(text)
    for at in range(len(text) - 1):
        if text[at : at + 2] in asked and not text[at].isdigit():
            kept[at : at + 2] = "  "
    for found in _GRAMMAR.finditer(text):
        kept[found.start() : found.end()] = " " * len(found[0])
    return "".join(kept)


def _names_the_topic(asked: str, clause: str) -> bool:
    words = _GRAMMAR.sub(" ", clause)
    return any(words[at : at + 2].isalnum() and words[at : at + 2] in asked for at in range(len(words) - 1))


def _gives(asked: str, clause: str, answer: str) -> bool:
    before, found, after = clause.partition(answer)
    if (
        not found
        or answer in asked
        or re.match(r"[.,]?\d|[和与與及やと]|[와과] ", after)
        or re.search(r"[和与與及やと]$|[와과] $|[-\d.,]$", before)
    ):
        return False
    before, after = _without(asked, before), _without(asked, after.lstrip(_UNITS))
    is_whole = not (before[-1:].isalnum() or after[:1].isalnum())
    rest = re.sub(r"\W", "", before + after)
    return is_whole and not re.search(r"\d", rest) and (not rest or (len(rest) < 5 and _names_the_topic(asked, clause)))


def grade(question: Question, text: str) -> Grade:
    asked, said, answers = fold(question.text), fold(text), [fold(it) for it in question.answers]
    unsure = Grade(UNSURE, "it neither plainly gives the answer nor plainly another, in a script without spaces")
    rest = said
    for answer in answers:
        rest = rest.replace(answer, " ")
    if len(said) > _LONGEST or _doubts(rest, asked):
        return unsure
    clauses = [it for it in _CLAUSES.split(said) if it.strip()]
    naming = [it for it in clauses if _names_the_topic(asked, it) and _without(asked, it).strip()]
    for answer in answers:
        for clause in clauses:
            if _gives(asked, clause, answer) and (not naming or clause is naming[0]):
                return Grade(CORRECT, "it gave the answer", [answer[:100]])
    other = re.sub(r"\W", "", _without(asked, said))
    is_framed = len(clauses) == 1 and naming and 0 < len(other) < 7
    if is_framed and all(_is_another(other, answer) for answer in answers):
        return Grade(WRONG, "it gives something else", [other])
    return unsure


def contradicts(question: Question, text: str) -> bool:
    """Whether prose above a final answer gives another, or has it only beside a mark of doubt."""
    if not is_unspaced(text):
        return False
    asked, answers = fold(question.text), [fold(it) for it in question.answers]
    clauses = _CLAUSES.split(fold(text))
    doubted = [bool(_doubts(clause.replace(it, " "), asked)) for it in answers for clause in clauses if it in clause]
    return all(doubted) if doubted else grade(question, text).verdict == WRONG


def _doubts(text: str, asked: str) -> list[str]:
    """The marks of doubt, apart from those inside a word of the question, as in 無料."""
    return [it[0] for it in _DOUBTING.finditer(text) if it[0] == "?" or text[it.start() : it.end() + 1] not in asked]


def _is_another(other: str, answer: str) -> bool:
    """In the same script and with nothing in common, since a name or a number can be written in several scripts."""
    if numbers := re.findall(r"\d+", answer):
        given = re.findall(r"\d+", other)
        same_unit = re.sub(r"[\d\W]", "", answer) in other
        return len(given) == len(numbers) == 1 and given != numbers and same_unit and not _NUMERALS.search(other)
    return set(other).isdisjoint(answer) and any(
        re.fullmatch(f"[{it}]+", other + answer) for it in ("一-鿿", "가-힣", "ァ-ー", "ก-๛")
    )
