"""Runs clang-tidy on many sources quickly: python3 .ci/tidy.py BUILD_FOLDER SOURCE...

Nearly all of clang-tidy's time goes to the headers, so sources with the same flags are joined into
one text. A source whose private names clash with another's there moves to a later batch, and one
with a finding is linted again alone. Only a source that fails alone fails the run.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from bisect import bisect_right
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"
BATCH_SIZE = 24
DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: error: .*?(\[clang-diagnostic-error\])?$", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    path: Path
    flags: tuple[str, ...]
    macros: tuple[str, ...]  # NAME=VALUE, for the project's macros, which differ between files

    def as_part(self) -> str:
        pairs = [macro.partition("=") for macro in self.macros]
        defined = "".join(f"#undef {name}\n#define {name} {value}\n" for name, _, value in pairs)
        return defined + self.path.read_text()

    def joins_others(self) -> bool:
        """Highway's kernels include their own file, once for each instruction set."""
        return "HWY_TARGET_INCLUDE" not in self.path.read_text()


def source_of(path: Path, command: str) -> Source:
    words = shlex.split(command)
    words = [word for word in words[: words.index("-o")] if not word.startswith(("-O", "-W"))]
    words = words[next(i for i, word in enumerate(words) if word.startswith("-")) :]
    if "-include" in words:  # the precompiled headers, which would hide a missing #include
        del words[words.index("-include") : words.index("-include") + 2]
    macros = tuple(word[2:] for word in words if word.startswith("-DBROOD_"))
    return Source(path, tuple(word for word in words if not word.startswith("-DBROOD_")), macros)


def read_sources(build: Path, paths: list[Path]) -> list[Source]:
    """What the build does not compile, such as an example, gets the flags of a built-in."""
    database = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in database}
    builtin = next(command for command in commands.values() if "-DBROOD_BUILTIN" in command)
    return [
        source_of(path, commands.get(path, re.sub(r"(?<=BUILTIN=)\w+", f"add_{i}", builtin)))
        for i, path in enumerate(paths)
    ]


def clang_tidy(path: Path, flags: list[str]) -> subprocess.CompletedProcess[str]:
    command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", str(path), "--", *flags]
    return subprocess.run([*command, "-ferror-limit=0"], capture_output=True, text=True)


def lint_alone(source: Source) -> bool:
    result = clang_tidy(source.path, [*source.flags, *(f"-D{macro}" for macro in source.macros)])
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def lint(batch: list[Source]) -> bool:
    if len(batch) <= 1:
        return all(map(lint_alone, batch))
    text, starts = "", []
    for source in batch:
        starts.append(text.count("\n") + 1)
        text += source.as_part()
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        Path(joined.name).write_text(text)
        folders = dict.fromkeys(f"-iquote{source.path.parent}" for source in batch)
        result = clang_tidy(Path(joined.name), [*batch[0].flags, *folders])
    if result.returncode == 0:
        return True

    clashing: set[Source] = set()
    suspect: set[Source] = set()
    elsewhere = False
    for file, line, is_clash in DIAGNOSTIC.findall(result.stdout):
        if file != joined.name:
            elsewhere = True
        else:
            (clashing if is_clash else suspect).add(batch[bisect_right(starts, int(line)) - 1])
    if elsewhere or not clashing | suspect or len(clashing) == len(batch):
        half = len(batch) // 2
        return all([lint(batch[:half]), lint(batch[half:])])
    later = [source for source in batch if source in clashing]
    return all([lint(later), *map(lint_alone, suspect - clashing)])


def batches_of(sources: list[Source]) -> list[list[Source]]:
    groups: defaultdict[object, list[Source]] = defaultdict(list)
    for source in sources:
        groups[source.flags if source.joins_others() else source.path].append(source)
    batches = [
        group[start : start + BATCH_SIZE]
        for group in groups.values()
        for start in range(0, len(group), BATCH_SIZE)
    ]
    return sorted(batches, key=len, reverse=True)


def main() -> int:
    sources = read_sources(Path(sys.argv[1]), [Path(path).resolve() for path in sys.argv[2:]])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = all(list(pool.map(lint, batches_of(sources))))
    print(f"clang-tidy {'passed' if passed else 'failed'} on {len(sources)} sources")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
