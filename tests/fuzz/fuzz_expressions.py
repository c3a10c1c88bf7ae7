"""Fuzzes the size parser and solver. Any exception but a refusal is a finding, as is a slow input.

pip install atheris
python tests/fuzz/fuzz_expressions.py -max_total_time=600 -timeout=5
"""

import sys

import atheris

with atheris.instrument_imports(include=["shapegate"]):
    from shapegate.core.errors import ShapegateError
    from shapegate.core.expressions import add_expressions, parse, read_expression
    from shapegate.core.size_conditions import Condition, check_conditions

# Bytes past ASCII stand for whole tokens, so that mutations often keep the text well-formed.
TOKENS = [
    *("a", "b", "n", "1", "2", "8", "4096", "9223372036854775807", "0.5", "`x-y`", "é"),
    *("+", "-", "*", "//", "%", "/", "**", "(", ")", ",", ";", "Min(", "Max(", "floor(", "ceil("),
    *("+n", "*a", "//2", "%3", "-1", "(n+1)", "Min(n,4)", "(a-b)"),
]


def check(data):
    text = "".join(chr(byte) if byte < 128 else TOKENS[byte % len(TOKENS)] for byte in data)
    try:
        sizes = [
            read_expression(part, {"b": 0} if len(data) % 5 == 0 else {})
            for part in text.split(";")
        ]
    except ShapegateError:
        return
    if (total := add_expressions(sizes)) != "?":
        parse(total)
    conditions = [
        Condition(left, "==" if position % 3 < 2 else ">=", right, "size-mismatch", "", "")
        for position, (left, right) in enumerate(zip(sizes, [*sizes[1:], total], strict=True))
        if "?" not in (left, right) and (isinstance(left, str) or isinstance(right, str))
    ]
    check_conditions(conditions, None, len(data) % 2)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
