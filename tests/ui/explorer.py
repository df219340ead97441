"""The explorer as a user meets it: things are found by their roles and names."""

from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect


class Site(NamedTuple):
    url: str
    airflow_login: str | None = None


class Explorer:
    """`root` is the page itself, or the frame in which Airflow shows the explorer."""

    def __init__(self, page, root=None):
        self.page, self.root = page, root or page
        self.panel = self.root.get_by_role("complementary", name="Details")
        self.status = self.root.locator(".status-bar")
        self.search = self.root.get_by_placeholder("Search datasets")
        self.suggestions = self.root.locator("[role=listbox][aria-busy=false]").get_by_role("option")

    def address(self):
        return parse_qs(urlsplit(self.page.url).query)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.root.get_by_role("link", name=name)

    def node(self, name):
        return self.root.locator(".react-flow").get_by_role("group", name=name, exact=True)

    def column(self, table, name):
        return self.node(table).get_by_role("button", name=f"Column {name}", exact=True)

    def edge(self, name):
        return self.root.locator(".edges").get_by_role("img", name=name)

    def shows(self, *names):
        """Wait until exactly these nodes are drawn."""
        expect(self.root.locator(".node")).to_have_count(len(names))
        for name in set(names):
            expect(self.node(name)).to_have_count(names.count(name))

    def settle(self):
        expect(
            self.root.locator(".stage[aria-busy=false] .react-flow:not(.unready) .node").first
        ).to_be_visible()

    def centre_of(self, locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click_edge(self, name):
        """On the curve itself, near its middle: the middle of its bounding box may lie off it."""
        self.settle()
        x, y = (
            self.edge(name)
            .locator(".reach")
            .evaluate("""(path) => {
            const middle = path.getPointAtLength(path.getTotalLength() / 2);
            const { x, y } = middle.matrixTransform(path.getScreenCTM());
            return [x, y];
        }""")
        )
        self.page.mouse.click(x, y)

    def apply(self, *switched, layer=None):
        """Switch these checkboxes in the form of layers and filters, and apply it."""
        self.button("Layer and filters").click()
        form = self.root.get_by_role("dialog", name="Layer and filters")
        if layer:
            form.get_by_role("combobox").select_option(layer)
        for name in switched:
            form.get_by_role("checkbox", name=name).click()
        self.button("Apply").click()

    def download(self, button):
        with self.page.expect_download() as started:
            self.button(button).click()
        return started.value.suggested_filename, started.value.path().read_bytes()
