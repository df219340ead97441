"""What Python files and dbt add to the explorer."""

import shutil

from playwright.sync_api import expect

from tests.python.test_build import CONFIG, FILES
from tests.sources.test_dbt import SHOP
from tests.support.api import serving
from tests.support.sources import built, project_with
from tests.ui.explorer import Site


def test_a_column_leads_to_its_line_of_python(visit, tmp_path, page):
    page.set_viewport_size({"width": 1366, "height": 650})
    with serving(built(project_with(tmp_path, FILES, CONFIG))) as url:
        app = visit(Site(url), pivot="mails")
        app.column("mails", "mail").click()
        app.click_edge("people.email to mails.mail")
        expect(app.panel).to_contain_text("Read from Python")
        expect(app.panel.get_by_role("group", name="Python").locator("mark").first).to_be_visible()


def test_a_dbt_model_lists_its_tests_with_their_results(visit, tmp_path, page):
    page.set_viewport_size({"width": 1366, "height": 650})
    target = shutil.copytree(SHOP, tmp_path / "shop") / "target"
    shutil.copy(target / "built.json", target / "run_results.json")
    with serving(built(project_with(tmp_path), "shop")) as url:
        app = visit(Site(url), pivot="customer_revenue")
        app.node("customer_revenue").locator(".node-header").click()
        passed = app.panel.get_by_text("Pass", exact=True)
        expect(passed).to_have_count(3)
        passed.last.scroll_into_view_if_needed()
