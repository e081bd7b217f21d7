point = struct(y = 2, x = [1], double = lambda n: 2 * n)
check([point.x, point.double(2), type(point), dir(point), hasattr(point, "z")], [[1], 4, "struct", ["double", "x", "y"], False])
check([str(struct(b = 1, a = "x")), struct(a = 1, b = 2) == struct(b = 2, a = 1), {struct(a = 1): 2}[struct(a = 1)]], ['struct(a = "x", b = 1)', True, 2])
point.z  # error: struct has no field or method 'z'
point.y = 3  # error: cannot assign to the field 'y'
point.y += 3  # error: cannot assign to the field 'y'
struct(1)  # error: too many positional arguments

check(json.encode({"b": (1, 2.0, None), "a": struct(t = True), "": range(1)}), '{"":[0],"a":{"t":true},"b":[1,2.0,null]}')
check(json.encode("\"\\\n\x01\x1fé" + "é"[:1]), '"\\"\\\\\\n\\u0001\\u001fé\ufffd"')
json.encode({1: 2})  # error: a key must be a string
json.encode(float("inf"))  # error: no infinity
json.encode([len])  # error: no value of type builtin_function_or_method

check(json.decode(' {"a": [1, -0.5e1, 1E2], "b": {}, "b": null} '), {"a": [1, -5.0, 100.0], "b": None})
check(json.decode("123456789012345678901234567890"), 123456789012345678901234567890)
check(json.decode('"\\ud83d\\ude00\\ud83d\\u0041\\/"'), "😀\ufffdA/")
check([json.decode("[", 1), json.decode("", default = None), json.decode("2", 1)], [1, None, 2])
json.decode("[1,]")  # error: expected a value at byte 3
json.decode('{"a": 1,}')  # error: expected a string at byte 8
json.decode("01")  # error: expected the end of the text
json.decode("1.")  # error: expected a digit
json.decode('"\n"')  # error: expected a closing quote
json.decode("1e999")  # error: a float can hold

check(json.indent('{"a":[1.50, [ ]],"b\\",":{}}', indent = " ", prefix = ">"), '{\n> "a": [\n>  1.50,\n>  []\n> ],\n> "b\\",": {}\n>}')
check(json.encode_indent([1]), "[\n\t1\n]")
json.indent("[")  # error: expected a value
