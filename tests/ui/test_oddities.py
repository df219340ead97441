"""What is large, circular or named like code."""

import csv
import io

from playwright.sync_api import expect

from tests.ui.oddities import FORMULA, SCRIPT


def test_a_thousand_columns_are_paged_and_searched(visit, odd, page):
    app = visit(odd, pivot="ml.features")
    rows = app.node("features").locator(".column")
    expect(rows).to_have_count(10)
    app.button("Next columns").click()
    expect(rows.first).to_contain_text("feature_0010")

    page.get_by_placeholder("Find a column").fill("0900")
    app.column("features", "feature_0900").click()
    expect(app.column("scores", "score")).to_contain_class("value")
    app.button("1,000 columns").click()
    expect(rows).to_have_count(1)

    app.column("scores", "score").click()
    expect(app.panel.locator("mark")).to_have_text("feature_0900 * 2 AS score")  # though an emoji precedes it


def test_two_thousand_children_are_paged_and_searched(visit, odd, page):
    app = visit(odd, pivot="schema:tenants")
    rest = app.node("More children")
    expect(rest).to_contain_text("1,988 more children")
    app.button("Show 24").click()
    expect(rest).to_contain_text("1,964 more children")
    app.button("Fit the graph").click()
    rest.get_by_role("textbox").fill("t_1999")
    app.shows("default", "tenants", "tenant_1999")
    expect(rest.get_by_role("textbox")).to_be_focused()


def test_a_cycle_is_drawn_once(visit, odd):
    app = visit(odd, pivot="loop.ping", column="n")
    app.shows("ping", "pong")
    for name in ("ping.n to pong.n", "pong.n to ping.n", "pong.n to pong.n"):
        expect(app.edge(name)).to_have_count(1)


def test_a_column_passes_through_a_star_by_name(visit, odd):
    app = visit(odd, pivot="picked", column="amount")
    expect(app.edge("unknown.amount to copy.amount")).to_have_count(1)
    app.click_edge("unknown.amount to copy.amount")
    expect(app.panel.locator("mark")).to_have_text("*")


def test_names_like_code_stay_text(visit, odd, page):
    app = visit(odd, pivot="ml.scores", column="score", tab="impact")
    expect(app.column(SCRIPT, SCRIPT)).to_contain_text("<script>")
    assert app.download("Export as PNG")[1].startswith(b"\x89PNG")
    rows = csv.DictReader(io.StringIO(app.download("CSV")[1].decode("utf-8-sig")))
    sheet = next(row for row in rows if row["dataset"] == "default/sheet")
    assert sheet["columns"] == sheet["owner"] == f"'{FORMULA}"

    app.search.fill("<script>")
    app.suggestions.filter(has_text="Table").filter(has_text=SCRIPT).click()
    expect(app.node(SCRIPT)).to_contain_text("Pivot")
    app.link("Catalog").click()
    expect(page.get_by_role("row").filter(has_text=FORMULA)).to_contain_text(SCRIPT)
    assert page.locator("img[src=x], body script").count() == 0
