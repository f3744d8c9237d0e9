"""Random sources that Clang accepts: layouts, constant expressions and macro expansions."""

from random import Random

NUMBERS = "char uchar short ushort int uint long ulong float double".split()
LITERALS = "0 1 2 7 31 33 255 'a' 3u 5L 9UL 0x7fffffff 0x80000000 4294967295 0xffffffffffffffff".split()
OPERATORS = "+ - * & | ^ < > <= >= == != && ||".split()


def expression(random: Random, depth: int, has_types: bool) -> str:
    if depth == 0:
        return random.choice(LITERALS)
    a, b, c = (expression(random, random.randrange(depth), has_types) for _ in range(3))
    forms = [f"{a} {random.choice(OPERATORS)} {b}", f"({a} {random.choice(OPERATORS)} {b})", f"({a} ? {b} : {c})"]
    forms += [f"{random.choice('-~!+')}({a})", f"({a}) {random.choice('/%')} (({b}) & 254 | 1)"]
    forms += [f"((({a}) & 255) << (({b}) & 15))", f"(({a}) >> (({b}) & 63))"]
    forms += [f"({random.choice(NUMBERS[:8])})({a})", f"sizeof({a})"] * has_types
    return random.choice(forms)


def attribute(random: Random) -> str:
    align = f"aligned({1 << random.randrange(7)})"
    return random.choice([""] * 6 + [f" __attribute__(({it}))" for it in ("packed", align, f"packed, {align}")])


def record(random: Random, types: list[str], name: str, depth: int = 0) -> str:
    fields = []
    for index in range(random.randrange(1, 6)):
        own, lengths = f"{name}_{index}", "".join(f"[{random.randrange(1, 4)}]" for _ in range(random.choice([0, 0, 1, 2])))
        if depth < 2 and random.random() < 0.15:
            fields.append(f"{record(random, types, own, depth + 1)} {random.choice(['', own + lengths])};")
        else:
            fields.append(f"{attribute(random)} {random.choice(types)} {own}{lengths}{attribute(random)};")
    return f"{random.choice(['struct'] * 3 + ['union'])}{attribute(random)} {{ {' '.join(fields)} }}{attribute(random)}"


def tokens(random: Random, words: list[str], depth: int = 2) -> str:
    """Balanced, and each call has two arguments."""
    parts = []
    for _ in range(random.randrange(4)):
        part = random.choice(words + ["x", "yy", "+", "O0", "O1", "O2", "O3", "F0", "F1"])
        if depth and random.random() < 0.3:
            part = f"F{random.randrange(4)}({tokens(random, words, depth - 1)},{tokens(random, words, depth - 1)})"
        parts.append(part + random.choice([" ", " ", "+", "- "]))
    return "".join(parts).strip()


def source(seed: int) -> str:
    random = Random(seed)
    lines = ["#define TEXT(...) #__VA_ARGS__", "#define LEN(...) sizeof(TEXT(__VA_ARGS__))"]
    for index in range(4):
        lines.append(f"#define O{index} {tokens(random, [])}")
        lines.append(f"#define F{index}(a, b) {tokens(random, ['a', 'b', 'a', 'b', 'x##yy', 'O##1'], 1)}")
    lines.append("typedef struct {")
    for index in range(20):
        lines.append(f"char m{index}[LEN({tokens(random, [])})];")
        lines.append(f"char e{index}[1 + (ulong)({expression(random, 4, True)}) % 1021];")
        lines += [f"#if ({expression(random, 4, False)}) % 3", f"char c{index};", "#endif"]
    lines.append("} computed;")
    types = [number + random.choice(["", "", "2", "3", "4", "16"]) for number in NUMBERS]
    for index in range(12):
        lines.append(random.choice([""] * 4 + ["#pragma pack()", f"#pragma pack({1 << random.randrange(5)})"]))
        lines.append(f"typedef {record(random, types, f'f{index}')} s{index}{attribute(random)};")
        types.append(f"s{index}")
    parameters = ", ".join(f"global s{index}* p{index}" for index in range(12))
    return "\n".join([*lines, f"kernel void all(global computed* c, {parameters}) {{}}\n"])
