"""Reads attributes into plain values, from dictionaries and from custom syntax alike."""

import re
from typing import Any

from shapegate.core.diagnostics import cut
from shapegate.core.errors import UnreadableError
from shapegate.readers.mlir.aliases import Aliases
from shapegate.readers.mlir.syntax import closing, items

DYNAMIC_ENTRY = -(2**63)
"""What MLIR puts in a list of numbers where an operand gives the entry."""

_DEEPEST = 30
_NUMBER = re.compile(
    r"(?:(-?0x[\da-fA-F]{1,32}|-?\d{1,40})|(-?\d+\.\d*(?:[eE][-+]?\d+)?))(?:\s*:\s*([a-z]\w*))?",
    re.ASCII,
)
_ENTRY = re.compile(r'(?:([\w$.-]+)|"([^"]*)")\s*(?:=\s*(.+))?', re.ASCII | re.DOTALL)
_ARRAY = re.compile(r"array\s*<\s*\w+\s*(?::(.*))?>|\[\s*:\s*\w+(.*)\]", re.DOTALL)
_DENSE = re.compile(r"dense\s*<([^\">]*)>\s*:\s*(?:tensor|vector)<((?>\d{1,3}x)*+)\w+>", re.ASCII)
_ENUM = re.compile(r"#[\w.]+\s*<\s*(?:\w+\s+)?(\w+)\s*>", re.ASCII)
_RECORD = re.compile(r"#\w+(?:\.|<\s*)(?:scatter|gather|target_env)\s*<(.*?)>\s*>?", re.DOTALL)
_ALIAS = re.compile(r"#[\w$-]+", re.ASCII)
_TOKEN = re.compile(
    r'\s*+(?:([A-Za-z_][\w.]*+)\s*+(=\s*+(?:"[^"]*+"|[\w.#+-]*+))?|([(\[{<])|(->)|[^(\[{<A-Za-z_-]++|-)',
    re.ASCII,
)


def read_value(text: str, aliases: Aliases, depth: int = 0) -> Any:
    """Numbers, words, lists and dictionaries. Any other attribute stays text."""
    if depth > _DEEPEST:
        raise UnreadableError(f"an attribute is nested more than {_DEEPEST} deep")
    text = text.strip()
    if number := _NUMBER.fullmatch(text):
        return _number(number)
    if text in ("true", "false", "unit"):
        return text != "false"
    if text == "%":
        return DYNAMIC_ENTRY
    if array := _ARRAY.fullmatch(text):
        return [read_value(item, aliases, depth + 1) for item in items(array[1] or array[2] or "")]
    if text.startswith("[") and text.endswith("]"):
        return [read_value(item, aliases, depth + 1) for item in items(text[1:-1])]
    if text.startswith("{") and text.endswith("}"):
        return read_dictionary(text[1:-1], aliases, depth + 1)
    if text.startswith('"') and text.endswith('"'):
        return text[1:-1]
    if dense := _DENSE.fullmatch(text):
        return _dense(dense, aliases, depth)
    if record := _RECORD.fullmatch(text):
        return read_dictionary(record[1], aliases, depth + 1)
    if enum := _ENUM.fullmatch(text):
        return enum[1]
    if _ALIAS.fullmatch(text):
        return read_value(aliases.expanded(text), aliases, depth + 1)
    return aliases.expanded(text)


def _number(match: re.Match[str]) -> Any:
    integer, decimal, dtype = match.groups()
    if decimal:
        return float(decimal)
    if "x" not in integer:
        return int(integer)
    # A float in hex is its bits, which mean nothing without the type.
    return match[0] if dtype and "f" in dtype else int(integer, 16)


def _dense(match: re.Match[str], aliases: Aliases, depth: int) -> Any:
    """Older files hold their lists of axes as small tensors."""
    sizes = [int(size) for size in match[2].split("x")[:-1]]
    if not match[1].strip():
        return []
    value = read_value(match[1], aliases, depth + 1)
    if not isinstance(value, list) and len(sizes) <= 2:
        for size in reversed(sizes):
            value = [value] * size
    return value


def read_dictionary(text: str, aliases: Aliases, depth: int = 0) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for item in items(text):
        entry = _ENTRY.fullmatch(item)
        if entry is None:
            raise UnreadableError(f"cannot read the attribute {cut(item, 60)!r}")
        value = True if entry[3] is None else read_value(entry[3], aliases, depth)
        _add(entries, entry[1] or entry[2], value)
    return entries


def read_head(head: str, aliases: Aliases) -> dict[str, Any]:
    """The attributes in what follows an op's name, where each operand has become `%`.

    `{k = v}`, `k = v`, `k(v)` and `k[v]` all give `k`; a bare word is true; and lists that have no
    name are collected under `[]`.
    """
    entries: dict[str, Any] = {}
    at = 0
    while token := _TOKEN.match(head, at):
        word, assigned, bracket, arrow = token.groups()
        if arrow:
            break
        start = token.start(3) if bracket else token.end()
        follows = "([{<" if bracket or (assigned and not assigned[1:].strip()) else "([<"
        has_group = start < len(head) and head[start] in follows
        at = closing(head, start, len(head)) if has_group else token.end()
        group = head[start:at] if has_group else ""
        if assigned:
            _add(entries, word, read_value(assigned[1:] + group, aliases))
        elif group.startswith("(") and "%" in group:
            continue
        elif word and group.startswith("(") and len(items(group[1:-1])) == 1:
            _add(entries, word, read_value(group[1:-1], aliases))
        elif word:
            entries[word] = read_value(group, aliases) if group else True
        elif group.startswith("["):
            entries.setdefault("[]", []).append(read_value(group, aliases))
        elif (inner := group.removeprefix("<").removesuffix(">").strip()).startswith("{"):
            for key, value in read_dictionary(inner[1:-1], aliases).items():
                _add(entries, key, value)
    return entries


def _add(entries: dict[str, Any], key: str, value: Any) -> None:
    if key in entries or key == "[]":
        raise UnreadableError(f"the attribute {cut(key, 60)} is given twice")
    entries[key] = value
