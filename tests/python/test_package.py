import inspect
import subprocess
import sys

import brood


def test_every_public_name_has_a_docstring():
    for name in brood.__all__:
        assert inspect.getdoc(getattr(brood, name)), name


def test_a_program_may_end_while_daemon_threads_train(shell, write):
    script = """
        import threading, time, brood

        for options in ({}, {"mutation": lambda children: time.sleep(0)}):
            options.update(problem="sine", seconds=1e6)
            threading.Thread(target=brood.train, kwargs=options, daemon=True).start()
        time.sleep(0.3)
    """
    assert shell(f"python {write('script.py', script)}").stderr == ""


def test_the_command_starts_without_numpy_and_knows_its_version(shell):
    code = "import sys, brood._command; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert shell("brood --version").stdout == f"brood {brood.__version__}\n"
    assert shell("python -m brood list trainer").stdout == shell("brood list trainer").stdout
