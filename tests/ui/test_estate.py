"""Real names and sizes, on a laptop's screen."""

import re
import struct

import pytest
from playwright.sync_api import expect

from tests.ui.estate import DB, PATH_COLUMNS, READERS, REPORTS, STEPS


@pytest.fixture(autouse=True)
def laptop(page):
    page.set_viewport_size({"width": 1366, "height": 650})


def titles(app):
    """The names on the cards, none of which may be cut off."""
    app.settle()
    names = app.root.locator(".node-header b")
    assert names.evaluate_all("(all) => all.filter((b) => b.scrollWidth > b.clientWidth).length") == 0
    return names.all_inner_texts()


def test_cards_of_long_or_equal_names_can_be_told_apart(visit, estate):
    app = visit(estate, pivot="crm.deals")
    app.shows("deals", *REPORTS)
    assert len(set(titles(app))) == len(REPORTS) + 1
    app = visit(estate, pivot="raw.feed", depth=1)
    expect(app.root.locator(".node")).to_have_count(6)
    assert set(titles(app)) == {
        "feed",
        "eu.orders",
        "us.orders",
        "apac.orders",
        "finance/query.sql",
        "growth/query.sql",
    }


@pytest.mark.parametrize(
    ("text", "first", "count"),
    [
        ("daily revenue", "daily_revenue", None),
        ("dialy revenu", "daily_revenue", None),
        ("orders.amo", "amount", 3),
    ],
)
def test_search_takes_words_typing_errors_and_columns_of_namesakes(visit, estate, text, first, count):
    app = visit(estate)
    app.search.fill(text)
    expect(app.suggestions.first.locator("b")).to_have_text(first)
    if count:
        expect(app.suggestions).to_have_count(count)


def test_a_switch_that_hides_edges_does_not_deny_them(visit, estate):
    app = visit(estate, pivot="crm.deals", column="won", usage=0)
    expect(app.panel.get_by_role("region", name="Feeds")).to_contain_text(f"Feeds · {len(REPORTS)}")
    expect(app.status).to_contain_text("Usage edges are off")


def test_a_card_says_how_many_columns_of_a_path_it_has_no_room_for(visit, estate, page):
    app = visit(estate, pivot="calc.seeds", column="seed")
    expect(app.node("wide")).to_contain_text("6 more on the path")
    app.button("Next columns").dispatch_event("click")
    last = app.column("wide", f"c{PATH_COLUMNS - 1}")
    expect(last).to_contain_class("value")
    page.reload()
    expect(last).to_be_attached()


def test_neighbours_that_feed_each_other_stay_beside_the_pivot(visit, estate, page):
    app = visit(estate, pivot="dense.ledger", depth=1)
    steps = [f"step_{n + 1:02}" for n in range(STEPS)]
    app.shows("ledger", *steps)
    app.settle()
    assert len({app.node(name).bounding_box()["x"] for name in steps}) == 1
    between = app.edge("step_06 to step_07")
    expect(between).to_contain_class("faint")
    app.node("step_06").hover()
    expect(between).to_contain_class("near")


def test_many_indirect_edges_are_counted_and_drawn_on_request(visit, estate):
    app = visit(estate, pivot="dense.step_12", column="total")
    expect(app.edge("ledger.total to step_12.total")).to_be_attached()
    expect(app.edge("ledger.k0 to step_11")).to_have_count(0)
    traced = app.root.locator(".edge.traced")
    left_out = int(re.search(r"(\d+) indirect edges not drawn", app.status.inner_text())[1])
    drawn = traced.count()
    app.button("Draw them").click()
    expect(traced).to_have_count(drawn + left_out)


def test_a_shared_address_opens_on_its_selection(visit, estate):
    app = visit(estate, pivot="core.hub", select=f"dataset:{DB}/out.reader_011")
    expect(app.node("reader_011")).to_be_in_viewport(ratio=0.99)


