"""Gathers the programs in a release's manual into one, since each link takes a while.

Usage: manual.py RELEASED_SOURCE MAIN_FILE

It prints the names of those that can be run. The program in MAIN_FILE takes one as its argument.
"""

import re
import sys
from pathlib import Path

# These pages need more than the library: an internal crate, the reader's own files, and cl-info-algorithms.
LEFT_OUT = {"spec-file.md", "tutorial.md", "algorithms.md"}


def main() -> None:
    source, main_file = map(Path, sys.argv[1:])
    modules: list[str] = []
    runnable: list[str] = []
    for page in [source / "README.md", *sorted(source.glob("docs/**/*.md"))]:
        blocks = re.findall(r"^```rust(.*)\n((?s:.*?))^```$", page.read_text(), re.MULTILINE)
        for number, (flags, code) in enumerate(blocks, 1):
            # Statements outside a function use names that the page leaves undefined.
            is_fragment = re.search(r"^let ", code, re.MULTILINE)
            if "ignore" in flags or is_fragment or page.name in LEFT_OUT:
                continue
            name = f"{page.stem}_{number}".lower().replace("-", "_")
            if "fn main(" in code and "no_run" not in flags:
                code += "pub fn run() -> std::process::ExitCode { std::process::Termination::report(main()) }\n"
                runnable.append(name)
            modules.append(f"mod {name} {{\n{code}}}\n")
    if not runnable:
        sys.exit(f"error: the manual in {source} has no program to run")
    arms = "".join(f'        "{name}" => {name}::run(),\n' for name in runnable)
    main_file.write_text(
        "#![allow(dead_code)]\n"
        + "".join(modules)
        + "fn main() -> std::process::ExitCode {\n"
        + "    match std::env::args().nth(1).unwrap().as_str() {\n"
        + arms
        + '        other => panic!("no program is named {other}"),\n'
        + "    }\n}\n"
    )
    print("\n".join(runnable))


main()
