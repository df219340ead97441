"""Random PostgreSQL routines that call one another, and a script that runs them to fill some tables."""

from random import Random

SOURCES = {table: ["k", "a", "b"] for table in ("s", "t", "u")}
TARGETS = {table: ["x", "y"] for table in ("o", "p", "q", "log")}

_FUNCTION = "CREATE FUNCTION {name}(m int, n int) RETURNS int LANGUAGE "
_FUNCTIONS = [
    "sql AS $$ SELECT {value} $$",
    "sql AS $$ SELECT max(r.{column}) + $2 FROM {source} r WHERE r.{column2} > $1 $$",
    "plpgsql AS $$ BEGIN IF {value} > 3 THEN RETURN {value2}; END IF; RETURN 0; END $$",
    "plpgsql AS $$ DECLARE v int := 1; BEGIN IF m > (SELECT min({column}) FROM {source}) THEN v := 2; END IF;"
    " RETURN v + {value}; END $$",
    "plpgsql AS $$ DECLARE r record; v int := 0; BEGIN FOR r IN SELECT * FROM {source} LOOP"
    " IF r.{column} > n THEN v := v + r.{column2}; END IF; END LOOP; RETURN v; END $$",
    "plpgsql AS $$ DECLARE v int; name text := '{source}'; BEGIN"
    " EXECUTE format('SELECT sum({column}) FROM %I WHERE {column2} > $1', name) INTO v USING {value};"
    " RETURN v; END $$",
    "plpgsql AS $$ DECLARE v int := 0; BEGIN WHILE v < m AND v < 5 LOOP v := v + 1; END LOOP;"
    " RETURN v; END $$",
    "plpgsql AS $$ BEGIN INSERT INTO {target} (x, y) VALUES ({value}, 1); RETURN n; END $$",
]
_PROCEDURE = (
    "CREATE PROCEDURE {name}(m int, INOUT n int) LANGUAGE plpgsql AS $$ DECLARE v int; BEGIN {0} END $$"
)
_STEPS = [
    "INSERT INTO {target} (x, y) VALUES ({value}, {value2});",
    "INSERT INTO {target} (x, y) SELECT r.{column}, {value} FROM {source} r WHERE r.{column2} > m;",
    "SELECT max({column}) INTO n FROM {source} WHERE {column2} > m;",
    "n := {value};",
    "v := {value}; CALL {procedure}({value2}, v); n := v;",
    "IF {value} > 3 THEN CALL {procedure}(m, n); END IF;",
    "IF EXISTS (SELECT FROM {source} WHERE {column} = 9) THEN n := 7; END IF;",
    "v := m; IF {value} > 3 THEN v := n; ELSE n := v; END IF; INSERT INTO {target} (x) VALUES (v);",
    "FOR i IN 1..3 LOOP INSERT INTO {target} (y) VALUES (v); v := n;"
    " SELECT max({column}) INTO n FROM {source}; END LOOP;",
    "LOOP v := n; EXIT WHEN {value} > 2; v := m; EXIT; END LOOP; n := v;",
    "BEGIN v := n; PERFORM 1 / 0; v := m;"
    " EXCEPTION WHEN others THEN INSERT INTO {target} (x) VALUES (v); END;",
    "v := n; DECLARE v int := m; BEGIN n := v; END; INSERT INTO {target} (x, y) VALUES (v, n);",
    "IF m > 3 THEN RETURN; END IF; n := {value};",
    "INSERT INTO work SELECT r.{column} + m FROM {source} r;",
    "INSERT INTO {target} (y) SELECT sum(w) FROM work;",
    "EXECUTE 'INSERT INTO {target} (x) SELECT {column} FROM {source} WHERE k > ' || coalesce(m, 0);",
]
_TRIGGER = [
    "CREATE FUNCTION noted() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
    " INSERT INTO log (x) VALUES (NEW.y); RETURN NEW; END $$",
    "CREATE TRIGGER noted AFTER INSERT ON o FOR EACH ROW EXECUTE FUNCTION noted()",
    "CREATE PROCEDURE p0(m int, INOUT n int) LANGUAGE plpgsql AS $$ BEGIN n := n + m; END $$",
]
_SCRIPT = """CREATE TEMP TABLE work (w int);
DO $$ DECLARE m int; n int; BEGIN
  SELECT sum(a), sum(b) INTO m, n FROM s; CALL p3(m % 7, n); INSERT INTO q (x) VALUES (n);
END $$;
INSERT INTO p (x) SELECT f3(r.a, r.b) FROM t r;
DROP TABLE work"""


def program(seed):
    """The definitions, each a script of its own, and the script that runs them."""
    random = Random(seed)

    def filled(template, functions, procedures=1, **more):
        def value():
            plain = random.choice(["m", "n", "m + n", "2"])
            called = (
                f"f{random.randrange(functions)}({plain}, {random.choice('mn1')})" if functions else plain
            )
            return random.choice([plain, called])

        choices = {"source": list(SOURCES), "target": ["o", "p", "q"], "column": "kab", "column2": "kab"}
        names = {name: random.choice(among) for name, among in choices.items()}
        return template.format(
            value=value(), value2=value(), procedure=f"p{random.randrange(procedures)}", **names, **more
        )

    definitions = [
        filled(_FUNCTION + random.choice(_FUNCTIONS), n, name=f"f{n}") for n in range(4)
    ] + _TRIGGER
    for number in (1, 2, 3):
        steps = " ".join(filled(step, 4, number) for step in random.sample(_STEPS, 3))
        definitions.append(_PROCEDURE.format(steps, name=f"p{number}"))
    return definitions, _SCRIPT
