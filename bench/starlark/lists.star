# A sieve, comprehensions, slices and sorting.
def main():
    size = 1000000
    sieve = [True] * size
    primes = []
    for i in range(2, size):
        if sieve[i]:
            primes.append(i)
            for j in range(i * i, size, i):
                sieve[j] = False
    total = 0
    for round in range(5):
        pairs = [((p * 7919 + round) % 10007, p) for p in primes]
        ordered = sorted(pairs, key = lambda pair: pair[0])
        names = sorted([str(key) for key, _ in pairs[::2]])
        for index, (key, p) in enumerate(ordered):
            total += index * key % p
        total += len(names[0])
    print(total)

main()
