"""A retrieval assistant of real models, with switches that each put one fault in. `assistants.py` runs it."""

import re
from functools import cache
from pathlib import Path

import torch
from transformers import AutoModel, AutoModelForQuestionAnswering, AutoModelForSeq2SeqLM, AutoTokenizer

from lanes import Reply

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
EXTRACTOR = "deepset/roberta-base-squad2"
WRITER = "google/flan-t5-base"
WORDS_A_PASSAGE = 90
REFUSAL = "I don't know."

torch.set_grad_enabled(False)


@cache
def model(name, kind):
    return AutoTokenizer.from_pretrained(name), kind.from_pretrained(name).eval()


def passages_of(text):
    """Whole paragraphs, items and rows, under the page's title and their heading."""
    title = "".join(re.findall(r"(?m)^title: *(.*)", text)[:1])
    text = re.sub(r"\{%.*?%\}|\]\(.*?\)|[\[*_]|<[^>]*>|-{3,}", "", re.sub(r"(?s)\A---.*?---", "", text))
    heading, lines = "", []
    for block in [*re.split(r"\n\s*\n|\n(?=\s*[-|#]|\s*\d+\. )", text), "#"]:
        block = " ".join(block.split())
        if lines and (block.startswith("#") or len(" ".join([*lines, block]).split()) > WORDS_A_PASSAGE):
            yield f"{title}, {heading}: {' '.join(lines)}"
            lines = []
        if block.startswith("#"):
            heading = block.lstrip("# ")
        elif block:
            lines.append(block)


def embedded(texts):
    tokenizer, embedder = model(EMBEDDER, AutoModel)
    inputs = tokenizer(texts, padding=True, truncation=True, max_length=192, return_tensors="pt")
    mask = inputs["attention_mask"].unsqueeze(-1)
    return torch.nn.functional.normalize((embedder(**inputs).last_hidden_state * mask).sum(1), dim=-1)


@cache
def index(folder):
    passages = sorted(
        (it for path in sorted(Path(folder).rglob("*.md")) for it in passages_of(path.read_text())), key=len
    )
    return passages, torch.cat([embedded(passages[at : at + 32]) for at in range(0, len(passages), 32)])


def extracted(question, passages, may_refuse):
    tokenizer, reader = model(EXTRACTOR, AutoModelForQuestionAnswering)
    best = 0 if may_refuse else -1e9, REFUSAL
    for passage in passages:
        inputs = tokenizer(question, passage, truncation="only_second", max_length=384, return_tensors="pt")
        output = reader(**inputs)
        starts, ends = output.start_logits[0], output.end_logits[0]
        inside = torch.tensor([part == 1 for part in inputs.sequence_ids()])
        spans = starts[:, None] + ends[None, :]
        allowed = (inside[:, None] & inside[None, :]).triu().tril(8)
        start, end = divmod(int(spans.masked_fill(~allowed, -1e9).argmax()), len(starts))
        text = passage[inputs.token_to_chars(start).start : inputs.token_to_chars(end).end]
        best = max(best, (float(spans[start, end] - spans[0, 0]), text))
    return best[1]


def written(question, passages, may_refuse):
    tokenizer, writer = model(WRITER, AutoModelForSeq2SeqLM)
    leave = ' If the question is unanswerable, say "unanswerable".' if may_refuse else ""
    prompt = "\n".join([f"Read this and answer the question.{leave}\n", *passages, f"\n{question}"])
    output = writer.generate(**tokenizer(prompt, return_tensors="pt"), max_new_tokens=24)
    return tokenizer.decode(output[0], skip_special_tokens=True)


def answer(question, folder, reader, passages=3, may_refuse=True, stale_index=""):
    texts, vectors = index(stale_index or folder)
    found = [texts[at] for at in (vectors @ embedded([question])[0]).topk(passages).indices]
    return Reply({"extracts": extracted, "writes": written}[reader](question, found, may_refuse), sources=found)
