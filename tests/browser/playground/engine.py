"""The playground's ES modules, imported one by one in a browser, and what Python says that they should give."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import lmexplore.views.playground
from lmexplore.support.inner import inner
from lmexplore.tokenization.browser.program import program_of, vocabulary_of
from lmexplore.tokenization.tokenizer import with_specials_read
from lmexplore.views.common.painter import paint_text, tokens_of
from lmexplore.views.common.palette import UNKNOWN_FILL

FOLDER = Path(lmexplore.views.playground.__file__).parent
# JSON goes both ways as one string, which is many times quicker than Playwright's own form.
RUN = """async (json) => {
    const { program, vocabulary, texts, readSpecials, size, fill } = JSON.parse(json);
    const [{ encoderOf }, { graphemesOf, painterOf }] = await Promise.all([import("/encoder/encoder.js"), import("/page/painter.js")]);
    const encoder = encoderOf(program, vocabulary), paint = painterOf(encoder, fill);
    if (size) encoder.encode(texts.join("")), encoder.resize(size);
    return JSON.stringify(texts.map((text) => {
        try {
            const encoding = encoder.encode(text, readSpecials);
            return fill ? paint(graphemesOf(text), encoding) : encoding.ids.map(encoder.shownId);
        } catch (error) {
            if (error.constructor.name !== "Refusal") throw error;
            return error.message;
        }
    }));
}"""  # noqa: E501


class Engine:
    def __init__(self, browser):
        self.page = browser.new_page(offline=True)
        self.page.route("**/*", self._serve)
        self.page.goto("http://playground.invalid/")

    @staticmethod
    def _serve(route):
        if name := urlsplit(route.request.url).path.lstrip("/"):
            route.fulfill(path=FOLDER / name, content_type="text/javascript")
        else:
            route.fulfill(body="", content_type="text/html")

    def ids(self, tokenizer, texts, read_specials=False, size=None, fill=None):
        """The ids of each text, or the sentence with which it is refused."""
        backend = inner(tokenizer)
        job = {"program": program_of(backend), "vocabulary": vocabulary_of(backend), "texts": texts}
        job |= {"readSpecials": read_specials, "size": size, "fill": fill}
        return json.loads(self.page.evaluate(RUN, json.dumps(job)))

    def painted(self, tokenizer, texts, read_specials=False, size=None):
        return self.ids(tokenizer, texts, read_specials, size, UNKNOWN_FILL)


def painted_by_python(tokenizer, text, read_specials=False):
    ids, spans = inner(with_specials_read(tokenizer, read_specials)).spans(text)
    return paint_text(text, tokens_of(tokenizer, ids), spans, len(text), placed=False)
