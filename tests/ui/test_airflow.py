"""The explorer inside a real Airflow, under a prefix, after a real run."""

import re
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.airflow import PASSWORD, Airflow, DagRun
from tests.ui.explorer import Explorer

pytestmark = pytest.mark.xdist_group("explorer-airflow")

RUN = DagRun("orders", "manual__2026-03-01T09:00:00+00:00")  # Airflow does not escape the + for a frame
RUN_PAGE = f"dags/orders/runs/{quote(RUN.run_id)}"


@pytest.fixture(scope="module")
def airflow(context, tmp_path_factory):
    folder = tmp_path_factory.mktemp("airflow")
    warehouse = {"AIRFLOW_CONN_WAREHOUSE": f'{{"conn_type": "sqlite", "host": "{folder}/warehouse.db"}}'}
    dags = [Path(__file__).with_name("orders_dag.py")]
    with Airflow(
        folder, dags, prefix="/af", users={"guest": "viewer"}, environment=warehouse
    ).running() as airflow:
        airflow.call("POST", "api/v2/dags/orders/dagRuns", dag_run_id=RUN.run_id, logical_date=None)
        assert set(airflow.finish(RUN).values()) == {"success"}
        yield airflow


@pytest.fixture
def app(page, faults):
    """Only the explorer's complaints count: Airflow's own pages make some, such as a 401 before the login."""
    page.set_viewport_size({"width": 1280, "height": 720})
    yield Explorer(page, page.frame_locator("iframe"))
    faults[:] = [fault for fault in faults if "/headwater/" in fault or " http" not in fault]


def test_the_navigation_entry_uses_airflows_login_and_theme(airflow, app, page):
    page.goto(airflow.url)
    page.locator("input[name=username]").fill("admin")
    page.locator("input[name=password]").fill(PASSWORD)
    page.locator("button[type=submit]").click()
    page.get_by_role("link", name="Lineage").click()
    app.root.get_by_role("region", name="DAGs").get_by_role("link", name="orders").click()
    app.shows("raw", "orders", "totals", "copies")

    app.search.fill("totals.top")
    app.suggestions.filter(has_text="Column").click()
    expect(app.column("raw", "name")).to_contain_class("value")
    expect(app.panel.locator("mark")).to_have_text("MAX(item) AS top")
    assert app.download("Export as PNG")[1].startswith(b"\x89PNG")

    app.button("Link to this view").click()
    link = app.root.get_by_role("textbox", name="Link to this view").input_value()
    assert link.startswith(f"{airflow.url}headwater/?") and "column=top" in link

    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_contain_class("dark")
    expect(app.root.locator("html")).to_have_attribute("data-theme", "dark")

    app.link("Catalog").click()
    app.button("Edit totals").click()
    app.root.get_by_role("textbox", name="Owner", exact=True).fill("finance")
    app.button("Save").click()
    expect(app.link("finance")).to_be_visible()


def test_each_tab_opens_on_its_own_datasets_and_events(airflow, app, page):
    page.context.add_cookies([{"name": "_token", "value": airflow.token("guest"), "url": airflow.url}])

    def open_tab(path, destination):
        """Within Airflow's page, which takes seconds to load."""
        go = "(url) => { history.pushState({}, '', url); dispatchEvent(new PopStateEvent('popstate')); }"
        page.evaluate(go, airflow.url + path)
        page.locator(f"a[href$='/plugin/lineage_{destination}']").click()

    page.goto(f"{airflow.url}dags/orders")
    open_tab("dags/orders", "dag")
    app.shows("raw", "orders", "totals", "copies")
    app.button("Select totals").click()
    expect(app.panel.get_by_role("region", name="Written by")).to_contain_text("Complete")
    expect(app.button("Edit")).to_have_count(0)
    expect(app.node("totals")).to_be_in_viewport(ratio=0.99)

    open_tab("dags/orders/tasks/count", "task")
    app.shows("orders", "totals")
    app.button("Show 1 input of orders").click()
    app.shows("raw", "orders", "totals")

    open_tab(RUN_PAGE, "dag_run")
    app.shows("raw", "orders", "totals", "copies")
    for task in ("load", "count"):
        expect(app.panel.get_by_role("article", name=f"{task}, try 1")).to_be_visible()

    open_tab(f"{RUN_PAGE}/tasks/count", "task_instance")
    app.shows("orders", "totals")
    expect(app.panel.locator(".card")).to_have_count(1)
    app.panel.locator("summary", has_text="COMPLETE").click()
    expect(app.panel.locator("pre")).to_contain_text('"name": "orders.count"')
    expect(app.panel).to_contain_text("Try 1")

    open_tab("dags/orders/tasks/group/late", "task")
    app.shows("totals", "copies")


def test_a_tab_keeps_to_its_header_and_to_airflows_time_zone(airflow, app, page):
    page.set_viewport_size({"width": 1366, "height": 650})
    page.context.add_cookies([{"name": "_token", "value": airflow.token("guest"), "url": airflow.url}])
    page.goto(f"{airflow.url}{RUN_PAGE}/tasks/count/plugin/lineage_task_instance")
    app.shows("orders", "totals")
    page.evaluate("""localStorage.setItem("timezone", '"Asia/Tokyo"')""")
    expect(app.panel).to_contain_text("GMT+9")
    page.evaluate("localStorage.removeItem('timezone')")

    page.locator("a[href*='/tasks/load/plugin/']").first.click()
    app.shows("raw", "orders")
    with page.expect_event("framenavigated"):
        page.evaluate("history.back()")  # to the entry that Airflow added for the frame alone
    app.shows("raw", "orders")
    expect(page).to_have_url(re.compile("/tasks/load/"))


def test_a_shared_link_leads_through_airflows_login_and_back(airflow, page, faults):
    page.goto(f"{airflow.url}headwater/?dag=orders&task=count")
    page.get_by_role("link", name="Log in to Airflow").click()
    page.locator("input[name=username]").fill("admin")
    page.locator("input[name=password]").fill(PASSWORD)
    page.locator("button[type=submit]").click()
    app = Explorer(page)
    app.shows("orders", "totals")
    expect(app.link("Catalog")).to_be_visible()
    faults[:] = [fault for fault in faults if "401" not in fault and "/headwater/" in fault]
