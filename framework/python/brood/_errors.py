"""The package's exceptions and warnings, and the text that a record keeps of any other."""

import os
import sys
import warnings

_PACKAGE = os.path.dirname(__file__) + os.sep


class InputError(ValueError):
    """A call, a setting or a file is wrong. The command exits with 2 for these."""

    __module__ = "brood"


class Failure(RuntimeError):
    """The work failed, as a run that diverges does. The command exits with 1 for these."""

    __module__ = "brood"


def warn(message: str) -> None:
    """Warns at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message.rstrip(), RuntimeWarning, stacklevel=level)


def describe(error: BaseException) -> str:
    """The cause on the first line, then the traceback of the user's own code."""
    import traceback

    whole = traceback.TracebackException.from_exception(error)
    whole.stack[:] = [
        frame for frame in whole.stack if not frame.filename.startswith((_PACKAGE, "<frozen "))
    ]
    if not whole.stack and isinstance(error, InputError | Failure):
        return str(error)
    cause = f"{type(error).__name__}: {whole}".partition("\n")[0].removesuffix(": ")
    return "".join([cause, "\n", *whole.format()]).rstrip()
