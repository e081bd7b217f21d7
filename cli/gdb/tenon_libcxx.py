"""gdb's printers for the types of the bundled libc++ 20.

They read members and call no function, so they also work on a core file. Elements are read only as gdb asks
for them, so a variable that has yet to be constructed costs no more than `set print elements` allows.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

import gdb

Children = Iterable[tuple[str, gdb.Value]]

TEMPLATE = re.compile(r"std::__1::(\w+)<.*>")


class Text:
    """A value that is shown as one text, or as another value."""

    def __init__(self, shown: object, hint: str | None = None) -> None:
        self._shown = shown
        self._hint = hint

    def to_string(self) -> object:
        return self._shown

    def display_hint(self) -> str | None:
        return self._hint


class Parts(Text):
    """A value with children, which gdb may ask for several times."""

    def __init__(self, title: str | None, children: Callable[[], Children], hint: str | None = None) -> None:
        super().__init__(title, hint)
        self.children = children


def numbered(values: Iterable[gdb.Value]) -> Children:
    return ((f"[{index}]", value) for index, value in enumerate(values))


def counted(name: str, size: int) -> str:
    return f"{name} with {size} element{'' if size == 1 else 's'}"


def sequence(title: str, values: Callable[[], Iterable[gdb.Value]]) -> Text:
    return Parts(title, lambda: numbered(values()), "array")


def contiguous(title: str, first: gdb.Value, size: int) -> Text:
    return sequence(title, lambda: (first[index] for index in range(size)))


def has_field(value: gdb.Value, name: str) -> bool:
    return any(field.name == name for field in value.type.strip_typedefs().fields())


# Strings.


def characters(first: gdb.Value, size: int) -> Text:
    if size == 0:
        return Text("", "string")
    if first.type.strip_typedefs().code == gdb.TYPE_CODE_ARRAY:
        if first.address is None:  # it is in a register, or is the result of a call
            return Text(first.string(length=size, errors="replace"), "string")
        first = first[0].address
    # gdb 13 crashes on a lazy string whose characters have a typedef as their type.
    plain = first.type.strip_typedefs().target().strip_typedefs().unqualified()
    return Text(first.cast(plain.pointer()).lazy_string(length=size), "string")


def string(_name: str, value: gdb.Value) -> Text:
    short = value["__rep_"]["__s"]
    form = value["__rep_"]["__l"] if short["__is_long_"] else short
    return characters(form["__data_"], int(form["__size_"]))


def string_view(_name: str, value: gdb.Value) -> Text:
    return characters(value["__data_"], int(value["__size_"]))


# Sequences.


def bit_vector(value: gdb.Value) -> Text:
    words, size = value["__begin_"], int(value["__size_"])
    width = 8 * words.dereference().type.sizeof
    return sequence(
        f"std::vector<bool> of length {size}, capacity {int(value['__cap_']) * width}",
        lambda: (gdb.Value(bool(int(words[bit // width]) >> bit % width & 1)) for bit in range(size)),
    )


def vector(name: str, value: gdb.Value) -> Text:
    if has_field(value, "__size_"):
        return bit_vector(value)
    first = value["__begin_"]
    size = int(value["__end_"] - first)
    return contiguous(f"{name} of length {size}, capacity {int(value['__cap_'] - first)}", first, size)


def array(name: str, value: gdb.Value) -> Text:
    size = int(value.type.template_argument(1))
    return contiguous(f"{name} of length {size}", value["__elems_"] if size else value, size)


def span(name: str, value: gdb.Value) -> Text:
    size = int(value["__size_"] if has_field(value, "__size_") else value.type.template_argument(1))
    return contiguous(f"{name} of length {size}", value["__data_"], size)


def deque(name: str, value: gdb.Value) -> Text:
    blocks, start, size = value["__map_"]["__begin_"], int(value["__start_"]), int(value["__size_"])
    element = value.type.template_argument(0).sizeof
    block = 4096 // element if element < 256 else 16
    return sequence(
        counted(name, size), lambda: (blocks[at // block][at % block] for at in range(start, start + size))
    )


def node_pointer(container: gdb.Value) -> gdb.Type:
    """The links have the type of a node's base, and only the allocator names the whole node."""
    return container["__node_alloc_"].type.strip_typedefs().template_argument(0).pointer()


def chained(container: gdb.Value, head: gdb.Value) -> Iterator[gdb.Value]:
    for _ in range(int(container["__size_"])):
        head = head["__next_"]
        yield head.cast(node_pointer(container))["__value_"]


def linked_list(name: str, value: gdb.Value) -> Text:
    return sequence(counted(name, int(value["__size_"])), lambda: chained(value, value["__end_"]))


def forward_list(name: str, value: gdb.Value) -> Text:
    first = value["__before_begin_"]["__next_"]

    def values() -> Iterator[gdb.Value]:
        seen = set()
        node = first
        while node and int(node) not in seen:
            seen.add(int(node))
            yield node["__value_"]
            node = node["__next_"]

    return sequence(name if first else f"empty {name}", values)


