"""The `brood` command and its worker processes: the C++ program, in a process that has Python."""

import os
import signal
import sys

from brood import _core


def _act_as_a_program() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.stdout = sys.stderr  # What a plugin prints is no part of the results.


def main() -> int:
    _act_as_a_program()
    return _core.run_program(sys.argv[1:])


def worker_command() -> list[str]:
    package_parent = os.path.dirname(os.path.dirname(__file__))
    code = "import sys; sys.path.append(sys.argv[1]); import brood._command as c; c.serve()"
    return [sys.executable, "-P", "-c", code, package_parent]


def serve() -> None:
    _act_as_a_program()
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # There is already a worker for each core.
    sys.exit(_core.serve_jobs(int(sys.argv[-1])))
