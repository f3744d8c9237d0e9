"""Holds `cl-info params --json`, on standard input, against a reference table of parameters."""

import csv
import json
import sys

ours = {(row["family"], name): row for row in json.load(sys.stdin) for name in [row["name"], *row["aliases"]]}
with open(sys.argv[1], newline="") as table:
    theirs = {(row["family"], row["name"]): row for row in csv.DictReader(table, delimiter="\t") if row["c_type"] != "unknown"}

# The table has it as an array, and as one boolean on the wire.
SCALAR = "CL_SEMAPHORE_EXPORTABLE_KHR"

# The table gives it no type, since that depends on the accelerator's.
UNTYPED = {("accelerator_intel", "CL_ACCELERATOR_DESCRIPTOR_INTEL")}

faults = [f"only one side has {key}" for key in ours.keys() ^ (theirs.keys() | UNTYPED)]
for key in ours.keys() & theirs.keys():
    row, expected = ours[key], theirs[key]
    if row["value"] != int(expected["value"], 16):
        faults.append(f"{key}: number {row['value']:#x}, not {expected['value']}")
    if key[1] == row["name"] != SCALAR and row["c_type"] != expected["c_type"]:
        faults.append(f"{key}: type {row['c_type']}, not {expected['c_type']}")
print("\n".join(sorted(faults)) or f"reference: {len(theirs)} names agree")
sys.exit(bool(faults))
