"""What the browser's engine is given. Its code is in views/playground/encoder/, and `program.py` is its allow-list."""


class CannotRun(Exception):
    """The browser's engine might give other ids than the reference. The message says what the tokenizer has."""
