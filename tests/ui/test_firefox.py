"""One walk through the explorer in Firefox. All other tests use Chromium."""

from tests.support.api import TOKEN, serving
from tests.support.firefox import ENTER, ESCAPE, firefox
from tests.support.programs import wait_until


def test_a_column_is_found_traced_and_exported_and_its_table_edited(shop_store, tmp_path):
    with serving(shop_store) as url, firefox(tmp_path) as tab:
        tab.visit(f"{url}/?token={TOKEN}")
        tab.text_of(".card.start")
        tab.type(f"/churn_risk.value_at_risk{ENTER}")
        assert 'scores["lifetime_value"].where(' in tab.text_of("[aria-label=Python] mark")
        assert "amount_cents" in tab.text_of("[aria-label=raw_payments] .column.value")
        assert tab.text_of("[aria-label=churn_risk] .column.held") == "value_at_risk"

        tab.click("[title='Export as PNG']")
        image = tmp_path / "churn_risk-lineage.png"
        wait_until(lambda: image.exists() and image.stat().st_size > 100_000, "an image that is not blank")

        tab.click("[aria-label='Select churn_risk']")
        tab.click("[title='Edit churn_risk']")
        tab.click("[aria-label=Tags]")
        tab.type(f"from firefox{ENTER}{ENTER}")
        tab.wait_for("!document.querySelector('dialog')")
        assert "from firefox" in shop_store.catalog().record("churn_risk").tags

        tab.type(ESCAPE + ESCAPE)
        tab.wait_for("!document.querySelector('.panel, .edge.traced')")
