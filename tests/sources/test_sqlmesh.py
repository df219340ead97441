from tests.support.sources import built, lineage, project_with

ORDERS = """-- What was sold.
MODEL (
  name @{layer}.orders,  -- the name, with a comma
  kind INCREMENTAL_BY_TIME_RANGE (time_column (day, '%Y-%m-%d'), lookback 2),
  owner 'sales@example.com',
  tags [mart, 'daily'],
  description 'Orders, by day (net).',
  column_descriptions (net = 'Less tax'),
  audits (not_null(columns := (id, day)))
);
@DEF(taxed, gross * 1.2);
SELECT @GENERATE_SURROGATE_KEY(o.id, o.shop) AS id, o.day, @taxed AS net, 'a@b' AS mark
FROM raw.orders AS o
WHERE o.day BETWEEN @start_ds AND @end_ds AND o.shop = @VAR('shop', 1);
"""
FILES = {
    "config.yaml": "model_defaults:\n  dialect: duckdb\n  start: {{ day }}\nvariables:\n  layer: mart",
    "models/orders.sql": ORDERS,
    "models/report/daily.sql": "MODEL (); JINJA_QUERY_BEGIN; SELECT {{ 'net' }} FROM mart.orders; JINJA_END;",
    "models/seed.sql": "MODEL (name raw.rates, kind SEED (path 'r.csv'), columns (a decimal(9, 2), b text));",
    "audits/positive.sql": "AUDIT (name positive);\nSELECT * FROM @this_model WHERE @column < 0",
}


def test_models_fill_and_describe_their_tables(tmp_path):
    store = built(project_with(tmp_path, FILES), ".")
    graph = store.view().graph
    assert lineage(store, "report.daily", "net") == {
        "raw.orders.gross > mart.orders.net",
        "mart.orders.net > report.daily.net",
    }
    assert lineage(store, "mart.orders", "id") == {f"raw.orders.{n} > mart.orders.id" for n in ("id", "shop")}
    assert sorted(each.name for each in graph.columns("raw.orders")) == ["day", "gross", "id", "shop"]
    orders = graph.dataset("mart.orders")
    assert (orders.owner, set(orders.tags), orders.description) == (
        "sales@example.com",
        {"daily", "mart"},
        "Orders, by day (net).",
    )
    assert [(each.name, each.type) for each in graph.columns("rates")] == [
        ("a", "decimal(9, 2)"),
        ("b", "text"),
    ]
    assert (graph.dataset("daily").subtype, graph.problems()) == ("view", [])


def test_a_macro_that_writes_sql_is_reported(tmp_path):
    sql = "MODEL (name a.b);\nSELECT x,\n@PIVOT(y, [1, 2]) FROM t"
    store = built(project_with(tmp_path, {"m.sql": sql}), ".")
    assert lineage(store, "a.b", "x") == {"t.x > a.b.x"}
    assert [(each.code, each.line, "@PIVOT" in each.message) for each in store.view().problems()] == [
        ("unknown_value", 3, True)
    ]


def test_built_in_macros_are_followed_through_both_branches(tmp_path):
    sql = "MODEL (name a.b);\nSELECT @EACH(['p'], n -> sum(@{n}_all) AS is_@n), @IF(@g, y, z) AS x FROM t"
    store = built(project_with(tmp_path, {"m.sql": sql}), ".")
    assert lineage(store, "a.b", "is_p") == {"t.p_all > a.b.is_p"}
    assert lineage(store, "a.b", "x") == {"t.y > a.b.x", "t.z > a.b.x"}
    assert not store.view().problems()
