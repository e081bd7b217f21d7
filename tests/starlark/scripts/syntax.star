# Literals, precedence, and what the parser and the resolver refuse.
check([0x1F, 0o17, 0b101, 0, 1.5e3, .5, 2.], [31, 15, 5, 0, 1500.0, 0.5, 2.0])
check("\101\x42\u0043\U00000044\119", "ABCD\t9")
check(r"\n\\", "\\n\\\\")
check(r"\"", '"')
check("""a"b""c
d""", 'a"b""c\nd')
check(list(b"\377é".elems()), [255, 195, 169])
check(rb"\x", b"\\x")
größe = 1; check(größe, 1);
check(1 + 2 * 3 << 1 | 1, 15)
check(-2 * -3 % 4, 2)
check(not 1 == 2 and 3 not in [3] or "last", "last")
check(1 if 0 else 2 if 0 else 3, 3)
check(0or 1, 1)
check([x for x in [0, 1, 2] if x if x != 2], [1])
check({(1, 2): 3}[1, 2], 3)

x = 012  # error: cannot start with 0
x = 0o8  # error: malformed number
x = 1e999  # error: too large for a float
x = "\q"  # error: unknown escape
x = "\xff"  # error: not ASCII
x = b"\400"  # error: more than a byte
x = "\ud800"  # error: no Unicode code point
x = "\u12"  # error: needs 4 hexadecimal digits
x = "open  # error: never closed
x = $  # error: unexpected character "$"
x = 1 < 2 < 3  # error: cannot be chained
x = 2 ** 3  # error: found '**'
x = ["a" "b"]  # error: expected ']'
x = 1,  # error: expected an expression
x = [y for y in 1, 2]  # error: expected ']'
x = [1][]  # error: expected an expression
while True: pass  # error: reserved word
len(1) = 2  # error: cannot assign
[][:] = []  # error: cannot assign
a, b += 1, 2  # error: only one target
def f(a = 1, b): pass  # error: required parameter cannot follow
def f(*): pass  # error: bare *
def f(*a, *b): pass  # error: only one *
def f(**a, b): pass  # error: no parameter may follow
def f(a, *a): pass  # error: two parameters named 'a'
dict(a = 1, 2)  # error: positional argument cannot follow a named
dict(*[], a = 1)  # error: named argument cannot follow *args
dict(**{}, **{})  # error: **kwargs cannot follow **kwargs
dict(a = 1, a = 2)  # error: 'a' is given twice
load("a.star")  # error: at least one name
load("a.star", "_x")  # error: cannot load '_x'
load("a.star", "a b")  # error: needs a name
load("a.star", "größe")  # error: already bound on line 10
größe = 2  # error: already bound on line 10
größe += 1  # error: only inside a function
if True: pass  # error: only inside a function
for x in []: pass  # error: only inside a function
return  # error: only inside a function

def never_called():
    nowhere()  # error: 'nowhere' is not defined
    break  # error: only inside a loop
    load("a.star", "x")  # error: not allowed inside a function
    for _ in []:
        def inner(): continue  # error: only inside a loop
