"""From rustdoc's JSON to what each public item promises."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from promises import Promises

Json = dict[str, Any]
# A crate's name and an item's number in it.
Id = tuple[str, int]

# Stands for any type or trait that users cannot name, so that those are free to move or be renamed.
PRIVATE = "<private>"
# A type parameter of this name is always inferred, and is its trait's default in a released program.
INFERRED = "Form"
# Stable code cannot name the first three, and no code should ask for `Drop` in a bound.
IGNORED_TRAITS = (
    "core::marker::Freeze",
    "core::marker::UnsafeUnpin",
    "core::marker::StructuralPartialEq",
    "core::ops::drop::Drop",
)


class Library:
    """The first crate, with what it re-exports from the others."""

    def __init__(self, crates: list[Json]) -> None:
        self.crates = {crate["index"][str(crate["root"])]["name"]: crate for crate in crates}
        self.defined = {
            (tuple(entry["path"]), entry["kind"]): (name, int(number))
            for name, crate in self.crates.items()
            for number, entry in crate["paths"].items()
            if entry["crate_id"] == 0
        }
        self.foreign_crates: set[str] = set()
        root = next(iter(self.crates))
        self.exports = list(self.walk((root, crates[0]["root"]), root))
        self.names: dict[Id, str] = {}
        for path, target in sorted(self.exports, key=lambda export: (len(export[0]), export[0])):
            self.names.setdefault(target, path)

    def adopt_names(self, release: "Library") -> None:
        """Calls each item what the release does, even if it has gained a shorter path."""
        released = {(path, release.kind(target)): release.names[target] for path, target in release.exports}
        for path, target in self.exports:
            self.names[target] = released.get((path, self.kind(target)), self.names[target])

    def item(self, target: Id) -> Json | None:
        return self.crates[target[0]]["index"].get(str(target[1]))

    def kind(self, target: Id) -> str:
        item = self.item(target)
        return next(iter(item["inner"])) if item else "foreign"

    def resolve(self, crate: str, number: int) -> Id:
        """The item in the crate that defines it, if that is one of ours."""
        entry = self.crates[crate]["paths"].get(str(number))
        return self.defined.get((tuple(entry["path"]), entry["kind"]), (crate, number)) if entry else (crate, number)

    def walk(self, module: Id, prefix: str) -> Iterator[tuple[str, Id]]:
        """Every public path below a module."""
        crate = module[0]
        for number in (self.item(module) or {})["inner"]["module"]["items"]:
            item = self.crates[crate]["index"][str(number)]
            use = item["inner"].get("use")
            target = self.resolve(crate, use["id"]) if use else (crate, number)
            if use and use["is_glob"]:
                yield from self.walk(target, prefix)
                continue
            path = f"{prefix}::{(use or item)['name']}"
            yield path, target
            if self.kind(target) == "module":
                yield from self.walk(target, path)

    def name(self, crate: str, number: int) -> str:
        target = self.resolve(crate, number)
        path = self.crates[target[0]]["paths"].get(str(target[1]), {}).get("path")
        if path and path[0] not in self.crates:
            self.foreign_crates.add(path[0])
            return "::".join(path)
        return self.names.get(target, PRIVATE)

    def promises(self) -> Promises:
        promises = Promises()
        for path, target in self.exports:
            promises.add(f"{path} is {self.name(*target)}")
        for target, path in self.names.items():
            if item := self.item(target):
                Scope(self, target[0], promises).add_item(path, item)
        for name, crate in self.crates.items():
            for item in crate["index"].values():
                block = item["inner"].get("impl")
                if block and not block["is_negative"]:
                    Scope(self, name, promises).add_impl(block)
        return promises


@dataclass
class Scope:
    """Writes items and types as text. Generic parameters go by number, so that they can be renamed."""

    library: Library
    crate: str
    promises: Promises
    parameters: dict[str, str] = field(default_factory=dict)
    bounds: frozenset[str] = frozenset()

    def within(self, generics: Json, owner: str = "") -> "Scope":
        """The scope inside an item that has these generics."""
        inner = Scope(self.library, self.crate, self.promises, dict(self.parameters))
        for place, parameter in enumerate(generics["params"]):
            if "lifetime" in parameter["kind"]:
                inner.parameters[parameter["name"]] = f"'{owner}{place}"
            elif parameter["name"] == INFERRED:
                inner.parameters[INFERRED] = ""
            else:
                count = sum(name[0] != "'" and name not in ("Self", INFERRED) for name in inner.parameters)
                inner.parameters[parameter["name"]] = f"T{count}"
        inner.bounds = self.bounds.union(inner.conditions(generics))
        return inner

    def conditions(self, generics: Json) -> Iterator[str]:
        bounded: list[tuple[str, list[Json]]] = []
        for parameter in generics["params"]:
            name, [(kind, detail)] = self.parameters[parameter["name"]], parameter["kind"].items()
            if kind == "type":
                bounded.append((name, detail["bounds"]))
            elif kind == "const":
                yield f"const {name}: {self.text(detail['type'])}"
            else:
                yield from (f"{name}: {self.text(longer)}" for longer in detail["outlives"])
        declared = {name for name, _ in bounded}
        for predicate in generics["where_predicates"]:
            if bound := predicate.get("bound_predicate"):
                bounded.append((self.text(bound["type"]), bound["bounds"]))
            else:
                yield self.text(predicate)
        written = {(name, self.text(bound)) for name, bounds in bounded for bound in bounds}
        yield from (f"{name}: {bound}" for name, bound in written if not bound.startswith("?"))
        unsized = {name for name, bound in written if bound.startswith("?")}
        yield from (f"{name}: core::marker::Sized" for name in declared - unsized if name)

    def text(self, node: Any) -> str:
        """A type, a bound or a part of one. Rare forms come out ugly, but whole."""
        match node:
            case None:
                return ""
            case str():
                return self.parameters.get(node, node)
            case list():
                return ", ".join(map(self.text, node))
            case {"id": number, "args": arguments}:
                return self.library.name(self.crate, number) + self.text(arguments)
            case {"angle_bracketed": {"args": arguments, "constraints": constraints}}:
                # A lifetime that is left out and one written '_ are the same.
                shown = [one for one in arguments + constraints if one != {"lifetime": "'_"} and self.text(one)]
                return f"<{self.text(shown)}>" if shown else ""
            case {"borrowed_ref": {"lifetime": lifetime, "is_mutable": is_mutable, "type": target}}:
                return "&" + (self.text(lifetime) + " " if lifetime else "") + "mut " * is_mutable + self.text(target)
            case {"raw_pointer": {"is_mutable": is_mutable, "type": target}}:
                return ("*mut " if is_mutable else "*const ") + self.text(target)
            case {"trait_bound": {"trait": trait, "modifier": modifier}}:
                return "?" * (modifier == "maybe") + self.text(trait)
            case {"impl_trait": bounds}:
                return "impl " + " + ".join(sorted(map(self.text, bounds)))
            case {"tuple": members}:
                return f"({self.text(members)})"
            case {"slice": element}:
                return f"[{self.text(element)}]"
            case {"inputs": [[str(), _], *_] as inputs, "output": output}:
                return f"({self.text([argument for _, argument in inputs])}) -> {self.text(output) or '()'}"
            case dict() if len(node) == 1:
                [(kind, inner)] = node.items()
                is_plain = kind in ("resolved_path", "generic", "primitive", "type", "lifetime")
                return self.text(inner) if is_plain else f"{kind}({self.text(inner)})"
            case dict():
                return ", ".join(f"{key}={self.text(value)}" for key, value in node.items() if value)
        return str(node)

    def members(self, numbers: list[int | None]) -> list[Json]:
        """Less those that are private or hidden."""
        return [item for number in numbers if number is not None and (item := self.library.item((self.crate, number)))]

    def promise(self, statement: str, *conditions: str) -> None:
        self.promises.add(statement, self.bounds.union(conditions))

    def add_item(self, path: str, item: Json) -> None:
        [(kind, detail)] = item["inner"].items()
        generics = detail.get("generics") if isinstance(detail, dict) else None
        scope = self.within(generics) if generics else self
        is_closed = "non_exhaustive" not in item["attrs"]
        if generics and kind != "function":
            scope.add_parameters(path, generics["params"])
        for attribute in item["attrs"]:
            if isinstance(attribute, dict) and "repr" in attribute:
                scope.promise(f"{path} has {scope.text(attribute)}")
        match kind:
            case "function":
                scope.add_function(path, detail)
            case "struct" | "variant":
                scope.add_fields(f"{kind} {path}", path, detail["kind"], is_closed)
            case "enum":
                scope.add_variants(path, detail, is_closed)
            case "trait":
                scope.add_trait(path, detail)
            case "struct_field":
                scope.promise(f"field {path}: {scope.text(detail)}")
            case "constant" | "assoc_const" | "static" | "type_alias" | "assoc_type":
                scope.promise(f"{kind} {path}: {scope.text(detail['type'] or detail['bounds'])}")
            case "module" | "macro" | "proc_macro":
                scope.promise(f"{kind} {path}")
            case _:
                raise NotImplementedError(f"{path} is a {kind}, which this check does not know")

    def add_parameters(self, path: str, parameters: list[Json]) -> None:
        defaults = {self.text(one["name"]): next(iter(one["kind"].values())).get("default") for one in parameters}
        self.promise(f"{path} takes its parameters", *(name for name, default in defaults.items() if not default))
        for name, default in defaults.items():
            self.promise(f"{path} has the parameter {name}" + (f" = {self.text(default)}" if default else ""))

    def add_function(self, path: str, function: Json) -> None:
        header, signature = function["header"], function["sig"]
        takes_self = any(name == "self" for name, _ in signature["inputs"])
        inputs = "self: " * takes_self + self.text([argument for _, argument in signature["inputs"]])
        # A caller may write these out.
        named = sum(
            "const" in one["kind"] or not one["kind"].get("type", {}).get("is_synthetic", True)
            for one in function["generics"]["params"]
        )
        # With no other to write out, no caller has a list that the inferred one would spoil.
        is_only_inferred = named == 1 and any(one["name"] == INFERRED for one in function["generics"]["params"])
        generics = f"<{', '.join('_' * named)}>" if named and not is_only_inferred else ""
        output = self.text(signature["output"]) or "()"
        statement = f"{'async ' * header['is_async']}fn {path}{generics}({inputs}) -> {output}"
        self.promise(statement, *["unsafe"] * header["is_unsafe"])
        if header["is_const"]:
            self.promise(f"fn {path} is const")

    def add_fields(self, title: str, path: str, shape: Json | str, is_closed: bool) -> None:
        self.promise(title)
        form, detail = next(iter(shape.items())) if isinstance(shape, dict) else ("unit", [])
        numbers = detail["fields"] if isinstance(detail, dict) else detail
        is_whole = not detail["has_stripped_fields"] if isinstance(detail, dict) else None not in detail
        fields = self.members(numbers)
        for one in fields:
            self.add_item(f"{path}.{one['name']}", one)
        if is_closed and is_whole:
            self.promise(f"writing out the {form} {title}", *(f"the field {one['name']}" for one in fields))

    def add_variants(self, path: str, enum: Json, is_closed: bool) -> None:
        variants = self.members(enum["variants"])
        is_numbered = all(one["inner"]["variant"]["kind"] == "plain" for one in variants)
        number = -1
        for variant in variants:
            self.add_item(f"{path}::{variant['name']}", variant)
            given = variant["inner"]["variant"]["discriminant"]
            number = int(given["value"]) if given else number + 1
            if is_numbered:
                self.promise(f"{path}::{variant['name']} as isize == {number}")
        if is_closed and not enum["has_stripped_variants"]:
            self.promise(f"matching all of {path}", *(f"the variant {one['name']}" for one in variants))

    def add_trait(self, path: str, trait: Json) -> None:
        supertraits, members = list(map(self.text, trait["bounds"])), self.members(trait["items"])
        for supertrait in supertraits:
            if PRIVATE not in supertrait:
                self.promise(f"trait {path}: {supertrait}")
        if trait["is_dyn_compatible"]:
            self.promise(f"dyn {path}")
        required = []
        for member in members:
            self.add_item(f"{path}::{member['name']}", member)
            [(kind, detail)] = member["inner"].items()
            if not detail[{"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[kind]]:
                required.append(member["name"])
        # A trait that shows nothing to implement has it hidden, unless it is a marker for unsafe code.
        if not any(PRIVATE in one for one in supertraits) and (required or trait["is_unsafe"]):
            self.promise(f"implementing {path}", *supertraits, *required, *["unsafe"] * trait["is_unsafe"])

    def add_impl(self, block: Json) -> None:
        scope = self.within(block["generics"], "impl")
        trait = scope.text(block["trait"])
        # `impl<'a> Type<'a>` and `impl Type<'_>` are for the same type.
        target = re.sub(r"<'impl\d+(, 'impl\d+)*>|'impl\d+,? ", "", scope.text(block["for"]))
        if PRIVATE in target + trait or trait in IGNORED_TRAITS:
            return
        # Rustdoc shows the impls of a sealed trait only through a blanket impl, and without their bounds.
        if trait.startswith(tuple(self.library.crates)) and "resolved_path" in block["for"]:
            self.promise(f"{target.partition('<')[0]} implements {trait}")
        if block["blanket_impl"] or any(PRIVATE in bound for bound in scope.bounds):
            return
        scope.parameters["Self"] = target
        if trait:
            scope.promise(f"impl {trait} for {target}")
        for member in scope.members(block["items"]):
            if not trait:
                scope.add_item(f"{target}::{member['name']}", member)
            elif "assoc_type" in member["inner"]:
                scope.add_item(f"<{target} as {trait}>::{member['name']}", member)
