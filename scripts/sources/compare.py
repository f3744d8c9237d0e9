"""Compares `cl-info kernels --json` with what libclang finds. See scripts/check-sources."""

import json
import multiprocessing
import re
import subprocess
import sys
import tempfile
from ctypes import c_int, c_uint, c_void_p
from pathlib import Path

import generate
from clang.cindex import Config, Cursor, CursorKind, Diagnostic, Index, Type, _CXString, conf

Config.set_library_file("/usr/lib/llvm-15/lib/libclang-15.so.1")
CLANG = ["-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-w", "-Xclang", "-finclude-default-header"]
CLANG += ["-Xclang", "-fdeclare-opencl-builtins", "-isystem", str(next(Path("/usr/lib/llvm-15/lib/clang").glob("*/include")))]
SCALARS = {
    "VOID": "void", "BOOL": "bool", "CHAR_S": "char", "SCHAR": "char", "UCHAR": "uchar", "SHORT": "short",
    "USHORT": "ushort", "INT": "int", "UINT": "uint", "LONG": "long", "ULONG": "ulong", "HALF": "half",
    "LONGLONG": "long long", "ULONGLONG": "unsigned long long", "FLOAT": "float", "DOUBLE": "double",
}
HASHCAT = "KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) INCLUDE_PATH=. VENDOR_ID=64 DEVICE_TYPE=2 LOCAL_MEM_TYPE=2 " \
    "DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=0 ATTACK_MODE=0 " \
    "FIXED_LOCAL_SIZE=8 FIXED_LOCAL_SIZE_COMP=8 SCRYPT_N=1024 SCRYPT_R=1 SCRYPT_P=1 SCRYPT_TMTO=1 SCRYPT_TMP_ELEM=8"
Job = tuple[Path, list[str]]


class Listing:
    """What libclang says of one file, in the command's form."""

    def __init__(self, top: list[Cursor]) -> None:
        self.names: dict[int, str] = {}
        self.aligns: dict[int, int] = {}
        self.structs: dict[int, dict] = {}
        self.enums: dict[str, dict] = {}
        for typedef in (cursor for cursor in top if cursor.kind == CursorKind.TYPEDEF_DECL):
            meaning = typedef.underlying_typedef_type.get_canonical()
            if kind(meaning) in ("RECORD", "ENUM") and key(meaning) not in self.names:
                self.names[key(meaning)] = typedef.spelling
                self.aligns[key(meaning)] = typedef.type.get_align()
        self.kernels = [self.kernel(cursor) for cursor in top if is_kernel(cursor)]

    def kernel(self, function: Cursor) -> dict:
        types = function.type.get_canonical().argument_types()
        names = [parameter.spelling for parameter in function.get_arguments()]
        parameters = [{"name": name, "type": self.spell(of, "", [])} for name, of in zip(names, types)]
        return {"name": function.spelling, "parameters": parameters}

    def spell(self, of: Type, holder: str, words: list[str] | None = None, declarator: str = "") -> str:
        """`words` replaces the type's own qualifiers. Clang keeps those of an element on its array."""
        of = of.get_canonical()
        words = qualifiers(of) if words is None else words
        if kind(of) == "POINTER":
            return self.spell(of.get_pointee(), holder, None, " ".join(["*", *words]) + declarator)
        if kind(of) in ("CONSTANTARRAY", "INCOMPLETEARRAY"):
            declarator = f"({declarator})" if declarator.startswith("*") else declarator
            length = of.get_array_size() if kind(of) == "CONSTANTARRAY" else ""
            return self.spell(of.get_array_element_type(), holder, words, f"{declarator}[{length}]")
        return " ".join([*words, self.name(of, holder) + declarator])

    def name(self, of: Type, holder: str) -> str:
        if kind(of) in ("EXTVECTOR", "VECTOR"):
            return f"{SCALARS[kind(of.element_type)]}{of.element_count}"
        if kind(of) not in ("RECORD", "ENUM"):
            return SCALARS.get(kind(of)) or re.sub(r"__private |const |__", "", of.spelling)
        declaration = of.get_declaration()
        name = self.names.get(key(of)) or declaration.spelling
        if kind(of) == "ENUM":
            scalar = SCALARS[kind(declaration.enum_type.get_canonical())]
            constants = [it for it in declaration.get_children() if it.kind == CursorKind.ENUM_CONSTANT_DECL]
            values = [{"name": it.spelling, "value": it.enum_value} for it in constants]
            self.enums.update({name: {"name": name, "type": scalar, "values": values}} if name else {})
            return name or scalar
        if key(of) not in self.structs and of.get_size() >= 0:
            self.record(of, name or holder)
        return self.structs.get(key(of), {"name": name})["name"]

    def record(self, of: Type, name: str) -> None:
        entry = {"name": name, "size": of.get_size(), "align": self.aligns.get(key(of), of.get_align())}
        self.structs[key(of)] = entry
        if of.get_declaration().kind == CursorKind.UNION_DECL:
            entry["union"] = True
        entry["fields"] = [
            {
                "name": field.spelling,
                "type": self.spell(field.type, f"{name}.{field.spelling or index}"),
                "offset": field.get_field_offsetof() // 8,
            }
            for index, field in enumerate(of.get_fields())
        ]


