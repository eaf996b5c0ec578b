"""What files usually call the fields of a case. The lists are model-written."""

import re
from functools import lru_cache

from lanes.cases.header import folded

_USUAL = {
    "question": "query prompt input user_input user_query instruction messages problem question_text user_question",
    "answer": """answers answers.text ground_truth ground_truths expected expected_output expected_answer
        expected_response reference references reference_answer ideal ideal_answer target gold gold_answer
        golden_answer golden_answers correct_answer correct_answers best_answer true_answer answer_key""",
    "id": "question_id qid example_id sample_id uuid",
    "group": "category subject topic task",
    "cluster": "",
    "context": """contexts passage passages paragraph documents story premises retrieval_context retrieved_contexts
        reference_context reference_contexts""",
    "history": "conversation_history chat_history",
    "choices": "options",
    "must_not_say": "",
    "all_of": "",
    "tolerance": "",
    "unanswerable": "is_unanswerable is_impossible answerable is_answerable",
}
FIELDS = tuple(_USUAL)
SPELLINGS = {spelling: field for field, usual in _USUAL.items() for spelling in (field, *usual.split())}
CLASSES = ("label", "answer_index", "correct")
"""A number in one of these may stand for a class."""
LAST_RESORTS = (*CLASSES, "solution")
"""These are the answer only in a file that has no other."""
TRUTHS = frozenset(map(folded, ("expected", "expected_output", "expected_outputs", "reference_outputs")))
"""Objects that hold the truth, whatever they call it."""
WRAPPERS = TRUTHS | frozenset(map(folded, ("vars", "input", "inputs", "outputs", "item", "row")))
"""Objects whose own fields count as columns."""
ASSERTIONS = re.compile(r"assert|__expected\d*")
"""promptfoo's."""
OF_A_RUN = re.compile("score|verdict|faithful|relevanc|correct|passed|rating|latency|model|label|truth|gold")
"""In the name of another column, a sign that "answer" is what a model said."""
OPTION = re.compile(r"(?:option|choice|answer|opt)?([a-j])|(?:option|choice)(\d)")
"""A column for one of the choices."""

_FOLDED = {folded(spelling): field for spelling, field in SPELLINGS.items()}


def bare(name: str) -> str:
    """Folded, and without its wrapper."""
    wrapper, dot, inner = name.partition(".")
    return folded(inner if dot and folded(wrapper) in WRAPPERS else name)


@lru_cache(maxsize=1024)
def field_of(name: str) -> str | None:
    return None if ASSERTIONS.fullmatch(name) else _FOLDED.get(bare(name))
