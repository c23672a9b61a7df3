"""Mixing, extending and the settings that come and go, in JupyterLab."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cells():
    return [
        "import lmexplore as lm\n"
        "old = lm.tokenizer_from_merges([], pattern='gpt2', name='old')\n"
        "app = lm.explore({'prose': lm.load_corpus('python-docs').head(60_000), 'code': lm.load_corpus('python-code')"
        ".head(20_000)}, old, tabs=['tokenizers', 'compare'])\n"
        "app"
    ]


def test_a_setting_appears_only_when_it_applies(notebook):
    notebook.press("Settings")

    def shown():
        names = ("digits", "digits_from", "superwords", "balance_groups", "trainer")
        return [name for name in names if notebook.panel.locator(f"[name={name}]").is_visible()]

    assert shown() == ["digits", "superwords", "balance_groups"]
    notebook.control("Superwords").fill("25")
    notebook.control("Kind").select_option("unigram")
    notebook.control("Digits").fill("3")
    assert shown() == ["digits", "digits_from", "trainer"]
    notebook.control("Kind").select_option("char")
    assert shown() == []
    notebook.press("Train")
    notebook.settle()
    assert notebook.python("app.tokenizers[-1].name") == "char-1024"
    notebook.press("Settings")


def test_an_extension_follows_the_weights_and_survives_a_reload(notebook):
    notebook.choose("Mixture", "weights")
    notebook.control("Weight of prose").fill("1")
    notebook.enter("Weight of code", 3)
    notebook.press("Extend old")
    notebook.control("New tokens").fill("100")
    notebook.app.get_by_role("button", name="Extend", exact=True).dblclick()
    expect(notebook.panel).to_contain_text("New tokens and their parts")
    notebook.settle()
    assert notebook.python("app.errors") == []
    assert "code 75%, prose 25%" in notebook.python("app.comparison['old+100'].tokenizer.trained_on")
    notebook.command("docmanager:save")
    notebook.page.reload()
    expect(notebook.control("Weight of code")).to_have_value("3")
    expect(notebook.panel).to_contain_text("New tokens and their parts")
    notebook.errors.clear()  # JupyterLab logs the requests that the reload cut short
