"""What files usually call the fields of a case. The lists are model-written."""

import re
from functools import lru_cache

from lanes.cases.fields import forbids
from lanes.cases.sheets import folded

_USUAL = {
    "question": "query prompt input user_input user_query instruction messages problem question_text user_question",
    "answer": """answers answers.text ground_truth ground_truths expected expected_output expected_answer
        expected_response reference references reference_answer ideal ideal_answer target gold gold_answer
        golden_answer golden_answers correct_answer correct_answers best_answer true_answer answer_key truth""",
    "id": "question_id qid example_id sample_id uuid",
    "group": "category subject topic task",
    "cluster": "",
    "context": """contexts passage passages paragraph documents story premises retrieval_context retrieved_contexts
        reference_context reference_contexts""",
    "expected_sources": """expected_source expected_source_ids expected_docs expected_doc_ids expected_documents
        expected_retrieved_context reference_context_ids relevant_docs relevant_doc_ids relevant_documents
        gold_passages gold_docs gold_doc_ids gold_sources""",
    "expected_tools": """expected_tool expected_tool_calls expected_tool_names reference_tool_calls reference_tools
        required_tools""",
    "history": "conversation_history chat_history",
    "choices": "options",
    "refusal_choice": "",
    "must_not_say": "",
    "any_reply": "",
    "all_of": "",
    "any_of": "",
    "tolerance": "",
    "unanswerable": """is_unanswerable is_impossible should_refuse must_refuse expect_refusal expected_refusal
        should_abstain expect_abstain answerable is_answerable has_answer should_answer""",
}
FIELDS = tuple(_USUAL)
SPELLINGS = {spelling: field for field, usual in _USUAL.items() for spelling in (field, *usual.split())}
LOGGED = {
    "reply": """reply response actual_output output outputs completion generation prediction generated_answer
        predicted_answer model_answer model_output model_response assistant_response assistant_message bot_response
        answer result""".split(),  # noqa: SIM905
    "sources": """retrieved_contexts retrieval_context retrieved_context retrieved_documents retrieved_docs
        retrieved_passages retrieved_chunks source_documents contexts documents docs passages chunks
        sources""".split(),  # noqa: SIM905
}
"""What a log calls the parts of a reply, the likeliest first."""
LABELS = frozenset(
    {"answer", "all_of", "any_of", "any_reply", "choices", "refusal_choice", "tolerance", "unanswerable"}
)
"""The fields that say what a right reply is."""
ANSWERABLE = frozenset(map(folded, ("answerable", "is_answerable", "has_answer", "should_answer")))
"""These say the opposite of "unanswerable"."""
NO_ANSWER = frozenset(map(folded, ("unanswerable", "out_of_scope", "no_answer", "refusal", "refuse", "abstain")))
"""In a group of this name, a row that gives no answer expects a refusal."""
KEYWORDS = "keywords"
"""In place of a field: a list of which a reply must give all, or any one."""
CLASSES = ("label", "answer_index", "correct")
"""A number in one of these may stand for a class."""
LAST_RESORTS = (*CLASSES, "solution", "accepted_answers", "acceptable_answers")
"""These are the answer only in a file that has no other."""
TRUTHS = frozenset(map(folded, ("expected", "expected_output", "expected_outputs", "reference_outputs")))
"""Objects that hold the truth, whatever they call it."""
WRAPPERS = TRUTHS | frozenset(map(folded, ("vars", "input", "inputs", "outputs", "expectations", "item", "row")))
"""Objects whose own fields count as columns."""
ASSERTIONS = re.compile(r"assert|__expected.*")
"""promptfoo's."""
OF_A_RUN = re.compile("score|verdict|faithful|relevanc|correct|passed|rating|latency|model|label|truth|gold")
"""In the name of another column, a sign that "answer" is what a model said."""
OPTION = re.compile(r"(?:option|choice|answer|opt)?([a-j])|(?:option|choice)(\d)")
"""A column for one of the choices."""

_WANTING = "must|should|expect|expected|require|required|gold|golden"
_DENYING = "not|never|forbidden|banned|prohibited|disallowed|excluded|unexpected"
_MARKS = f"{_WANTING}|{_DENYING}|reference|answer|response|reply|output|negative|all|any|to|have"
_LISTS = "(contain|include|mention|say|keyword|keyphrase|substring)s?"
_NOUNS = "(string|phrase|term|word)s?"
_PHRASES = re.compile(
    f"(?P<before>({_MARKS}){{0,4}})({_LISTS}|(?P<noun>{_NOUNS}))(?P<after>(all|any|one|of|{_LISTS}|{_NOUNS}){{0,3}})"
)
"""The name of a list of phrases, like must_contain, expected_keywords_any or forbidden_terms."""
_FOLDED = {folded(spelling): field for spelling, field in SPELLINGS.items()}


def bare(name: str) -> str:
    """Folded, and without its wrapper."""
    wrapper, dot, inner = name.partition(".")
    return folded(inner if dot and folded(wrapper) in WRAPPERS else name)


def _of_phrases(name: str) -> str | None:
    if not (found := _PHRASES.fullmatch(name)):
        return None
    marks = found["before"] + found["after"]
    if not marks and name != "contains":  # "keywords" alone may be topics
        return None
    if found["noun"] and not re.search(f"{_WANTING}|{_DENYING}", marks):  # "answer_words" may be a count
        return None
    if re.search(f"{_DENYING}|negative", marks):
        return "must_not_say"
    if re.search("any|one", marks):
        return "any_of"
    return "all_of" if re.search("all|must|require", marks) else KEYWORDS


def lists_keywords(name: str) -> bool:
    return bare(name) == KEYWORDS or bool(_of_phrases(bare(name)))


@lru_cache(maxsize=1024)
def field_of(name: str) -> str | None:
    if ASSERTIONS.fullmatch(name):
        return None
    return _FOLDED.get(bare(name)) or ("must_not_say" if forbids(name) else _of_phrases(bare(name)))
