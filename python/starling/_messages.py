"""The library's notes go to the logger `starling`, and its progress to standard error."""

import logging
import shutil
import sys
import time

_LOG_INTERVAL = 2.0  # seconds between the lines of a log

_drawn = 0  # the length of the progress line that is showing
_logged = 0.0


def show_note(text: str) -> None:
    global _drawn
    if _drawn:
        print("\r" + " " * _drawn, end="\r", file=sys.stderr, flush=True)
        _drawn = 0
    logging.getLogger("starling").warning("starling: %s", text)


def show_progress(text: str, last: bool) -> None:
    """A terminal and a notebook get one line that is drawn again. A notebook knows no escape sequence for that."""
    global _drawn, _logged
    if sys.stderr.isatty():
        text = text[: shutil.get_terminal_size().columns - 1]
    elif not type(sys.stderr).__module__.startswith("ipykernel"):
        if last or time.monotonic() - _logged >= _LOG_INTERVAL:
            _logged = time.monotonic()
            print(text, file=sys.stderr, flush=True)
        return
    print("\r" + text.ljust(_drawn), end="\n" if last else "", file=sys.stderr, flush=True)
    _drawn = 0 if last else len(text)
