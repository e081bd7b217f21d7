def unbound(flag):
    if flag:
        a = 1
    for b in []:
        c = b
    _ = flag and d
    a  # error: 'a' is used before it is assigned
    b  # error: 'b' is used before it is assigned
    c += 1  # error: 'c' is used before it is assigned
    d  # error: 'd' is used before it is assigned
    (lambda: d)()  # error: 'd' is used before it is assigned
    later  # error: 'later' is used before it is assigned
    [0 for n in [0, 1] for _ in [0 for _ in [1] for _ in (z if n else [1]) for z in [[1]]]]  # error: 'z' is used before
    d = 0

unbound(False)
later = 1

# Each right side reads the variable that it replaces.
def overwriting(x):
    x = 0 or x
    x = [x, x]
    x = [item + len(x) for item in x]
    x = {"a": x, "b": len(x)}
    x = (x["b"] and x) if x else None
    x, y = x["b"], x["a"]
    x, y = y, x
    x, x[0:1][0] = [x[0]], y
    [x] = x
    return x

check(overwriting(1), 3)

def strings_are_never_changed():
    a = "x" * 2
    a += "y"
    b = a
    keys = {a: 1}
    a += "z"
    a += a
    a += "!"
    c = a + "1"
    return a, b, c, keys, a in {"xxyzxxyz!": 0}

check(strings_are_never_changed(), ("xxyzxxyz!", "xxy", "xxyzxxyz!1", {"xxy": 1}, True))

def loops():
    seen = []
    for i, (j, k) in [(1, "ab".elems()), (2, [3, 4]), (3, (5, 6)), (4, (7, 8))]:
        if i == 2:
            continue
        elif i > 3 or not j:
            break
        for n in 1, 2:
            seen.append((i, k, n))
            break
    return seen

check(loops(), [(1, "b", 1), (3, 6, 1)])

def first(items):
    for item in items:
        items.append(0)  # error: cannot change a list while iterating
        items[0] = 0  # error: cannot change a list while iterating
        return item

def loops_let_go():
    items = [1]
    items.append(first(items))
    for _ in items:
        break
    items += [x for x in items]
    return items

check(loops_let_go(), [1, 1, 1, 1])

def branch(a, b):
    return [1 if a < b else 0, 1 if a <= b else 0, 1 if not (a >= b) else 0, 1 if a > b or a != b and a else 0]

check([branch(1, 2), branch(0, 0), branch("b", "a"), branch(0.0, float("nan"))], [[1, 1, 1, 1], [0, 1, 0, 0], [0, 0, 0, 1], [1, 1, 1, 0]])

p, q = 1, 2, 3  # error: too many values to unpack: expected 2, got 3
p, q = [1]  # error: too few values
p, q = "ab"  # error: not iterable
[] = ()
