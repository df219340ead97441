"""The codes of what validation finds. They are faults in the SQL, and no gaps in its lineage."""

from headwater.model.problems import COLUMN_COUNT

DUPLICATE_COLUMN = "duplicate_column"
NULL_VALUE = "null_value"
TYPE_MISMATCH = "type_mismatch"
UNGROUPED_COLUMN = "ungrouped_column"
WRONG_ARGUMENT = "wrong_argument"

REMEDIES = {
    COLUMN_COUNT: "Name the columns.",
    DUPLICATE_COLUMN: "Name the columns, and give one of them an alias.",
    NULL_VALUE: "Give the column a value or a default.",
    TYPE_MISMATCH: "Cast the value, or keep its type.",
    UNGROUPED_COLUMN: "Name the columns, or add this one to GROUP BY.",
    WRONG_ARGUMENT: "Correct the call, or keep the parameter as it was.",
}
