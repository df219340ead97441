"""What redaction masks, and what it must leave for lineage's sake."""

import pytest

from headwater.model.redaction import (
    redacted,
    without_credentials,
    without_login,
    without_row_values,
    without_secrets,
)
from tests.support.secrets import IN_SQL, IN_TEXT, SECRET


@pytest.mark.parametrize(
    ("redact", "text"),
    [(without_secrets, sql) for sql in IN_SQL] + [(without_credentials, text) for text in IN_TEXT],
)
def test_a_secret_is_masked_once_and_lines_stay(redact, text):
    masked = redact(text)
    assert SECRET not in masked
    assert masked.count("\n") == text.count("\n")
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 'Enter password' || name || '!' FROM t",
        'UPDATE users SET password = "hash", api_key = other_key',
        "UPDATE users\nSET password = hash\nWHERE token = other",
        "BEGIN SET NEW.password = sha(NEW.clear); SET v_token = NEW.token; END",
        "EXECUTE 'UPDATE users SET password=hash WHERE token=other'",
        "SET @q = @q + ' AND a.token = b.token'",
        "CREATE FUNCTION f() RETURNS text AS $$ SELECT token FROM t WHERE secret = other $$",
        "SELECT token AS \"Token\" FROM t WHERE order_key = 'k' AND token_type = 'refresh'",
        "COPY t FROM 'abfss://data@example.dfs.core.windows.net/t'",
        "COPY t FROM 's3://lake/webhooks/2026/a.csv'",
        "SELECT pgp_sym_encrypt(doc ->> 'ssn', (SELECT k FROM keys WHERE id = 'main')), 'x' FROM t",
        "SELECT encrypt(json_value(doc, '$.ssn'), \"Key\") FROM t",
        "SELECT * FROM OPENROWSET(BULK 'a.csv', FORMAT = 'CSV') AS t",
        "SELECT a FROM t -- rows identified by the nightly job",
        "SELECT * FROM s3('https://example.com/a.csv', 'CSV')",
        "PRAGMA foreign_keys = ON; PRAGMA table_info('key')",
        "SELECT machine m, login l, password p FROM t WHERE kind IN ('token', 'cookie')",
        "INSERT INTO logins (name, password) VALUES ('app', hash); SELECT ('a', 'b')",
        "COPY t FROM PROGRAM 'mongoexport -d shop && mkdir -p out; unzip -p a.zip'",
        "SELECT a FROM t@remote WHERE email = 'bob@example.com' AND at > '10:30'",
    ],
)
def test_what_only_looks_like_a_secret_stays(sql):
    assert without_secrets(sql) == sql


@pytest.mark.parametrize(
    ("uri", "plain"),
    [
        ("postgres://app:p/ w@d@db:5432/shop", "postgres://db:5432/shop"),
        ("https://token@example.com/a@b", "https://example.com/a@b"),
        ("https://example.com:8443?to=bob@example.com", None),
        ("sqlserver://db;user=bob@example.com", None),
        ("snowflake://account:443/@stage", None),
        ("abfss://data@example.dfs.core.windows.net/t", None),
    ],
)
def test_a_login_is_told_from_other_uses_of_the_at_sign(uri, plain):
    assert without_login(uri) == (plain or uri)


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("duplicate key\nDETAIL: Key (email)=(bob@example.com) already exists.", "Key (email)="),
        ("Duplicate entry 'bob@example.com' for key 'email'", "for key 'email'"),
        (
            'relation "t" does not exist\nLINE 1: SELECT a FROM t WHERE b = \'bob',
            'relation "t" does not exist',
        ),
        ("timed out\n[SQL: INSERT INTO t VALUES (%s)]\n[parameters: ('bob',)]", "timed out"),
        ("cannot run: DELETE FROM t WHERE name = 'bob' AND a IN ('x', 'bob')", "DELETE FROM t WHERE name"),
        ('invalid input syntax for type integer: "bob"', "for type integer"),
        ("Failing row contains (1, bob, null).", "Failing row"),
    ],
)
def test_an_error_keeps_its_cause_and_loses_its_rows(message, kept):
    masked = without_row_values(message)
    assert "bob" not in masked
    assert kept in masked
    assert without_row_values(masked) == masked


def test_a_column_may_have_the_name_of_a_secret():
    facets = {
        "schema": {"fields": [{"name": "password", "type": "text"}]},
        "columnLineage": {"fields": {"token": {"inputFields": [{"name": "users", "field": "api_key"}]}}},
        "tags": {"tags": [{"key": "secret", "value": "true", "field": "password"}]},
    }
    assert redacted(facets) == facets