def kind(of: Type) -> str:
    try:
        return of.kind.name
    except ValueError:  # The bindings lack a few of the library's kinds.
        return "OTHER"


def key(of: Type) -> int:
    return of.get_declaration().canonical.hash


def qualifiers(of: Type) -> list[str]:
    space = {1: ["global"], 2: ["local"], 3: ["constant"]}.get(of.get_address_space(), [])
    return space + ["const"] * of.is_const_qualified() + ["volatile"] * of.is_volatile_qualified()


def is_kernel(cursor: Cursor) -> bool:
    if cursor.kind != CursorKind.FUNCTION_DECL or not cursor.is_definition():
        return False
    return "kernel" in pretty(cursor)


def pretty(cursor: Cursor) -> list[str]:
    """The words of a function's declaration as Clang prints it, with its attributes."""
    lib = conf.lib
    lib.clang_getCursorPrintingPolicy.argtypes, lib.clang_getCursorPrintingPolicy.restype = [Cursor], c_void_p
    lib.clang_PrintingPolicy_setProperty.argtypes = [c_void_p, c_int, c_uint]
    lib.clang_PrintingPolicy_dispose.argtypes = [c_void_p]
    lib.clang_getCursorPrettyPrinted.argtypes, lib.clang_getCursorPrettyPrinted.restype = [Cursor, c_void_p], _CXString
    policy, terse_output = lib.clang_getCursorPrintingPolicy(cursor), 17
    lib.clang_PrintingPolicy_setProperty(policy, terse_output, 1)
    text = _CXString.from_result(lib.clang_getCursorPrettyPrinted(cursor.canonical, policy))
    lib.clang_PrintingPolicy_dispose(policy)
    return [word.removeprefix("__") for word in re.findall(r"\w+", text)]


def compare(job: Job) -> tuple[str, int, int]:
    """A fault or "", and how many kernels and structs agree."""
    path, flags = job
    unit = Index.create().parse(str(path), CLANG + flags)
    errors = [it for it in unit.diagnostics if it.severity >= Diagnostic.Error]
    if errors:
        return f"{path}: Clang refuses it: {errors[0]}", 0, 0
    ours = subprocess.run([sys.argv[1], "kernels", path, "--json", *flags], capture_output=True, text=True)
    if ours.returncode != 0 or ours.stderr:
        return f"{path}: {ours.stderr.strip()}", 0, 0
    found, theirs = json.loads(ours.stdout), Listing(list(unit.cursor.get_children()))
    # Clang has no say in whether a kernel is checked.
    found["kernels"] = [{key: kernel[key] for key in ("name", "parameters")} for kernel in found["kernels"]]
    for part, expected in ("kernels", theirs.kernels), ("structs", theirs.structs.values()), ("enums", theirs.enums.values()):
        ordered = [sorted(list(it), key=lambda entry: entry["name"]) for it in (found[part], expected)]
        for got, wanted in zip(ordered[0] + [None], ordered[1] + [None]):
            if got != wanted:
                pairs = zip((got or {}).get("fields", []), (wanted or {}).get("fields", []))
                got, wanted = next((pair for pair in pairs if pair[0] != pair[1]), (got, wanted))
                return f"{path} {' '.join(flags[-2:])}:\n  we have   {got}\n  Clang has {wanted}", 0, 0
    return "", len(theirs.kernels), len(theirs.structs)


def jobs(real: Path, arguments: list[str], scratch: Path) -> list[Job]:
    if arguments not in ([], ["all"]):
        flags = [word for word in arguments if word.startswith("-")]
        return [(Path(word), flags) for word in arguments if word not in flags]
    found: list[Job] = [(Path(__file__).parents[2] / "cl-source/tests/corners.cl", [])]
    for seed in range(400 if arguments else 20):
        (scratch / f"{seed}.cl").write_text(generate.source(seed))
        found.append((scratch / f"{seed}.cl", []))
    found += [(path, []) for path in sorted(real.glob("darktable/*.cl"))]
    programs = [path for path in sorted(real.glob("hashcat/*.cl")) if not path.name.startswith("inc_")]
    for index, path in enumerate(programs[:: 1 if arguments else 40]):
        lanes = 1 if "NEW_SIMD_CODE" not in path.read_text(errors="replace") else 1 << index % 5
        flags = [*HASHCAT.split(), f"DGST_ELEM={4 << index % 3}", f"VECT_SIZE={lanes}"]
        found.append((path, [f"-D{flag}" for flag in flags]))
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, multiprocessing.Pool() as pool:
        results = pool.map(compare, jobs(Path(sys.argv[2]), sys.argv[3:], Path(scratch)), 1)
    faults, kernels, structs = zip(*results)
    print(*filter(None, faults), sep="\n", end="\n" * any(faults))
    print(f"{faults.count('')} of {len(faults)} files agree with Clang, with {sum(kernels)} kernels and {sum(structs)} structs")
    sys.exit(any(faults) or not sum(kernels))
