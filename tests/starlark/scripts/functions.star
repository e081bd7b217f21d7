def every_kind(a, b = 2, *rest, c, d = 4, **more):
    return a, b, rest, c, d, more

check(every_kind(1, c = 3), (1, 2, (), 3, 4, {}))
check(every_kind(1, 5, 6, z = 0, c = 3, *[7], **{"d": 8, "y": 9}), (1, 5, (6, 7), 3, 8, {"z": 0, "y": 9}))
check(every_kind(c = 3, a = 1, rest = 0), (1, 2, (), 3, 4, {"rest": 0}))
check((lambda *, key = 1: key)(key = 2), 2)
every_kind(1)  # error: 'c' is missing
every_kind(1, a = 1, c = 3)  # error: 'a' is given twice
every_kind(1, c = 3, **{"c": 3})  # error: 'c' is given twice
every_kind(**{1: 2})  # error: must be strings
every_kind(**[])  # error: must be a dict
every_kind(*1)  # error: not iterable
(lambda a: a)(1, 2)  # error: expected at most 1, got 2
(lambda a: a)(b = 1)  # error: no parameter 'b'
len(x = [])  # error: no parameter 'x'
len()  # error: expected 1, got 0
None()  # error: cannot be called
check([str(every_kind), str(lambda: 0), str(len)], ["<function every_kind>", "<function lambda>", "<built-in function len>"])
check(str("".join), "<built-in method join of string value>")

def shared_default(item, items = []):
    items.append(item)
    return list(items)

check([shared_default(1), shared_default(2)], [[1], [1, 2]])

def closures(start):
    def middle():
        return lambda: (start, late)
    get = middle()
    late = 1
    start += 10
    return get

check([f() for f in [closures(1), closures(2)]], [(11, 1), (12, 1)])
check([f() for f in [lambda: i for i in range(2)]], [1, 1])
check([fs[0]() for fs in [[lambda: i for i in [n]] for n in range(2)]], [0, 1])

def recursive(again):
    if again:
        recursive(False)  # error: recursive is called recursively

recursive(True)
check(shared_default(shared_default(3))[-1], [1, 2, 3])

def in_order():
    log = []
    def note(x):
        log.append(x)
        return x
    every_kind(note(1), c = note(2), *[note(3)], **{note("k"): note(4)})
    {note(5): note(6)}[note(5)] += note(7)
    return log

check(in_order(), [1, 2, 3, "k", 4, 5, 6, 5, 7])
fail("stop", 1, sep = ": ")  # error: stop: 1
