import os
from pathlib import Path

import pytest


@pytest.fixture
def open_file(chromium, request):
    """Opens a saved page from its file, with no network. It must ask for nothing else, and leave no console error."""
    pages, faults = [], []

    def open_file(path, fragment="", **options):
        page = chromium.new_page(offline=True, **options)
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith(path.as_uri()) or faults.append(sent.url))
        page.goto(path.as_uri() + fragment)
        if options.get("java_script_enabled", True):
            page.wait_for_selector("[aria-busy=false]")
        return page

    yield open_file
    if shots := os.environ.get("LMEXPLORE_SCREENSHOTS"):
        for theme in ("dark", "light"):
            pages[-1].emulate_media(color_scheme=theme)
            pages[-1].screenshot(path=Path(shots, f"{request.node.name}-{theme}.png"), full_page=True)
    for page in pages:
        page.close()
    assert faults == []
