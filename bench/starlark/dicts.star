# Counting, lookups and removal, with string, int and tuple keys.
def main():
    words = ["word%d" % i for i in range(5000)]
    counts = {}
    total = 0
    for round in range(200):
        for word in words:
            counts[word] = counts.get(word, 0) + 1
        squares = {i: i * i for i in range(2000)}
        for key, value in squares.items():
            if key + round in squares:
                total += value
        grid = {}
        for i in range(1000):
            grid[i % 50, i // 50] = i
        for i in range(1000):
            total += grid.pop((i % 50, i // 50))
    print(total, len(counts))

main()
