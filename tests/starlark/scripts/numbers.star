largest = (1 << 63) - 1
least = -largest - 1
check([str(largest + 1), str(least - 1)], ["9223372036854775808", "-9223372036854775809"])
check([-least, least // -1, abs(least), least * -1], [1 << 63] * 4)
check([least % -1, (largest + 1) - 1], [0, largest])
check([7 // 2, -7 // 2, 7 // -2, 7 % -2, -7 % 2], [3, -4, -4, -1, 1])
check([-1 >> 100, 1 >> (1 << 70), 0 << (1 << 70), ~0, -(1 << 64) >> 64], [-1, 0, 0, -1, -1])
check(str(100000000000000000000 * 100000000000000000000), "1" + "0" * 40)
1 // 0  # error: division by zero
1.0 % 0  # error: division by zero
1 / 0.0  # error: division by zero
1 << -1  # error: negative count
1.0 & 1  # error: cannot apply & to float and int
~1.0  # error: cannot apply ~ to float
True + 1  # error: cannot apply + to bool and int
1 < "1"  # error: no order between int and string

inf = float("inf")
nan = float("NaN")
check([1 / 2, 4 / 2, 7.0 // 2, -7.5 % 2, 7.5 % -2, 1 + 0.5], [0.5, 2.0, 3.0, 0.5, -0.5, 1.5])
check([str(x) for x in [1.0, -0.0, 0.1, 1200.0, 1.2e12, 1e45, 1e-5, inf, -inf, nan]], ["1.0", "-0.0", "0.1", "1200.0", "1.2e+12", "1e+45", "1e-05", "+inf", "-inf", "nan"])
check(sorted([nan, 1 << 2000, inf, 0.5, -inf, 1]), [-inf, 0.5, 1, 1 << 2000, inf, nan])
check([nan == nan, 0.0 == -0.0, 1 == 1.0, True == 1, (1 << 53) + 1 == float((1 << 53) + 1)], [True, True, True, False, False])
check([largest < float(largest), least == float(least), -1 < -0.5, 0 > -0.5], [True] * 4)
check({1: "a", 1 << 70: "b", nan: "c"} | {1.0: "x", float(1 << 70): "y", -nan: "z"}, {1: "x", 1 << 70: "y", nan: "z"})
check([float("-Infinity"), float("+.5e1"), float("1e-999"), float(True), float()], [-inf, 5.0, 0.0, 1.0, 0.0])
float("1e999")  # error: not a number that a float can hold
float(" 1")  # error: not a number
float("--1")  # error: not a number
float(1 << 1024)  # error: too large for a float

check([int(-2.9), int(1e20), int(True), int("-0x1f", 16), int("0b1", 16), int("z", base = 36), int("0o17", 0)], [-2, 100000000000000000000, 1, -31, 177, 35, 15])
int(nan)  # error: cannot make an int of NaN
int("")  # error: not an integer in base 10
int("010", 0)  # error: not an integer
int("1", 37)  # error: from 2 to 36
int(1.0, 10)  # error: only a string