def test_expanding_and_going_back_leave_something_to_see(visit, estate, page):
    app = visit(estate, pivot="raw.start", depth=0)
    app.settle()
    page.mouse.move(200, 550)
    page.mouse.down()
    page.mouse.move(740, 550, steps=4)
    page.mouse.up()
    app.button("Show 1 output of start").click()
    expect(app.node("hub")).to_be_in_viewport(ratio=0.99)
    for _ in range(2):
        page.mouse.move(1100, 550)
        page.mouse.down()
        page.mouse.move(100, 550, steps=4)
        page.mouse.up()
    page.go_back()
    expect(app.node("start")).to_be_in_viewport(ratio=0.99)


def test_a_second_search_of_a_side_keeps_what_the_first_found(visit, estate, page):
    app = visit(estate, pivot="core.hub", depth=1)
    field = app.node("More outputs").get_by_role("textbox")
    field.fill("reader_150")
    app.shows("start", "hub", "reader_150")
    field.fill("reader_077")
    app.shows("start", "hub", "reader_150", "reader_077")
    app.button("Hide the outputs of hub").dispatch_event("click")
    app.shows("start", "hub")
    page.go_back()
    expect(field).to_have_value("reader_077")


def test_a_failed_expansion_leaves_the_graph(visit, estate, page, faults):
    app = visit(estate, pivot="raw.start", depth=0)
    app.settle()
    page.route("**/diagram?*", lambda route: route.abort())
    app.button("Show 1 output of start").click()
    expect(app.status).to_contain_text("The server could not be reached.")
    app.shows("start")
    page.unroute("**/diagram?*")
    app.button("Try again").click()
    app.shows("start", "hub")
    faults[:] = [each for each in faults if "ERR_FAILED" not in each]


def test_the_paths_between_two_datasets_get_through_a_hub(visit, estate, page):
    app = visit(estate, pivot="end_.goal", select=f"dataset:{DB}/end_.goal")
    app.button("Paths to…").click()
    page.keyboard.type("raw start\n")
    app.shows("start", "hub", "reader_150", "goal")
    app = visit(estate, pivot="end_.goal", to="crm.deals")
    expect(app.status).to_contain_text("No path joins these two datasets")


def test_all_of_a_hubs_readers_fit_and_export_legibly(visit, estate, page):
    app = visit(estate, pivot="core.hub", depth=0)
    box = app.root.locator(".react-flow__node").get_attribute("data-id")
    app = visit(estate, pivot="core.hub", depth=0, open=f"{box}.outputs.{READERS}")
    expect(page.locator(".node")).to_have_count(READERS + 1)
    app.button("Fit the graph").click()
    for name in ("hub", "reader_000", f"reader_{READERS - 1}"):
        expect(app.node(name)).to_be_in_viewport(ratio=0.99)
    width, height = struct.unpack(">II", app.download("Export as PNG")[1][16:24])
    assert width * height > READERS * 212 * 78  # so no card is scaled down


def test_filters_keep_the_held_column_and_escape_works_after_a_search(visit, estate, page):
    app = visit(estate, active=0)
    app.search.fill("daily_revenue.amount")
    app.suggestions.click()
    app.apply("Dashboard")
    expect(app.button("Layer and filters")).to_have_text("Data flow1")
    assert app.address()["column"] == ["amount"]
    app.search.fill("deals.won")
    app.suggestions.click()
    expect(app.panel.get_by_role("heading", level=2)).to_have_text("won")
    page.keyboard.press("Escape")
    expect(app.panel).to_be_hidden()


def test_a_wrong_layer_offers_the_layers(visit, estate, faults):
    app = visit(estate, pivot="raw.start", layer="Nope")
    app.link("Governance").click()
    expect(app.button("Layer and filters")).to_have_text("Governance")
    faults[:] = [each for each in faults if "404" not in each]


def test_a_struct_opens_into_its_fields_and_each_has_its_own_path(visit, estate):
    app = visit(estate, pivot="geo.people", depth=0)
    app.button("Fields of address").click()
    app.column("people", "address.city").click()
    app.shows("people", "cities")
    expect(app.column("people", "address.zip")).to_contain_text("zip")
    app.click_edge("people.address.city to cities.city")
    expect(app.panel.get_by_role("group", name="SQL")).to_contain_text("(address).city AS city")
