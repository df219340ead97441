"""The catalog, freshness, problems, versions, and an empty store."""

import pytest
from playwright.sync_api import expect

import headwater
from headwater.api.scopes import Scope
from headwater.api.tokens import Tokens
from headwater.model import times
from headwater.store.readers import UnreadStore, note_unread
from tests.support.api import serving
from tests.ui.explorer import Site


def test_the_catalog_is_searched_and_edited(visit, shop, shop_store, page):
    shop_store.set_record("stg_shipments", reset=["owner", "tags", "freshness_sla_seconds"])
    app = visit(shop, page="catalog")
    page.get_by_placeholder("Search names").fill("shipments stg")
    rows = page.locator("tbody tr")
    expect(rows).to_have_count(1)

    app.button("Edit stg_shipments").click()
    page.get_by_role("textbox", name="Owner", exact=True).fill("logistics")
    page.get_by_role("textbox", name="Tags", exact=True).press_sequentially("gold\ndaily")
    page.get_by_label("Freshness SLA").fill("36")
    app.button("Save").click()
    expect(page.get_by_role("alert")).to_contain_text("with a unit")
    page.get_by_label("Freshness SLA").fill("36h")
    app.button("Save").click()

    expect(rows).to_contain_text("1d 12h")
    record = shop_store.catalog().record("stg_shipments")
    assert (record.owner, set(record.tags), record.freshness_sla_seconds) == (
        "logistics",
        {"gold", "daily"},
        129_600,
    )
    assert "description" not in record.edited


def test_stale_datasets_are_grouped_under_their_cause(visit, shop, page):
    app = visit(shop)
    app.link("Freshness 3").click()
    cause = page.get_by_role("region", name="Cause")
    expect(cause.get_by_role("heading", level=2)).to_have_text("raw_ad_spend")
    expect(cause).to_contain_text("load_ad_spend")
    expect(cause).to_contain_text("Failed")
    expect(cause.get_by_role("link").filter(has_text="away")).to_contain_text(
        ["stg_ad_spend", "campaign_return"]
    )
    app.link("Show on the graph").click()
    expect(app.node("raw_ad_spend")).to_contain_text("Pivot")


def test_problems_have_a_place_and_a_remedy(visit, odd, page):
    app = visit(odd, page="problems")
    app.link("Parse error").click()
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_role("article")).to_contain_text("broken.sql:1")
    expect(page.get_by_role("article")).to_contain_text("Remedy")

    app.link("All").click()
    app.link("left_side").click()
    app.button("Select left_side").click()
    expect(app.panel).to_contain_text("Edges may be missing")


def test_an_old_version_is_shown_and_its_diff_is_drawn(visit, shop, page):
    app = visit(shop, pivot="daily_revenue")
    expect(app.column("daily_revenue", "refunds")).to_be_visible()
    app.button("Version").click()
    page.get_by_role("button", name="Version 1").first.click()
    expect(app.column("daily_revenue", "refunds")).to_have_count(0)
    page.go_back()

    app.button("Version").click()
    app.button("Compare with version 1").click()
    expect(app.column("daily_revenue", "refunds").get_by_role("img", name="Added")).to_be_visible()
    expect(app.edge("fct_orders to daily_revenue")).to_contain_text("changed")
    logic = app.panel.get_by_role("region", name="Computed differently")
    expect(logic.locator(".logic.added mark").last).to_have_text("refunded")
    app.link("Draw every dataset that changed").click()
    expect(app.column("newsletter_audience", "phone").get_by_role("img", name="Removed")).to_be_visible()


def test_a_removed_dataset_is_drawn_with_the_sql_that_made_it(visit, odd):
    app = visit(odd, pivot="ml.scores", compare=1)
    expect(app.node("retired")).to_contain_text("Removed")
    expect(app.node("successor")).to_contain_text("Added")
    expect(app.edge("scores to successor")).to_contain_text("added")
    app.click_edge("scores to retired")
    expect(app.panel).to_contain_text("CREATE TABLE retired")


def test_an_empty_store_says_what_to_do(visit, tmp_path, page):
    store = headwater.open(tmp_path / "store")
    with serving(store) as url:
        app = visit(Site(url))
        expect(page.get_by_text("headwater build sql/")).to_be_visible()
        app.link("Problems").click()
        expect(page.get_by_text("Nothing has been read yet")).to_be_visible()
        app.link("Lineage").click()
        (tmp_path / "a.sql").write_text("CREATE TABLE made AS SELECT FROM WHERE (")
        store.build(tmp_path / "a.sql")
        expect(page.get_by_role("heading", level=1)).to_have_text("No lineage could be read")
        expect(page.get_by_role("article").get_by_role("link")).to_have_count(0)
        (tmp_path / "a.sql").write_text("CREATE TABLE made AS SELECT id FROM given")
        store.build(tmp_path / "a.sql")
        app.link("made").click()
        app.shows("given", "made")


@pytest.mark.parametrize("shop", ["alone"], indirect=True)
def test_a_narrow_token_is_offered_only_what_it_may_use(visit, shop, shop_store, page):
    secret = Tokens(shop_store.files).create("narrow", [Scope.LINEAGE])
    app = visit(shop, token=secret, pivot="daily_revenue")
    app.button("Select daily_revenue").click()
    expect(app.button("Step to fct_orders")).to_be_visible()
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Lineage"])
    for absent in ("Edit", "Impact", "4 columns"):
        expect(app.button(absent)).to_have_count(0)


@pytest.mark.parametrize("shop", ["alone"], indirect=True)
def test_a_user_sees_who_they_are_and_nothing_once_signed_out(visit, shop, shop_store, page, faults):
    tokens = Tokens(shop_store.files)
    app = visit(shop, token=tokens.create("leaver", [Scope.LINEAGE]), pivot="daily_revenue")
    expect(app.button("Signed in as leaver")).to_be_visible()
    tokens.revoke("leaver")
    expect(page.get_by_text("You are signed out")).to_be_visible()
    expect(page.locator(".node")).to_have_count(0)

    app = visit(shop, token=tokens.create("writer", [Scope.EVENTS]))
    expect(page.get_by_role("alert")).to_contain_text("lineage.read, which writer lacks")
    app.button("Sign out").click()
    expect(page.get_by_role("heading", name="Sign in to Headwater")).to_be_visible()
    faults[:] = [each for each in faults if "401" not in each and "403" not in each]


def test_coverage_ranks_the_remedies(visit, odd, odd_store, page):
    visit(odd, page="coverage")
    found = odd_store.coverage()
    expect(
        page.get_by_text(f"{found.files.traced} of {found.files.total} fully traced").first
    ).to_be_visible()
    expect(page.get_by_role("article").first).to_contain_text(found.remedies[0].action.replace("`", ""))
    page.get_by_role("article").get_by_role("link").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Problems")
    expect(page.get_by_role("article")).to_have_count(found.remedies[0].causes[0].problems)


def test_a_store_that_nobody_reads_is_reported_on_every_page(visit, tmp_path, page):
    store = headwater.open(tmp_path / "store")
    note_unread(store.files, UnreadStore("worker-1", "/opt/airflow/headwater", times.now()))
    with serving(store) as url:
        visit(Site(url), page="catalog")
        expect(page.get_by_role("alert")).to_contain_text("/opt/airflow/headwater")


def test_a_reply_of_another_release_offers_a_reload(visit, estate, page, faults):
    page.route("**/explorer/diagram*", lambda route: route.fulfill(json={"nodes": 1}))
    app = visit(estate, pivot="geo.people")
    expect(app.button("Reload")).to_be_visible()
    faults.clear()
