"""The error that ends a capture with one message and exit code 2."""

from __future__ import annotations

import re
import struct
import sys
from collections.abc import Callable


class CaptureError(Exception):
    """A fault in the user's files or set-up: where it is, its cause, and how to mend it."""

    def __init__(self, place: object, cause: str, mend: str) -> None:
        super().__init__(f"{place}: error: {cause}\n  help: {mend}")


def one_line(error: BaseException) -> str:
    """A library's own account of a failure, cut to fit in a message."""
    if isinstance(error, struct.error):
        return "the file ends before its contents do"
    text = " ".join(str(error).split())
    text = re.sub(r"\[with .*?\] (?=\w)", "", text)  # A C++ template's arguments, which would crowd out the cause.
    text = re.sub(r"\[ONNXRuntimeError\] : \d+ : \w+ : |\S+\.(cc|h):\d+ [^(]{0,200}::\w+\([^)]*\) ", "", text)
    return text[:400] or type(error).__name__


def exit_code_of(job: Callable[[], None]) -> int:
    try:
        job()
    except CaptureError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(
            CaptureError(error.filename or "bitexact", one_line(error), "check the path and the disk"), file=sys.stderr
        )
    else:
        return 0
    return 2
