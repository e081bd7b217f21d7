# Positional, default and named arguments, a closure, and built-ins.
def add(a, b):
    return a + b

def scale(x, factor = 2, offset = 0):
    return x * factor + offset

def adder(n):
    return lambda x: x + n

def main():
    total = 0
    next = adder(1)
    for i in range(1500000):
        total = add(total, scale(i, offset = 1)) % 1000003
        total = max(next(total), len("abc"))
    print(total)

main()
