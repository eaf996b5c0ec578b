"""A lane of sums, and a paid model on loopback that answers them."""

import re

from runtimes.chat_server import completion

PRICE = "price = { input = 1000, output = 5000 }\n"
USAGE = {"prompt_tokens": 100, "completion_tokens": 20}
"""So a call costs 0.2."""


def ask_sums(project, number, split="public", contract="", lane="sums/v1"):
    thresholds = "[thresholds]\nrefusal_recall = false\nwrong_answer_rate = false\n"
    project.write(f"cases/{lane}/contract.toml", f'format = 1\nlike = "answers/v2"\n{contract}\n{thresholds}')
    start = 0 if split == "public" else 5000
    cases = [
        {"id": f"q{n}", "question": f"What is {n} plus 1000?", "answer": [str(n + 1000)], "group": f"g{n % 4}"}
        for n in range(start, start + number)
    ]
    project.cases(lane, split, cases)
    return cases


def answer_sums(server, is_right=lambda number, time: True, usage=USAGE):
    """`is_right` gets the question's number, and how often it has been asked before."""

    def respond(exchange):
        number = int(re.search(r"\d+", exchange.prompt)[0])
        text = str(number + 1000) if is_right(number, len(server.times(exchange.prompt)) - 1) else "77777"
        exchange.send(completion(text) | ({"usage": usage} if usage else {}))

    server.respond = respond
