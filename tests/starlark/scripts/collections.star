def lists():
    a = [1, 2]
    alias = a
    a += (3,)
    a.extend(a)
    a.insert(-1, "x")
    a.insert(100, "y")
    a.remove(1)
    a[-1] = "z"
    check([a.pop(), a.pop(0), a.index(3, 1), alias], ["z", 2, 4, [3, 1, 2, "x", 3]])
    a.pop(-1)  # error: cannot be negative
    a.pop(5)  # error: out of range
    a.remove(9)  # error: does not hold 9
    a += "ab"  # error: cannot apply + to list and string
    a.clear()
    a.pop()  # error: the list is empty
    a.append(a)
    check([str(a), a == a], ["[[...]]", True])

lists()
check([[1, 2, 3][::-2], (1, 2, 3)[1:], [0] * 2, (1,) + (2,), str((1,))], [[3, 1], (2, 3), [0, 0], (1, 2), "(1,)"])
check([[1, 2] < [1, 3], (1,) < (1, 0), [None] <= [None], [1] == (1,)], [True, True, True, False])
(1,)[0] = 2  # error: cannot assign to an item
[None] < [1]  # error: no order

def dicts():
    d = dict([("b", 1), ["a", 2]], c = 3)
    alias = d
    d["b"] += 10
    d |= {"z": 0, "a": 5}
    d.update(d)
    d.update(None, y = 1)
    check([d.pop("c"), d.pop("c", 0), d.setdefault("a", 0), d.setdefault("n"), d.popitem(), d.get("q", 1)], [3, 0, 5, None, ("b", 11), 1])
    check([alias.keys(), d.values(), d.items()[0]], [["a", "z", "y", "n"], [5, 0, 1, None], ("a", 5)])
    for key in d:
        d[key] = 1  # error: cannot change a dict while iterating
    d["absent"]  # error: no key "absent"
    d[[]] = 1  # error: list is not hashable
    (1, {}) in d  # error: dict is not hashable
    d.clear()
    d.popitem()  # error: the dict is empty
    d[1] = d
    check(str(d), "{1: {...}}")

dicts()
check([{1: 2, 3: 4} == {3: 4, 1: 2}, {k % 2: k for k in range(4)}], [True, {0: 2, 1: 3}])
{1: 1, 1.0: 2}  # error: the key 1.0 is given twice
dict([(1, 2, 3)])  # error: is not a pair

def sets():
    s = set([3, 1, 3, 2])
    t = set([2, 4, 3])
    check([s | t, s & t, s - t, s ^ t], [set([3, 1, 2, 4]), set([3, 2]), set([1]), set([1, 4])])
    check([s.union([5], {6: 0}), s.intersection([1, 2], [2]), s.difference(), s.symmetric_difference([4, 4, 3])], [set([3, 1, 2, 5, 6]), set([2]), s, set([1, 2, 4])])
    check([s.issubset(range(5)), s.issuperset([1, 1]), s.isdisjoint([0]), s.issubset([1]), s == set([1, 2, 3])], [True, True, True, False, True])
    alias = s
    s -= set([1])
    s.add(7)
    s.discard(8)
    s.update([8], [9])
    s.difference_update([9])
    s.intersection_update(s)
    s.symmetric_difference_update([8, 0])
    check([s.pop(), str(alias)], [3, "set([2, 7, 0])"])
    s.remove(1)  # error: does not hold 1
    s | [1]  # error: cannot apply | to set and list
    s < t  # error: no order
    s ^= s
    check(str(alias), "set()")
    s.pop()  # error: the set is empty

sets()

huge = range(-(1 << 62), 1 << 62, 3)
check([len(huge), huge[-1], huge[-1] in huge, huge[-1] - 1 in huge], [3074457345618258603, (1 << 62) - 2, True, False])
check([list(range(10, 0, -3)[::-1]), 4 in range(10, 0, -3), 2.0 in range(3), range(0) == range(5, 1)], [[1, 4, 7, 10], True, True, True])
check([str(range(3)), str(range(1, 3)), str(range(0, 3, 2))], ["range(3)", "range(1, 3)", "range(0, 3, 2)"])
range(1, 2, 0)  # error: cannot be zero
range(1 << 64)  # error: 64 bits
"a" in range(1)  # error: needs a number
{range(1): 1}  # error: not hashable

check(sorted(["b", "a\0", "a", "abcdefghz", "abcdefgha", "é"]), ["a", "a\0", "abcdefgha", "abcdefghz", "b", "é"])
check(sorted([(1, "a"), (-1, "b"), (1, "c")], key = lambda p: p[0], reverse = True), [(1, "a"), (1, "c"), (-1, "b")])
check([min(3, 1, 2), max(["a", "b"], key = len), min([1, 1.0]), any([0, 1]), all([])], [1, "a", 1, True, True])
check([enumerate(["a"], 5), zip([1, 2], range(1 << 60)), reversed({1: 0, 2: 0})], [[(5, "a")], [(1, 0), (2, 1)], [2, 1]])
check([dir(b""), hasattr([], "pop"), getattr([], "x", 1), getattr("a", "upper")()], [["elems"], True, 1, "A"])
sorted([1, "a"])  # error: no order
max([])  # error: there are no items
len(1)  # error: has no length
