"""Compares the library's API and features, as two packages that use it see them.

Usage: api.py RELEASE_USER TODAYS_USER
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from items import Json, Library
from promises import Promises, finish

# This one changes no item, which scripts/check-headers proves, and is slow to build.
SLOW_FEATURE = "bindgen"


def cargo(user: Path, *arguments: str, **variables: str) -> str:
    done = subprocess.run(
        ["cargo", *arguments, "--quiet"], cwd=user, env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def manifest(user: Path) -> Json:
    """What Cargo says of the library that `user` depends on."""

    def package(folder: Path, name: str) -> Json:
        packages = json.loads(cargo(folder, "metadata", "--no-deps", "--format-version=1"))["packages"]
        return next(package for package in packages if package["name"] == name)

    library = next(one for one in package(user, user.name)["dependencies"] if one["name"] == "cl-info")
    return package(Path(library["path"]), "cl-info")


def implied(features: Json, name: str) -> set[str]:
    return {name}.union(*(implied(features, other) for other in features[name] if other in features))


def manifest_promises(package: Json, public_crates: set[str]) -> Promises:
    promises = Promises()
    for name in package["features"]:
        for other in implied(package["features"], name):
            promises.add(f"the feature {name}" + (f" brings {other}" if other != name else ""))
    for dependency in package["dependencies"]:
        # Users name these crates' types, so their major versions are part of the API.
        major = re.search(r"(0\.)*\d+", dependency["req"])
        if major and not dependency["kind"] and dependency["name"].replace("-", "_") in public_crates:
            promises.add(f"the types of {dependency['name']} {major[0]}")
    return promises


def library(user: Path, features: list[str]) -> Library:
    chosen = ",".join(f"cl-info/{name}" for name in features)
    files = [Path(os.environ["CARGO_TARGET_DIR"], "doc", f"{name}.json") for name in ("cl_info", "cl_core")]
    for file in files:
        file.unlink(missing_ok=True)
    packages = ["--package", "cl-info", "--package", "cl-core", "--package", user.name]
    flags = "-Z unstable-options --output-format json --cap-lints allow"
    cargo(user, "doc", "--no-deps", *packages, "--features", chosen, RUSTDOCFLAGS=flags)
    return Library([json.loads(file.read_text()) for file in files])


def main() -> None:
    release, today = map(Path, sys.argv[1:])
    old_manifest, new_manifest = manifest(release), manifest(today)
    features = old_manifest["features"]
    names = [name for name in features if SLOW_FEATURE not in implied(features, name)]
    names = [name for name in names if name in new_manifest["features"]]

    broken: dict[str, str] = {}
    statements: set[str] = set()
    public_crates: set[str] = set()
    for chosen in [[], *([name] for name in names), names]:
        old, new = library(release, chosen), library(today, chosen)
        new.adopt_names(old)
        promised = old.promises()
        for line in promised.broken_by(new.promises()):
            broken.setdefault(line, f"{line}  (features: {', '.join(chosen) or 'none'})")
        statements |= promised.made.keys()
        public_crates |= old.foreign_crates

    promised = manifest_promises(old_manifest, public_crates)
    lines = promised.broken_by(manifest_promises(new_manifest, public_crates))
    finish([*broken.values(), *lines], len(statements) + len(promised.made))


main()
