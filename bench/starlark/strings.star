# What a build script does with paths and flags.
def main():
    total = 0
    text = ""
    for i in range(300000):
        path = "src/module%d/file_%s.c" % (i % 100, i)
        parts = path.split("/")
        stem = parts[-1].removesuffix(".c").replace("_", "-").upper()
        flag = "-D{}={}".format(stem, len(parts)) + " -I" + "/".join(parts[:2])
        if flag.startswith("-D") and "module7" in flag:
            total += flag.find("=")
        text += stem[:2].strip()
    print(total, len(text))

main()
