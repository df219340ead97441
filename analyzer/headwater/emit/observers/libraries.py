"""Which observer each library gets. It is put in place once the task has imported the library."""

from collections.abc import Callable
from functools import partial, reduce
from types import ModuleType

from headwater.emit.observations import UnseenWork
from headwater.emit.observers import (
    audit,
    bigquery,
    dbapi,
    duckdb,
    frames,
    postgres,
    programs,
    sqlalchemy,
    sqlite,
)
from headwater.emit.observers.calls import after, harmless
from headwater.emit.observers.patches import ImportWatcher, rebind_imported_names
from headwater.emit.recorder import Recorder

# Drivers that follow DB-API, and their platforms. Behind a hook or an engine, any other is observed too.
_DRIVERS = {
    "databricks.sql": "databricks",
    "MySQLdb": "mysql",
    "mysql.connector": "mysql",
    "oracledb": "oracle",
    "pg8000.dbapi": "postgres",
    "pymssql": "mssql",
    "pymysql": "mysql",
    "pyodbc": "odbc",
    "redshift_connector": "redshift",
    "snowflake.connector": "snowflake",
    "trino.dbapi": "trino",
}
# Clients whose work cannot be seen: what starts it, how to call it, and the one namespace that it reaches.
_OUT_OF_SIGHT = {
    "adbc_driver_manager.dbapi": ("Connection.__init__", UnseenWork("the driver ADBC")),
    "asyncpg.connection": ("Connection.__init__", UnseenWork("the driver asyncpg")),
    "cassandra.cluster": ("Session.__init__", UnseenWork("Cassandra's driver", "cassandra")),
    "clickhouse_connect.driver.client": ("Client.__init__", UnseenWork("the driver clickhouse-connect")),
    "clickhouse_driver.client": ("Client.__init__", UnseenWork("the driver clickhouse-driver")),
    "connectorx": ("read_sql", UnseenWork("the driver ConnectorX")),
    "deltalake.table": ("DeltaTable.__init__", UnseenWork("the library deltalake")),
    "multiprocessing.popen_forkserver": ("Popen.__init__", UnseenWork("a new Python process")),
    "multiprocessing.popen_spawn_posix": ("Popen.__init__", UnseenWork("a new Python process")),
    "paramiko.channel": ("Channel.exec_command", UnseenWork("a command sent over SSH")),
    "pymongo": ("MongoClient.__init__", UnseenWork("MongoDB's driver", "mongodb")),
    "pyspark.sql.session": ("SparkSession.__init__", UnseenWork("a Spark session")),
}


def _note_use(path: str, unseen: UnseenWork, module: ModuleType) -> None:
    *classes, name = path.split(".")
    after(reduce(getattr, classes, module), name, lambda call: call.recorder.note(unseen))


INSTALLERS: dict[str, Callable[[ModuleType], None]] = {
    "duckdb": duckdb.install,
    "google.cloud.bigquery.client": bigquery.install,
    "psycopg": postgres.install_psycopg,
    "psycopg2": postgres.install_psycopg2,
    "psycopg2.extras": postgres.install_psycopg2_extras,
    "sqlalchemy": sqlalchemy.install,
    "sqlite3": sqlite.install,
    "subprocess": programs.install,
    **dict.fromkeys(frames.FILE_CALLS, frames.install),
    **{name: partial(dbapi.install_by_arguments, platform) for name, platform in _DRIVERS.items()},
    **{name: partial(_note_use, *entry) for name, entry in _OUT_OF_SIGHT.items()},
}
_installed: set[ModuleType] = set()


def _install(module: ModuleType) -> None:
    if (recorder := Recorder.current) and module not in _installed:
        with harmless(recorder):
            INSTALLERS[module.__name__](module)
            _installed.add(module)


_watcher = ImportWatcher(INSTALLERS, _install)


def start() -> None:
    audit.install()
    _watcher.start()
    rebind_imported_names()


def stop() -> None:
    _watcher.stop()
