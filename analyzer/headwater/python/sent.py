"""The SQL that a stored program sends."""

from headwater.model.process import Program, Script
from headwater.python.stored import activity_of, surveying
from headwater.python.survey import script_of


def sent_scripts(program: Program) -> list[Script]:
    with activity_of(program, surveying(program)) as activity:
        return [script_of(each, activity, program) for each in activity.sent]
