"""Takes the pictures in docs/images, of the example company: `python -m tests.ui.screenshots`."""

import shutil
import tempfile
from pathlib import Path

from headwater.demo import build_demo
from tests.support.airflow import Airflow
from tests.support.api import TOKEN, serving
from tests.support.browser import chromium
from tests.ui.explorer import Explorer

ROOT = Path(__file__).parents[2]
VIEWS = {  # the query, the theme, and the window's size
    "explorer": ("pivot=daily_revenue&column=revenue&depth=0", "light", 1720, 740),
    "explorer-python": ("pivot=churn_risk&column=mail_domain&usage=0&depth=0", "light", 1720, 560),
    "explorer-impact": ("pivot=raw_customers&column=email&tab=impact&usage=0&depth=0", "dark", 1720, 560),
    "explorer-diff": ("compare=1", "light", 1500, 560),
    "explorer-freshness": ("page=freshness", "light", 1200, 590),
}


def new_page(browser, theme, width, height):
    size = {"width": width, "height": height}
    return browser.new_page(
        viewport=size, color_scheme=theme, device_scale_factor=1.5, reduced_motion="reduce"
    )


def save(page, name):
    page.wait_for_timeout(4000)
    page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")
    page.close()


def main(folder):
    store = build_demo(folder / "demo")
    with chromium() as browser:
        with serving(store) as url:
            for name, (query, *window) in VIEWS.items():
                page = new_page(browser, *window)
                page.goto(f"{url}/?token={TOKEN}&{query}")
                save(page, name)

        airflow = Airflow(folder, [ROOT / "examples" / "dags"])
        shutil.copytree(store.location, airflow.store)
        with airflow.running("api-server"):
            page = new_page(browser, "light", 1440, 800)
            page.context.add_cookies([{"name": "_token", "value": airflow.token(), "url": airflow.url}])
            page.goto(f"{airflow.url}dags/shop/tasks/fct_orders/plugin/lineage_task")
            Explorer(page, page.frame_locator("iframe")).button("Select fct_orders").click()
            save(page, "explorer-airflow")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
