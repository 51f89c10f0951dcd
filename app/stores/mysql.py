"""The queries of the database store for MySQL and MariaDB."""

import weakref
from collections.abc import Sequence
from typing import Any

import pymysql
import sqlalchemy as sql
from sqlalchemy.dialects import mysql
from sqlalchemy.exc import IntegrityError, SQLAlchemyError
from sqlalchemy.schema import CreateTable

from ..errors import Unavailable
from .database import DatabaseStore, Row, wrong_address
from .keys import KEY_CHARACTERS

_VERSION = mysql.CHAR(32, collation="ascii_bin")
_SCHEMA = sql.MetaData()
_OBJECTS = sql.Table(
    "sortwell_objects",
    _SCHEMA,
    sql.Column("key", mysql.VARCHAR(KEY_CHARACTERS, collation="ascii_bin"), primary_key=True),
    sql.Column("version", _VERSION, nullable=False),
    sql.Column("size", sql.BigInteger, nullable=False),
    sql.Column("modified", sql.Double, nullable=False),
    sql.Column("data", mysql.MEDIUMBLOB, nullable=False),
    mysql_engine="InnoDB",
)
_PIECES = sql.Table(
    "sortwell_pieces",
    _SCHEMA,
    sql.Column("version", _VERSION, primary_key=True),
    sql.Column("number", sql.Integer, primary_key=True),
    sql.Column("written", sql.Double, nullable=False),
    sql.Column("data", mysql.MEDIUMBLOB, nullable=False),
    mysql_engine="InnoDB",
)
_WITHOUT_DATA = sql.select(_OBJECTS.c.key, _OBJECTS.c.version, _OBJECTS.c.size, _OBJECTS.c.modified)

_NO_DATABASE, _NO_TABLE, _DEADLOCK = 1049, 1146, 1213
_ATTEMPTS = 8
_NO_RIGHTS = "refuses access. Grant this user CREATE, SELECT, INSERT, UPDATE and DELETE on the database"
_REMEDIES = {
    1044: _NO_RIGHTS,
    1045: "does not accept the user name and password. Correct them",
    1114: "is full. Free some space and try again",
    1142: _NO_RIGHTS,
    2003: "cannot be reached. Check that it is running, and its host and port",
}


class MySqlStore(DatabaseStore):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        try:
            self._engine = _engine(sql.make_url(url).set(drivername="mysql+pymysql"))
        except (SQLAlchemyError, ValueError):
            raise wrong_address(url) from None
        weakref.finalize(self, self._engine.dispose)

    def _rows(self, keys: Sequence[str], with_data: bool) -> Sequence[Row]:
        columns = sql.select(_OBJECTS) if with_data else _WITHOUT_DATA
        return [Row(**row._mapping) for row in self._run(columns.where(_OBJECTS.c.key.in_(keys)))]

    def _rows_between(self, low: str, high: str) -> Sequence[Row]:
        return [
            Row(**row._mapping) for row in self._run(_WITHOUT_DATA.where(_OBJECTS.c.key.between(low, high)))
        ]

    def _upsert(self, row: Row) -> None:
        insert = mysql.insert(_OBJECTS).values(row._asdict())
        self._run(insert.on_duplicate_key_update({name: insert.inserted[name] for name in Row._fields}))

    def _insert(self, row: Row) -> bool:
        try:
            self._run(_OBJECTS.insert().values(row._asdict()))
        except IntegrityError:
            return False
        return True

    def _replace(self, row: Row, version: str) -> bool:
        update = _OBJECTS.update().where(_OBJECTS.c.key == row.key, _OBJECTS.c.version == version)
        return self._run(update.values(row._asdict())).rowcount == 1

    def _delete_rows(self, keys: Sequence[str], versions: Sequence[str]) -> int:
        delete = _OBJECTS.delete().where(_OBJECTS.c.key.in_(keys), _OBJECTS.c.version.in_(versions))
        return self._run(delete).rowcount

    def _add_piece(self, version: str, number: int, data: bytes, written: float) -> None:
        self._run(_PIECES.insert().values(version=version, number=number, written=written, data=data))

    def _pieces(self, version: str, numbers: range) -> Sequence[bytes]:
        select = sql.select(_PIECES.c.data).where(_PIECES.c.version == version, _PIECES.c.number.in_(numbers))
        return self._run(select.order_by(_PIECES.c.number)).scalars().all()

    def _versions_with_pieces(self, written_before: float) -> Sequence[str]:
        select = sql.select(_PIECES.c.version).where(_PIECES.c.written < written_before).distinct()
        return self._run(select).scalars().all()

    def _delete_pieces(self, versions: Sequence[str]) -> None:
        self._run(_PIECES.delete().where(_PIECES.c.version.in_(versions)))

    def _run(self, statement: sql.Executable) -> sql.CursorResult[Any]:
        try:
            return self._execute(statement)
        except IntegrityError:
            raise
        except SQLAlchemyError as error:
            # The driver's own words may quote the address or the data, so only its number is passed on.
            number = _number(error)
            remedy = _REMEDIES.get(number, f"failed (error {number}). Try again in a moment")
            raise Unavailable(f"The MySQL server {remedy}.") from None

    def _execute(self, statement: sql.Executable) -> sql.CursorResult[Any]:
        """Makes what is missing, and repeats a statement that the server undid to end a deadlock."""
        attempts = _ATTEMPTS
        while True:
            try:
                with self._engine.connect() as connection:
                    return connection.execute(statement)  # PyMySQL has fetched every row by now
            except SQLAlchemyError as error:
                attempts -= 1
                if not attempts or _number(error) not in (_NO_DATABASE, _NO_TABLE, _DEADLOCK):
                    raise
                if _number(error) == _NO_DATABASE:
                    self._create_database()
                elif _number(error) == _NO_TABLE:
                    self._create_tables()

    def _create_database(self) -> None:
        name = self._engine.dialect.identifier_preparer.quote_identifier(str(self._engine.url.database))
        server = _engine(self._engine.url.set(database=""))
        with server.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE IF NOT EXISTS {name}")
        server.dispose()

    def _create_tables(self) -> None:
        with self._engine.connect() as connection:
            for table in _SCHEMA.sorted_tables:
                connection.execute(CreateTable(table, if_not_exists=True))


def _engine(url: sql.URL) -> sql.Engine:
    return sql.create_engine(
        url,
        module=pymysql,
        isolation_level="AUTOCOMMIT",
        pool_pre_ping=True,  # servers drop idle connections
        pool_reset_on_return=None,
        hide_parameters=True,
        connect_args={"connect_timeout": 5, "read_timeout": 60, "write_timeout": 60},
    )


def _number(error: SQLAlchemyError) -> int:
    """MySQL's number for the error, or 0."""
    arguments = getattr(getattr(error, "orig", None), "args", ())
    return arguments[0] if arguments and isinstance(arguments[0], int) else 0