def adaptor(name: str, value: gdb.Value) -> Text:
    inner = printer_for(value["c"])
    if isinstance(inner, Parts):
        return Parts(f"{name} wrapping {inner.to_string()}", inner.children, inner.display_hint())
    return Parts(name, lambda: [("c", value["c"])])


# Sets and maps.

DEEPEST_TREE = 128  # a red-black tree is never deeper, so such a path is a loop in garbage


def in_order(tree: gdb.Value) -> Iterator[gdb.Value]:
    pointer = node_pointer(tree)
    node = tree["__end_node_"]["__left_"]
    above: list[gdb.Value] = []
    for _ in range(int(tree["__size_"])):
        while node and len(above) < DEEPEST_TREE:
            above.append(node)
            node = node["__left_"]
        if node or not above:
            return
        node = above.pop()
        yield node.cast(pointer)["__value_"]
        node = node["__right_"]


def associative(name: str, size: gdb.Value, values: Callable[[], Iterable[gdb.Value]]) -> Text:
    title = counted(name, int(size))
    if name.endswith("set"):
        return sequence(title, values)
    return Parts(
        title,
        lambda: numbered(entry["__cc_"][half] for entry in values() for half in ("first", "second")),
        "map",
    )


def ordered(name: str, value: gdb.Value) -> Text:
    tree = value["__tree_"]
    return associative(name, tree["__size_"], lambda: in_order(tree))


def unordered(name: str, value: gdb.Value) -> Text:
    table = value["__table_"]
    return associative(name, table["__size_"], lambda: chained(table, table["__first_node_"]))


# Types that hold a few values.


def pair(_name: str, value: gdb.Value) -> Text:
    return Parts(None, lambda: ((half, value[half]) for half in ("first", "second")))


def tuple_of(name: str, value: gdb.Value) -> Text:
    if not has_field(value, "__base_"):
        return Text(f"empty {name}")
    base = value["__base_"]
    leaves = [base[field] for field in base.type.strip_typedefs().fields() if field.is_base_class]
    # An element of an empty class is its leaf's base.
    return Parts(f"{name} containing", lambda: numbered(leaf[leaf.type.fields()[0]] for leaf in leaves))


def optional(name: str, value: gdb.Value) -> Text:
    if not value["__engaged_"]:
        return Text(f"{name} [no value]")
    return Parts(name, lambda: [("value", value["__val_"])])


def variant(name: str, value: gdb.Value) -> Text:
    held = value["__impl_"]
    index, rest = int(held["__index"]), held["__data"]
    for _ in range(index):
        if not has_field(rest, "__tail"):
            break
        rest = rest["__tail"]
    if not has_field(rest, "__head"):
        return Text(f"{name} [no value]")
    return Parts(f"{name} [index {index}]", lambda: [("value", rest["__head"]["__value"])])


# Smart pointers. Their one child is the pointer, since what they own may own them in turn.


def unique_ptr(name: str, value: gdb.Value) -> Text:
    return Parts(name, lambda: [("get()", value["__ptr_"])])


def shared_ptr(name: str, value: gdb.Value) -> Text:
    state = "empty"
    if value["__cntrl_"]:
        # The control block's type is only declared. After its table of functions come the two counts, each
        # less one, and the owners together hold one weak reference.
        counts = value["__cntrl_"].cast(gdb.lookup_type("long").pointer())
        owners, weak = int(counts[1]) + 1, int(counts[2]) + 1
        state = f"use count {owners}, weak count {weak - 1}" if owners else f"expired, weak count {weak}"
    return Parts(f"{name} ({state})", lambda: [("get()", value["__ptr_"])])


PRINTERS: dict[str, Callable[[str, gdb.Value], Text]] = {
    "basic_string": string,
    "basic_string_view": string_view,
    "vector": vector,
    "array": array,
    "span": span,
    "deque": deque,
    "list": linked_list,
    "forward_list": forward_list,
    **dict.fromkeys(("stack", "queue", "priority_queue"), adaptor),
    **dict.fromkeys(("map", "multimap", "set", "multiset"), ordered),
    **dict.fromkeys(
        ("unordered_map", "unordered_multimap", "unordered_set", "unordered_multiset"), unordered
    ),
    "pair": pair,
    "tuple": tuple_of,
    "optional": optional,
    "variant": variant,
    "unique_ptr": unique_ptr,
    **dict.fromkeys(("shared_ptr", "weak_ptr"), shared_ptr),
}


def printer_for(value: gdb.Value) -> Text | None:
    try:
        if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        plain = value.type.strip_typedefs().unqualified()
        match = TEMPLATE.fullmatch(plain.tag or "")
        if match is None or match[1] not in PRINTERS:
            return None
        return PRINTERS[match[1]](f"std::{match[1]}", value.cast(plain))
    except (gdb.error, RuntimeError):
        # It was optimised away, or is of another libc++. gdb shows what members there are.
        return None


class Lookup:
    """What `info pretty-printer` lists, and `disable pretty-printer` turns off."""

    name = "tenon-libc++"
    enabled = True

    def __call__(self, value: gdb.Value) -> Text | None:
        return printer_for(value)


def register() -> None:
    others = [each for each in gdb.pretty_printers if getattr(each, "name", "") != Lookup.name]
    gdb.pretty_printers[:] = [Lookup(), *others]
