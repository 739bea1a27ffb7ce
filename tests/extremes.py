"""Extreme inputs, each of which must get a verdict or a clear refusal. None may pass."""

import gzip
import json
import random


def _chat(output, answer):
    call = {"id": "1", "function": {"name": "look_up", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "What is due?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": output},
        {"role": "assistant", "content": answer},
    ]
    return json.dumps(messages).encode()


def _many_figures(is_invented):
    chance = random.Random(1)
    rows = [
        {"invoice": f"INV-{100_000 + n}", "amount": chance.randrange(10**4, 10**8) / 100}
        for n in range(20_000)
    ]
    lines = [
        f"- {row['invoice']}: ${row['amount'] + (0.37 if is_invented(n) else 0):,.2f}"
        for n, row in enumerate(chance.sample(rows, 500))
    ]
    return _chat(json.dumps(rows), "\n".join(["The amounts are:", *lines]))


def _bomb():
    return gzip.compress(b'{"answer": "' + b"a" * 2**24) + gzip.compress(b"a" * 2**24) * 200


DUE = "The amount due is $412.50."
LONG = "7" * 200_000
EXTREMES = {
    "deep-file.json": lambda: b"[" * 100_000 + b"]" * 100_000,
    "deep-result.json": lambda: _chat('{"a":' * 100_000 + "1" + "}" * 100_000, DUE),
    "deep-answer.json": lambda: _chat("{}", "> " * 50_000 + "(" * 50_000 + DUE),
    "long-number-in-result.json": lambda: _chat(f'{{"amount_due": {LONG}}}', DUE),
    "long-number-in-answer.json": lambda: _chat('{"amount_due": 5}', f"It is ${LONG}."),
    "exponent-in-result.json": lambda: _chat('{"amount_due": 1e999999999}', DUE),
    "exponent-in-answer.json": lambda: _chat('{"amount_due": 5}', "It is $1e999999999."),
    "bomb.json.gz": _bomb,
    "500-figures-last-wrong.json": lambda: _many_figures(lambda n: n == 499),
    "500-figures-all-wrong.json": lambda: _many_figures(lambda n: True),
}
