"""Calls of procedures."""

import re

from headwater.model.problems import OPAQUE_CALL
from headwater.sql.call_stack import Argument, ResultSet
from headwater.sql.context import Context
from headwater.sql.procedural import constants, dynamic, expressions, invocation, unknowns
from headwater.sql.query.scope import NOTHING
from headwater.sql.statements import execute, moves, reading, targets, variables
from headwater.sql.syntax.cursor import Cursor
from headwater.sql.syntax.names import written_column, written_table
from headwater.sql.variables import BLOCK, Assignment, Constant, Variable

_BUILT_IN = re.compile(
    r"(?:\w+\.)*(?:(?:bq|sys|system|msdb|dbms_\w+|utl_\w+)\.|system\$|raise_application_error)"
)
_TSQL_HOUSEKEEPING = re.compile(
    r"xp_\w+|sp_(?:(?:add|drop|help|(?:un)?bind|change)[a-z]*|(?:db|fulltext|xml|xtp)_\w+|configure|recompile"
    r"|refresh(?:view|sqlmodule)|update(?:stats|extendedproperty)|(?:get|release)applock|settriggerorder"
    r"|set_session_context|tableoption|spaceused|who2?)"
)
# Built in, and yet they may move any data: SQL Server's, then Iceberg's.
_MOVE_DATA = {
    "sp_execute_external_script",
    "sp_msforeachdb",
    "sp_msforeachtable",
    "sp_start_job",
    "xp_cmdshell",
}
_MOVE_DATA |= {"add_files", "create_changelog_view", "snapshot"}
# The built-in procedures that run SQL, each with the place and the name of the parameter that holds it.
_RUN_TEXTS = {
    "dbc.sysexecsql": (0, ""),
    "dbms_job.submit": (1, "what"),
    "dbms_scheduler.create_job": (2, "job_action"),
    "dbms_sql.parse": (1, "statement"),
    "dbms_utility.exec_ddl_statement": (0, "parse_string"),
}


def call(cursor: Cursor, context: Context, for_value: bool = False) -> None:
    """Its rows, if it returns any, are left among the session's results."""
    status = variables.name_of(cursor) if cursor.word == "@" and cursor.peek(2) == "=" else ""
    cursor.take("=")
    names = _names(cursor, context)
    listed = cursor.bracket() if cursor.word == "(" else cursor.until({"WITH"})
    into = variables.name_of(cursor) if cursor.take("INTO") else status
    arguments = [argument(item, context) for item in listed.ahead().items() if item]
    for name in names:
        parts = written_table(name, context.rules)
        found = invocation.resolve(parts, arguments, context, "procedure")
        outcomes = [invocation.follow(each, arguments, context, for_value or bool(into)) for each in found]
        for outcome in filter(None, outcomes):
            for place, held in outcome.outputs.items():
                is_sure = len(names) == len(found) == 1
                variables.take_output(arguments[place].variable, held, context, replaces=is_sure)
            if outcome.has_rows and into:
                variables.take_output(into, Variable(outcome.value), context)
            elif (
                outcome.has_rows
                and (for_value or context.rules.name == "snowflake")
                and not context.rules.is_tsql
            ):
                context.session.results.append(ResultSet(outcome.rows))
        if not any(outcomes):
            _forget_outputs(listed.ahead(), arguments, context)
        if not found:
            _undefined(parts, arguments, context)


def _names(cursor: Cursor, context: Context) -> list[str]:
    """The procedure's name, or those that T-SQL's variable may hold."""
    if cursor.word != "@":
        return [cursor.name()]
    texts = constants.texts_of(cursor.part(cursor.index, cursor.index + 2), context)
    cursor.index += 2
    known = [each.text for each in texts if not unknowns.PASTED_WORD.search(each.text) and each.text]
    context.session.history.dynamic_runs += 1
    if len(known) < len(texts) or not known:
        context.dynamic()
    return known


def argument(item: Cursor, context: Context) -> Argument:
    """`value`, `name => value` or `@name = value`, perhaps with OUTPUT."""
    length = 2 if item.word == "@" else 1
    is_named = item.peek(length) in ("=>", ":=") or (item.peek(length) == "=" and context.rules.is_tsql)
    name = variables.name_of(item.part(item.index, item.index + length)) if is_named else ""
    item.index += length + 1 if is_named else 0
    item.take("VARIADIC")
    value = item.until({"OUT", "OUTPUT"})
    history = (Assignment(None, constants.texts_of(value, context)),)
    is_variable = constants.variable_at(value, context) or (value.word == "@" and len(value.tokens) == 2)
    variable = variables.name_of(value.ahead()) if is_variable else ""
    kind = _type_of(value, context)
    around, context.named = context.named, {}
    held = Variable(
        NOTHING if value.word == "DEFAULT" else expressions.value_of(value, context), history=history
    )
    held.named, context.named = context.named, around
    around.update(held.named)
    return Argument(held, name, variable, context.tables.temporary.get(variable), type=kind)


