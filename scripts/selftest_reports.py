#!/usr/bin/env python3
"""Judges reports of `cl-info selftest --json`. Usage: selftest_reports.py REPORT...

Each must have passed. And a workaround whose reproducer is no race must be needed by some release of
each driver that gets it: it stays on for later releases, which may have mended the fault.

With --own-checks, it lists those reproducers for one report's driver instead.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

SURE = ("whole", "part")


def list_own_checks(path: Path) -> None:
    for quirk in json.loads(path.read_text())["quirks"]:
        if quirk["on"] and quirk["check"] in SURE:
            print(quirk["name"])


def judge(paths: list[Path]) -> None:
    errors: list[str] = []
    findings: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path in paths:
        report = json.loads(path.read_text())
        quirks = {quirk["name"]: quirk for quirk in report["quirks"]}
        for check in report["checks"]:
            name = check["name"]
            if check["result"] not in ("passed", "skipped"):
                output = "".join(f"\n    {line}" for line in check["output"][-20:])
                errors.append(f"{path.stem}: {name} {check['result']}: {check['detail']}{output}")
            elif name in ("model", "model-on-threads") and check["result"] == "skipped":
                errors.append(f"{path.stem}: {name} did not run: {check['detail']}")
            elif check["kind"] in SURE and quirks[name]["on"]:
                findings[report["driver"]["platform"], name].append(quirks[name]["finding"])
        present = [name for name, quirk in quirks.items() if quirk["finding"] == "present"]
        needless = [name for name, quirk in quirks.items() if quirk["finding"] == "not-needed"]
        print(
            f"{path.stem}: {len(report['checks'])} checks in {report['seconds']:.0f} s, "
            f"{len(present)} faults shown, not needed: {', '.join(needless) or 'none'}"
        )
    for (platform, name), found in findings.items():
        if "present" not in found:
            errors.append(f"{platform}: {name} does not fail with its workaround off: {', '.join(found)}")
    if errors:
        sys.exit("\n".join(f"error: {error}" for error in errors))


if sys.argv[1] == "--own-checks":
    list_own_checks(Path(sys.argv[2]))
else:
    judge([Path(name) for name in sys.argv[1:]])
