# Floats, and integers beyond a machine word.
def main():
    x, area = 0.0, 0.0
    for _ in range(2000000):
        area += 4.0 / (1.0 + x * x) * 0.0000005
        x += 0.0000005
    state = 1
    for i in range(300000):
        state = (state * 6364136223846793005 + i) % (1 << 127)
    print(int(area * 1000), state)

main()
