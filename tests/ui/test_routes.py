"""The diagrams that the server draws up, without a browser."""

import pytest

from headwater.api.routes.explorer.diagram.expansion import MOST_SHOWN, short_id
from headwater.api.scopes import READ_SCOPES, Scope
from headwater.api.tokens import Tokens
from tests.support.api import client_for

WAREHOUSE = "sqlite://warehouse"


def diagram(client, **query):
    return client.get("/api/v1/explorer/diagram", params=query).raise_for_status().json()


def names(drawn):
    return sorted(node["entity"]["name"].rpartition(".")[2] for node in drawn["nodes"])


@pytest.fixture(scope="module")
def client(shop_store):
    return client_for(shop_store)


def test_every_edge_is_drawn_or_counted(client, shop_store):
    edges = shop_store.view().graph.edges().to_pylist()
    pairs = {(edge["source"], edge["target"]) for edge in edges if edge["role"] == "dataset"}
    for pivot in shop_store.view().graph.keys():  # noqa: SIM118
        drawn = diagram(client, pivot=pivot)
        keys = {node["id"]: node["entity"]["key"] for node in drawn["nodes"]}
        shown = set(keys.values())
        assert {(keys[edge["source"]], keys[edge["target"]]) for edge in drawn["edges"]} == {
            pair for pair in pairs if shown.issuperset(pair)
        }
        for node in drawn["nodes"]:
            key = keys[node["id"]]
            assert node["inputs"]["more"] == sum(t == key and s not in shown for s, t in pairs)
            assert node["outputs"]["more"] == sum(s == key and t not in shown for s, t in pairs)


def test_repeats_of_a_node_open_their_sides_apart(client):
    query = {"pivot": "customer_value", "layer": "Governance", "depth": 0}
    first, second = (node for node in diagram(client, **query)["nodes"] if node["pivot"])
    drawn = diagram(client, **query, open=f"{second['id']}.parents.12")
    assert {edge["target"] for edge in drawn["edges"]} == {second["id"]} != {first["id"]}
    assert "marketing" in names(drawn)


def test_a_node_reached_by_expanding_comes_without_its_parents(client):
    query = {"pivot": "agreement:audit", "layer": "Governance"}
    assert names(diagram(client, **query)) == ["audit", "customer_value"]
    node = short_id(f"dataset:{WAREHOUSE}/customer_value")
    assert names(diagram(client, **query, open=f"{node}.parents.12")).count("customer_value") == 2


def test_parents_that_nest_each_other_are_each_drawn_once(odd_store):
    for name in ("one", "other"):
        odd_store.set_entity(f"product:{name}")
    odd_store.relate("product:one", "bundles", "product:other", shape="parent")
    odd_store.relate("product:other", "bundles", "product:one", shape="parent")
    drawn = diagram(client_for(odd_store), pivot="product:one", layer="Products")
    assert names(drawn) == ["one", "other"]
    assert sum(bool(node["parent"]) for node in drawn["nodes"]) == len(drawn["edges"]) == 1


def test_a_column_that_only_the_catalog_knows_has_an_empty_path(odd_store):
    key = odd_store.add_record("plans/budget", schema=[{"name": "total"}]).key
    drawn = diagram(client_for(odd_store), pivot=key, column="total")
    assert drawn["path"]["links"] == []
    assert [row["name"] for row in drawn["nodes"][0]["columns"]] == ["total"]


def test_the_catalog_sorts_files_by_their_names_among_the_tables(client):
    rows = client.get("/api/v1/lineage/records", params={"sort": "name", "limit": 3}).json()["records"]
    assert [row["key"].rpartition("/")[2] for row in rows] == [
        "ad_spend.csv",
        "campaign_return",
        "churn_risk",
    ]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("[stg_orders]", "stg_orders"),
        ('"fct_orders"."charged"', "fct_orders#charged"),
        ("custmer_value.lifetme", "customer_value#lifetime_value"),
        ("newslt audience", "newsletter_audience"),
    ],
)
def test_search_takes_quoted_names_and_typing_errors_in_columns_and_parts_of_words(client, text, first):
    found = client.get("/api/v1/explorer/suggestions", params={"q": text}).json()
    assert any(each["entity"]["id"].endswith(f"{WAREHOUSE}/{first}") for each in found[:2])


def test_a_task_opens_on_its_datasets(client):
    assert names(diagram(client, dag="shop", task="fct_orders")) == [
        "fct_orders",
        "stg_orders",
        "stg_payments",
    ]
    assert names(diagram(client, dag="shop", task="fct")) == names(diagram(client, dag="hop")) == []


def test_a_diagram_that_is_cut_short_says_so(odd_store):
    node = short_id("schema:default/tenants")
    drawn = diagram(client_for(odd_store), pivot="schema:tenants", open=f"{node}.children.999999")
    assert len(drawn["nodes"]) == MOST_SHOWN
    assert drawn["warnings"] == ["Only the first 1,000 nodes are shown"]


@pytest.mark.parametrize(
    ("lacking", "secrets"),
    [
        (Scope.COLUMNS, ["lifetime_value", '"refunds"', "phone"]),
        (Scope.PROCESSES, ["load_", ".sql", '"shop"']),
        (Scope.CATALOG_READ, ["customer-outreach", "pii", "approved", "age_seconds", "has spent"]),
    ],
)
def test_what_a_token_may_not_see_is_absent(client, shop_store, lacking, secrets):
    def answers(asker):
        lens = {"layer": "Base", "compare": 1}
        asked = [
            *(
                ("diagram", {"pivot": name, **lens})
                for name in ("customer_value", "raw_orders", "daily_revenue")
            ),
            ("diagram", {"dag": "shop", **lens}),
            ("diagram", lens),
            ("details", {"id": "customer_value", **lens}),
            *(("suggestions", {"q": "custom", "kind": kind}) for kind in ("entity", "relationship")),
            ("summary", {}),
        ]
        return "".join(
            asker.get(f"/api/v1/explorer/{to}", params=p).raise_for_status().text for to, p in asked
        )

    token = Tokens(shop_store.files).create(f"without-{lacking}", READ_SCOPES - {lacking})
    whole, narrow = answers(client), answers(client_for(shop_store, token))
    assert [secret for secret in secrets if secret in whole] == secrets
    assert [secret for secret in secrets if secret in narrow] == []