def _type_of(value: Cursor, context: Context) -> str:
    if variable := constants.variable_at(value, context):
        return variable.type if "%" not in variable.type else ""
    if len(value.words) != 1:
        return ""
    return "string" if value.at_string() else "number" if value.word.isdecimal() else ""


def _forget_outputs(listed: Cursor, arguments: list[Argument], context: Context) -> None:
    """A procedure that is not followed may have put any text in the variables that it was given."""
    for item, each in zip(filter(None, listed.items()), arguments, strict=True):
        if each.variable and (not context.rules.is_tsql or item.words[-1] in ("OUT", "OUTPUT")):
            earlier = context.session.variables.get(each.variable)
            texts = [*constants.current(earlier, context), unknowns.any_text(context)] if earlier else None
            constants.assign(each.variable, texts, earlier, context)


def _undefined(parts: list[str], arguments: list[Argument], context: Context) -> None:
    """A procedure that no script defines. A few of those that are built in do move data."""
    name, own_name, last_two = ".".join(parts), parts[-1].lower(), ".".join(parts[-2:]).lower()
    is_built_in = _BUILT_IN.match(name.lower()) or (
        context.rules.is_tsql and _TSQL_HOUSEKEEPING.fullmatch(own_name)
    )
    if len(parts) > 1 and context.session.variables.get(parts[0].lower(), BLOCK) is not BLOCK:
        return  # a method of a collection
    if own_name == "sp_add_jobstep" and _only_text(_texts(arguments, 4, "@subsystem")).upper() in (
        "",
        "TSQL",
    ):
        tables, database = context.tables, _only_text(_texts(arguments, 13, "@database_name"))
        around, tables.database = tables.database, context.rules.table(database) or tables.database
        dynamic.rows_of(_texts(arguments, 5, "@command"), {}, context)
        tables.database = around
    elif own_name == "sp_rename":
        parameters = enumerate(("@objname", "@newname", "@objtype"))
        old, new, kind = (_only_text(_texts(arguments, *each)) for each in parameters)
        moves.sp_rename(old, new, kind, context)
    elif last_two in _RUN_TEXTS:
        form = "BEGIN {}; END;" if "job" in last_two else "{}"
        texts = _texts(arguments, *_RUN_TEXTS[last_two])
        dynamic.rows_of([Constant(form.format(each.text), {}) for each in texts], {}, context)
    elif last_two in ("dbms_mview.refresh", "bq.refresh_materialized_view"):
        for view in filter(None, _only_text(_texts(arguments, 0, "list")).split(",")):
            moves.refresh_view(context.tables.find(written_table(view.strip(), context.rules)), context)
    elif own_name in _MOVE_DATA or not is_built_in:
        message = f"What the procedure {name} reads and writes is not known here."
        context.problem(OPAQUE_CALL, message, context.at)


def _texts(arguments: list[Argument], place: int, name: str) -> list[Constant]:
    named = [each for each in arguments if name and each.name == name]
    chosen = named or [each for each in arguments[place : place + 1] if not each.name]
    return (chosen[0].held.history[-1].texts or []) if chosen else []


def _only_text(texts: list[Constant]) -> str:
    return texts[0].text if len(texts) == 1 and not unknowns.words_in(texts[0].text) else ""


def insert_from_call(insert: Cursor, context: Context) -> None:
    """T-SQL's INSERT INTO t EXEC procedure."""
    insert.take("INSERT")
    insert.take("INTO")
    table = reading.table(insert, context)
    if insert.take("WITH"):
        insert.skip()
    listed = [written_column(item.name(), context.rules) for item in insert.bracket().items()]
    names = [targets.column_in(table, name, context, context.at) for name in listed]
    insert.until({"EXEC", "EXECUTE"})
    known = len(context.session.problems)
    if rows := execute.rows(insert, context):
        fields = targets.placed(rows.fields, names, table, context)
        context.write(table, "insert", fields, rows.shaping)
        return
    context.write(table, "insert", [])
    if len(context.session.problems) == known:
        message = f"Where the rows that this call gives to {table.name} come from is not known."
        context.problem(OPAQUE_CALL, message, context.at, [table.name])
