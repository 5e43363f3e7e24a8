"""Runs the manual: python3 .ci/manual.py PAGE...

Each page has a scratch folder with experiments/ linked in, and `brood` comes from the PATH.
A block whose first line is a comment with a file's name is saved under that name. Then:

- a `sh` block is run, and so is a `python` block that names no file;
- a `cpp` block that is a whole plugin must pass `brood check`;
- a `toml` block must parse and, if it is a whole experiment whose files exist, pass a dry run.

Every relative link must lead to a file.
"""

import re
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

EXPERIMENTS = Path(__file__).resolve().parent.parent / "experiments"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?://|#) ([\w/-]+\.(?:cpp|hpp|py|toml))\n")
LINK = re.compile(r"\]\((?![a-z]+:|#)([^)#\s]+)")


@dataclass
class Block:
    line: int
    language: str
    text: str

    def save(self, folder: Path) -> str:
        named = FILE_NAME.match(self.text)
        name = named[1] if named else f"line_{self.line}.{self.language}"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(self.text)
        return name


def is_whole_experiment(text: str, folder: Path) -> bool:
    experiment = tomllib.loads(text)
    problems = experiment.get("problem", [])
    files = experiment.get("plugins", []) + [one["data"] for one in problems if "data" in one]
    return (
        bool(problems)
        and "trainer" in experiment
        and all((folder / file).exists() for file in files)
    )


def command_for(block: Block, folder: Path) -> list[str] | None:
    if block.language not in ("sh", "cpp", "python", "toml"):
        return None
    name = block.save(folder)
    if block.language == "python":
        return None if FILE_NAME.match(block.text) else ["python", name]
    if block.language == "sh":
        return ["bash", "-euo", "pipefail", name]
    if block.language == "cpp":
        is_plugin = "#include" in block.text and "BROOD_PLUGIN" in block.text
        return ["brood", "check", name] if is_plugin else None
    if is_whole_experiment(block.text, (folder / name).parent):
        return ["brood", "sweep", name, "--out", f"dry_run_{block.line}", "--dry-run"]
    return None


def faults_of(page: Path, folder: Path) -> list[str]:
    text = page.read_text()
    links = LINK.findall(FENCED.sub("", text))
    faults = [f"{page}: no file {link}" for link in links if not (page.parent / link).exists()]
    for match in FENCED.finditer(text):
        block = Block(text.count("\n", 0, match.start()) + 1, match[1], match[2])
        try:
            if command := command_for(block, folder):
                subprocess.run(
                    command,
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    check=True,
                )
        except subprocess.CalledProcessError as error:
            faults.append(f"{page}:{block.line}: exit status {error.returncode}\n{error.output}")
        except tomllib.TOMLDecodeError as error:
            faults.append(f"{page}:{block.line}: {error}")
    return faults


def main() -> int:
    failed = False
    for page in map(Path, sys.argv[1:]):
        started = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "experiments").symlink_to(EXPERIMENTS)
            faults = faults_of(page, Path(folder))
        verdict = "FAILED" if faults else "ok"
        print(f"{page.name}: {verdict} in {time.monotonic() - started:.0f} s", *faults, sep="\n")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
