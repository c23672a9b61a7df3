"""Take the pictures for the README and the docs: of the explorer in real JupyterLab, and of a playground."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import FLAGS, Notebook, find_chromium, jupyterlab
from tools import demo_playground

IMAGES = Path(__file__).parent.with_name("docs") / "images"


@contextmanager
def explorer(*flags: str, **page_options: Any) -> Iterator[Notebook]:
    """The explorer's notebook in Chromium, after Run All Cells."""
    with tempfile.TemporaryDirectory() as folder, jupyterlab(folder) as url_of, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=[*FLAGS, *flags])
        notebook = Notebook(browser.new_page(**page_options), url_of("00_explorer.ipynb"))
        notebook.run_all()
        yield notebook


def playground() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        demo_playground.main(Path(folder))
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        page = browser.new_page(viewport={"width": 1140, "height": 700}, device_scale_factor=1.5)
        page.goto(Path(folder, "playground.html").as_uri() + "#size:bpe-4096=1024")
        page.locator(".lmx-text-line .lmx-token", has_text="quest").first.hover()
        page.screenshot(path=IMAGES / "playground.png", full_page=True)


def main() -> None:
    playground()
    with explorer(viewport={"width": 1280, "height": 1800}, device_scale_factor=1.5) as notebook:
        for theme, tab in (("Light", "Compare"), ("Dark", "Batches"), ("Light", "Model")):
            notebook.theme(theme)
            notebook.tab(tab)
            if tab == "Compare":
                notebook.panel.locator(".lmx-token", has_text="quest").first.hover()
            last = notebook.panel.locator("[data-part]").first
            if tab == "Model":
                notebook.press("transformer")
                expect(notebook.control("Seed")).to_be_visible()
                notebook.press("Train")
                expect(notebook.panel.locator(".lmx-written", has_text="The")).to_have_count(5, timeout=900_000)
                notebook.settle()
                last = notebook.panel.locator("[data-part=surprise]")
            top, panel = notebook.app.bounding_box(), last.bounding_box()
            assert top and panel
            height = panel["y"] + panel["height"] - top["y"]
            clip = {"x": top["x"] - 6, "y": top["y"], "width": top["width"] + 6, "height": height + 2}
            notebook.page.screenshot(path=IMAGES / f"{tab.lower()}.png", clip=clip)


if __name__ == "__main__":
    main()
