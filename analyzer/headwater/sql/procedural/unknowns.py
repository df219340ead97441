"""The words that stand for the parts of dynamic SQL that are not known, and what each is made from."""

import re
from dataclasses import replace

from headwater.flow.relations import PASTED, Field, raised
from headwater.sql.context import Context
from headwater.sql.procedural import expressions
from headwater.sql.syntax.cursor import Cursor
from headwater.sql.variables import Constant, Variable

# After PASTED and a number: any text, one name, or one value.
RAW, NAME, VALUE = "__", "_name__", "_value__"
PASTED_WORD = re.compile(rf"{PASTED}\d+(?:_name|_value)?__", re.IGNORECASE)
_ARITHMETIC = re.compile(r"[-+*/%()@:]|::|[\d.]+|text|n?varchar|str|to_char")


def word_for(expression: Cursor, tag: str, context: Context) -> Constant:
    """A word for an expression whose text is not known. Its value comes from the variables in it."""
    held, words = context.session.variables, [word.lower() for word in expression.words]
    if len(words) == 3 and words[1] == "." and (record := held.get(words[0])):
        value = record.value if record.only_field == words[2] else record.value.member(words[2], context.at)
        return word_from([replace(record, value=value, only_field="", row_of=None)], tag, context)
    if expressions.runs_sql(expression, context.session):
        value = expressions.value_of(expression.part(0, len(words)), context)
        return word_from([Variable(value, [], dict(context.named))], tag, context)
    named = (held.get(name) for word in words if word for name in (word, f"@{word}"))
    word = word_from(list(filter(None, named)), tag, context, is_computed=True)
    context.session.pasted[word.text].is_plain = all(_is_arithmetic(each, held) for each in words)
    return word


def _is_arithmetic(word: str, held: dict[str, Variable]) -> bool:
    variable = held.get(word) or held.get(f"@{word}")
    return variable.is_plain if variable else bool(_ARITHMETIC.fullmatch(word))


def as_plain(text: str, context: Context) -> str:
    """The same text, known to be that of a plain value."""
    held = context.session.pasted.get(text.lower())
    is_new = held and not held.is_plain and not text.endswith((NAME, VALUE))
    return word_from([replace(held, is_plain=True)], RAW, context).text if held and is_new else text


def any_text(context: Context) -> Constant:
    return word_from([], RAW, context)


def word_from(sources: list[Variable], tag: str, context: Context, is_computed: bool = False) -> Constant:
    pasted = context.session.pasted
    word = f"{PASTED}{len(pasted)}{tag}"
    pasted[word] = sources[0] if len(sources) == 1 and not is_computed else combined(sources, context.at)
    return Constant(word, {})


def combined(sources: list[Variable], at: int) -> Variable:
    """A value that is made from these."""
    flow = {source: proof for each in sources for source, proof in each.value.flow.items()}
    return Variable(
        Field("", raised(flow, "transformation", at)),
        [query for each in sources for query in each.queries],
        {source: proof for each in sources for source, proof in each.named.items()},
    )
