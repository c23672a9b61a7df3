"""The script and the style of rows that change under the reader's fingers, in a widget or in a saved playground."""

from lmexplore.views.common.palette import FILLS
from lmexplore.views.common.render import static

_FILL_RULES = [f'.lmx-token[data-fill="{place}"] {{ background-color: {fill}; }}' for place, fill in enumerate(FILLS)]

LIVE_SCRIPT = "\n".join(static(f"common/{name}.js") for name in ("tokens", "live/wrap", "live/lines", "live/copy"))
LIVE_STYLE = "\n".join([static("common/live/controls.css"), *_FILL_RULES])
