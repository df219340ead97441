"""Names the connections of SQLAlchemy's engines. Their statements are then seen at the driver.

SQLAlchemy's own events would miss `raw_connection()`, and would slow each statement of every engine.
"""

from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from headwater import platforms
from headwater.emit.observations import UnseenWork
from headwater.emit.observers import dbapi
from headwater.emit.observers.calls import ObservedCall, after, ignore
from headwater.emit.observers.statements import DatabaseAddress

# The engines that an orchestrator has made from its connections, which tell more than a URL does.
addresses: WeakKeyDictionary[Any, DatabaseAddress] = WeakKeyDictionary()

_REFLECTION = (
    "has_table",
    "get_table_names",
    "get_view_names",
    "get_schema_names",
    "get_columns",
    "reflect_table",
)


def install(module: ModuleType) -> None:
    after(module.engine.Engine, "raw_connection", _checked_out)
    for name in _REFLECTION:
        ignore(module.engine.reflection.Inspector, name)
    ignore(module.MetaData, "reflect")


def _checked_out(call: ObservedCall) -> None:
    engine, pooled = call.args[0], call.result
    # An asynchronous engine has put an adapter of its own around the driver's connection.
    own = getattr(pooled, "driver_connection", None)
    connection = own if dbapi.describes_itself(own) else pooled.dbapi_connection
    if (
        engine.driver == "aiosqlite"
        or engine.dialect.name == "duckdb"
        or (dbapi.describes_itself(connection) and engine not in addresses)
    ):
        return
    url = engine.url
    address = addresses.get(engine) or DatabaseAddress(
        platforms.describe_url(url.render_as_string(hide_password=True))
    )
    if not dbapi.observe(call.recorder, connection, address, url.database):
        call.recorder.note(UnseenWork.on(f"the driver {engine.driver}", address.connection))
