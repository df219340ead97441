"""Choosing a pivot, and expanding from it."""

import re

from playwright.sync_api import expect
from pytest import approx

WAREHOUSE = "sqlite://warehouse"


def test_the_link_signs_in_and_keeps_all_but_its_token(visit, shop):
    app = visit(shop, pivot="stg_ad_spend")
    app.shows("ad_spend.csv", "raw_ad_spend", "stg_ad_spend", "campaign_return")
    assert app.address() == {"pivot": ["stg_ad_spend"]}
    expect(app.node("stg_ad_spend")).to_contain_text("Pivot")
    expect(app.node("stg_ad_spend")).to_contain_text("Stale · 3d")
    expect(app.node("ad_spend.csv").get_by_role("img", name="File")).to_be_visible()


def test_every_kind_of_pivot_is_found_by_autocomplete(visit, shop, page):
    app = visit(shop)
    options = app.suggestions

    app.search.fill("revenue")
    page.get_by_label("Status").select_option("approved")
    expect(options).to_have_text([re.compile("^daily_revenue"), re.compile("Column$")])
    page.get_by_label("Subtype").select_option("table")
    expect(options).to_have_count(1)
    options.click()
    expect(app.node("daily_revenue").get_by_role("img", name="Approved")).to_be_visible()

    app.search.fill("controller")
    app.button("Users").click()
    options.filter(has_text="controller@example.com").click()
    app.shows("finance", "controller@example.com")
    expect(app.button("Layer and filters")).to_have_text("Governance")

    app.search.fill("operations")
    app.button("Units").click()
    options.filter(has_text="operations").click()
    app.shows("operations", "dispatch@example.com", "delivery_times")

    app.search.fill("raw_orders stg_orders")
    app.button("Relationships").click()
    options.filter(has_text="Lineage").click()
    app.shows("raw_orders", "stg_orders")
    expect(app.panel.get_by_role("heading", level=2)).to_have_text("raw_orders → stg_orders")


def test_a_user_opens_on_the_data_that_their_agreements_share(visit, shop):
    app = visit(shop, pivot="user:campaigns@example.com")
    app.shows(
        "campaigns@example.com", "marketing", "customer-outreach", "customer_value", "newsletter_audience"
    )
    expect(app.edge("customer-outreach to campaigns@example.com")).to_contain_text("adherence")


def test_a_pivot_shows_even_when_filters_would_hide_it(visit, shop):
    visit(shop, pivot="raw_orders", hide="table").shows("orders.csv", "raw_orders")
    ends = {"pivot": "raw_orders", "via": "lineage", "to": "stg_orders"}
    app = visit(shop, **ends, hide="table", hide_relationship="lineage")
    app.shows("raw_orders", "stg_orders")
    expect(app.edge("raw_orders to stg_orders")).to_have_count(1)


def test_four_sides_expand_and_collapse_around_a_node_that_stays_put(visit, shop, page):
    app = visit(shop, pivot="stg_ad_spend", depth=0, layer="Base", hide=["task", "sql_file"])
    app.settle()
    pivot = app.node("stg_ad_spend")
    x, y = app.centre_of(pivot)

    app.button("Show 1 input of stg_ad_spend").click()
    app.button("Show 1 output of stg_ad_spend").click()
    app.button("Show 2 parents of stg_ad_spend").click()
    app.shows("raw_ad_spend", "stg_ad_spend", "campaign_return", "data", WAREHOUSE)
    assert app.centre_of(pivot) == approx((x, y), abs=1)
    assert app.centre_of(app.node("raw_ad_spend"))[0] < x < app.centre_of(app.node("campaign_return"))[0]
    assert app.centre_of(app.node("data"))[1] < y

    app.button("Hide the inputs of stg_ad_spend").click()
    app.shows("stg_ad_spend", "campaign_return", "data", WAREHOUSE)
    page.go_back()
    expect(app.node("raw_ad_spend")).to_be_visible()

    page.get_by_role("button", name=re.compile(r"Show \d+ children of data")).click()
    expect(app.node("dim_customers")).to_be_attached()
    assert app.centre_of(app.node("dim_customers"))[1] > app.centre_of(app.node("data"))[1]
    count = page.locator(".node").count()
    page.reload()
    expect(page.locator(".node")).to_have_count(count)


def test_a_node_nests_in_each_parent_and_each_repeat_expands_alone(visit, shop, page):
    app = visit(shop, pivot="customer_value", layer="Governance", depth=0)
    app.shows("audit", "customer-outreach", "customer_value", "customer_value")
    app.settle()
    for parent, repeat in zip(("audit", "customer-outreach"), app.node("customer_value").all(), strict=True):
        outer, inner = app.node(parent).bounding_box(), repeat.bounding_box()
        assert outer["x"] < inner["x"] < inner["x"] + inner["width"] < outer["x"] + outer["width"]
        assert outer["y"] < inner["y"] < inner["y"] + inner["height"] < outer["y"] + outer["height"]

    expect(app.column("customer_value", "email")).to_have_count(2)
    app.button("6 columns").first.click()
    expect(app.column("customer_value", "email")).to_have_count(1)


def test_the_panel_steps_along_the_flow_and_changes_the_pivot(visit, shop):
    app = visit(shop, pivot="stg_ad_spend", depth=0)
    app.button("Select stg_ad_spend").click()
    app.button("Step to raw_ad_spend").click()
    app.shows("raw_ad_spend", "stg_ad_spend")
    expect(app.panel.get_by_role("heading", level=2)).to_have_text("raw_ad_spend")
    expect(app.panel.get_by_role("region", name="Written by")).to_contain_text("its API token has expired")

    app.button("Make pivot").click()
    app.button("Reset").click()
    expect(app.node("raw_ad_spend")).to_contain_text("Pivot")
    assert app.address() == {"pivot": [f"{WAREHOUSE}/raw_ad_spend"]}


def test_a_wrong_name_offers_the_nearest(visit, shop, faults):
    app = visit(shop, pivot="stg_ad_spent")
    app.link(f"{WAREHOUSE}/stg_ad_spend").click()
    expect(app.node("stg_ad_spend")).to_contain_text("Pivot")
    assert faults and all("404" in fault for fault in faults)
    faults.clear()


def test_the_keyboard_alone_finds_expands_and_traces(visit, shop, page):
    app = visit(shop)
    expect(app.link("fct_orders")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("stg_ad_spend\n")
    app.shows("ad_spend.csv", "raw_ad_spend", "stg_ad_spend", "campaign_return")

    def tab_to(target):
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("(element) => element === document.activeElement"):
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reaches {target}")

    tab_to(app.column("stg_ad_spend", "campaign"))
    expect(app.panel.get_by_role("heading", level=2)).to_have_text("campaign")
    expect(app.panel).to_be_focused()
    page.keyboard.press("Escape")
    expect(app.panel).to_be_hidden()
    expect(app.column("stg_ad_spend", "campaign")).to_be_focused()
    tab_to(app.button("Show 1 input of campaign_return"))
    expect(app.node("fct_orders")).to_be_attached()
