# Nested loops, integer arithmetic and branches.
def main():
    total = 0
    for i in range(2000):
        for j in range(2000):
            if (i + j) % 3 == 0:
                total += i * j
            elif j & 1:
                total -= j // 7
    print(total)

main()
