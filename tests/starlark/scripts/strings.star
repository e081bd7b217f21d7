check([len("é界😀"), "abc"[-1], "abcdef"[4:1:-2], "abc"[1 << 70:], "abc"[::-(1 << 70)]], [9, "c", "ec", "", "c"])
check(repr("a\"\\\n\0\x7fé" + "é"[:1]), '"a\\"\\\\\\n\\x00\\x7fé\\xc3"')
check(["ab" * 3, 0 * "ab", "" * (1 << 70)], ["ababab", "", ""])
check([hash("tenon"), hash("😀"), hash(b""), hash(b"a")], [110246588, 1772899, 2166136261, 3826002220])
"abc"[3]  # error: the index 3 is out of range for a length of 3
"abc"[::0]  # error: cannot be zero
"abc"["a":]  # error: must be an int or None
"abc".uper()  # error: string has no field or method 'uper'
[c for c in "abc"]  # error: not iterable
1 in "a"  # error: needs a string on its left

check("%s %r %d %o %x %X %%" % ("a", "a", -2.5, 8, -255, 1 << 64 | 255), 'a "a" -2 10 -ff 100000000000000FF %')
check("%e %E %f %g %G" % (1230, 0.5, 1.5, 3, 1e45), "1.230000e+03 5.000000E-01 1.500000 3.0 1E+45")
check(["%s" % [1], "%s" % ((1, 2),)], ["[1]", "(1, 2)"])
"%s %s" % [1, 2]  # error: too few values
"%s" % (1, 2)  # error: too many values
"%d" % True  # error: needs a number
"%5d" % 1  # error: unknown conversion %5
"%" % ()  # error: single %
check("{{{}}} {name} {}".format("a", [b"b"], name = None), '{a} None [b"b"]')
check("{1}{0}{1}".format("a", "b"), "bab")
"{} {0}".format(1)  # error: cannot be mixed
"{1}".format(1)  # error: no positional argument 1
"{x}".format()  # error: no argument named 'x'
"{:3}".format(1)  # error: must be a number or a name
"}".format()  # error: no partner

check(["abab".find("b", 2), "abab".rfind("a", 0, -2), "abab".find("c"), "ab".rindex(""), "aaa".count("aa"), "aé".count("")], [3, 0, -1, 2, 1, 3])
"ab".index("c")  # error: does not hold "c"
check(["aaa".replace("a", "bb", 2), "aé".replace("", "-"), "ab".replace("", "-", 1), "aa".replace("a", "")], ["bbbba", "-a-é-", "-ab", ""])
check([" a  b c ".split(), " a  b c ".split(None, 1), " a  b c ".rsplit(None, 1), " ".split()], [["a", "b", "c"], ["a", "b c "], [" a  b", "c"], []])
check(["a,,b".split(","), "aaa".rsplit("aa"), "".split(","), "a\u2003b".split()], [["a", "", "b"], ["a", ""], [""], ["a", "b"]])
"a".split("")  # error: the separator is empty
check(["a\r\nb\rc\n".splitlines(), "a\r\nb".splitlines(True)], [["a", "b", "c"], ["a\r\n", "b"]])
check(["a=b=c".partition("="), "a=b=c".rpartition("="), "a".rpartition("=")], [("a", "=", "b=c"), ("a=b", "=", "c"), ("", "", "a")])
check([" a ".lstrip(), " a ".rstrip(), "éaèé".strip("é"), " a".strip("")], ["a ", " a", "aè", " a"])
check(["a.c".endswith((".h", ".c")), "a.c".startswith(".", 1), "a.c".endswith("c", 0, 2)], [True, True, False])
check(["aab".removeprefix("a"), "abb".removesuffix("b"), "a".removesuffix("b")], ["ab", "ab", "a"])
check("-".join("abc".elems()), "a-b-c")
"".join(["a", 1])  # error: item 1 must be a string

check(["éДß".upper(), "ÉДA".lower(), "ǆa b-C".title(), "éA b".capitalize(), "é"[:1].upper()], ["ÉДß", "éдa", "ǅa B-C", "Éa b", "é"[:1]])
check(["界a".isalpha(), "٣1".isdigit(), "a1".isalnum(), "\u00a0".isspace(), "é1".islower(), "É1".isupper(), "ǅa B".istitle()], [True] * 7)
check(["".isalpha(), "a ".isalnum(), "1".islower(), "AB".istitle(), "a".istitle()], [False] * 5)

check([b"ab"[0], b"abc"[1:], b"a" + b"b" * 2, 97 in b"a", b"b" in b"abc", b"a" < b"b", b"a" == "a"], [97, b"bc", b"abb", True, True, True, False])
check([bytes("é"), bytes("é"[:1]), bytes([0, 255]), str(b"a\xff")], [b"\xc3\xa9", b"\xef\xbf\xbd", b"\x00\xff", "a\ufffd"])
check([type(b"".elems()), repr("a".elems())], ["bytes.elems", '"a".elems()'])
bytes([256])  # error: from 0 to 255
bytes(1)  # error: not int
b"a" + "a"  # error: cannot apply + to bytes and string
