"""Checks that today's command takes a release's flags, prints its JSON keys, and opens its profiles whole.

Usage: command.py RELEASED_COMMAND TODAYS_COMMAND RELEASED_SOURCE
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Statements about a command that a user may rely on.
Promises = set[str]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def add_usage(promises: Promises, program: str, words: list[str]) -> None:
    """The subcommands, flags, aliases, listed values and operands that `-h` shows."""
    name, text = " ".join(["cl-info", *words]), run(program, *words, "-h").stdout
    usage = re.search(r"^Usage: (.*)", text, re.MULTILINE)
    if not usage:
        sys.exit(f"error: {name} -h gives no usage")
    promises.add(name)
    promises.update(f"{name} needs at most {count} operands" for count in range(usage[1].count("<"), 10))
    for title, body in re.findall(r"^(\w[\w ]*):\n((?:  .*\n)+)", text, re.MULTILINE):
        for place, entry in enumerate(re.split(r"\n(?= {2,6}\S)", body)):
            form, _, meaning = " ".join(entry.splitlines()).strip().partition("  ")
            if title == "Commands":
                if form != "help":
                    add_usage(promises, program, [*words, form])
                continue
            aliases = "".join(re.findall(r"\[alias(?:es)?: (.*?)\]", meaning))
            flags = re.findall(r"(?<![\w-])--?\w[\w-]*", f"{form} {aliases}")
            value = " VALUE" if "<" in form else ""
            values = "".join(re.findall(r"\[possible values: (.*?)\]", meaning))
            for item in [flag + value for flag in flags] or [f"operand {place + 1}"]:
                promises.add(f"{name} {item}")
                for choice in re.findall(r"[^, ]+", values):
                    promises.add(f"{name} {item} = {choice}")


def add_keys(promises: Promises, place: str, value: object) -> None:
    """Each key, and the types that it holds. A value may be corrected, so none is compared."""
    promises.add(place)
    if value is not None:
        promises.add(f"{place} holds {type(value).__name__}")
    if isinstance(value, dict):
        for key, member in value.items():
            add_keys(promises, f"{place}.{key}", member)
    elif isinstance(value, list):
        for item in value:
            add_keys(promises, f"{place}[]", item)


def promises_of(program: str, files: list[Path]) -> Promises:
    promises: Promises = set()
    add_usage(promises, program, [])
    calls: list[tuple[str, list[str | Path]]] = [("params --json", [])]
    for file, previous in zip(files, [files[-1], *files]):
        calls += [
            ("--json", ["--profile", file]),
            ("env --json", ["--profile", file]),
            ("check --json", [file]),
            ("diff --json", [previous, file]),
            ("import", [file]),
        ]
    for words, operands in calls:
        done = run(program, *words.split(), *operands)
        if not done.stdout:
            sys.exit(f"error: {done.args} prints nothing: {done.stderr}")
        add_keys(promises, f"cl-info {words}: ", json.loads(done.stdout))
    return promises


def changed_on_the_way(released: str, today: str, file: Path) -> bool:
    """Whether today's command loses, or warns of, anything in the release's profile of `file`."""
    written = run(released, "import", file).stdout
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "profile.json")
        profile.write_text(written)
        again = run(today, "--json", "--profile", profile)
    return bool(again.stderr) or json.loads(again.stdout) != json.loads(written)


def main() -> None:
    released, today, source = sys.argv[1:]
    files = sorted(Path(source).glob("profiles/*.json"))
    files += sorted(Path(source).glob("cl-info-cli/tests/reports/fixtures/[!.]*"))
    promised = promises_of(released, files)
    broken = [f"gone or changed: {promise}" for promise in sorted(promised - promises_of(today, files))]
    changed = [file for file in files if changed_on_the_way(released, today, file)]
    broken += [f"the release's profile of {file.name} does not open whole" for file in changed]
    if broken:
        sys.exit("\n".join(broken) + f"\nerror: {len(broken)} of the release's promises are broken")
    print(f"  {len(promised)} promises hold")


main()
