"""SQLite's canonical tree has no parser, opcodes or sqlite3.h: three C programs and four Tcl scripts write them."""

def build(ctx):
    lemon, mkkeywordhash, mksourceid = [
        ctx.tool(name, sources = ["@sqlite/tool/%s.c" % name])
        for name in ["lemon", "mkkeywordhash", "mksourceid"]
    ]
    tclsh = ctx.host_tool("tclsh")

    template = ctx.vendor_dir("sqlite") + "/tool/lempar.c"
    ctx.run(
        [lemon, "-q", "-T" + template, "-d" + ctx.gen_dir, "@sqlite/src/parse.y"],
        outputs = ["parse.c", "parse.h"],
    )
    ctx.run([mkkeywordhash], stdout = "keywordhash.h")

    ctx.run([ctx.host_tool("cat"), "@gen/parse.h", "@sqlite/src/vdbe.c"], stdout = "opcodes.in")
    ctx.run([tclsh, "@sqlite/tool/mkopcodeh.tcl"], stdin = "@gen/opcodes.in", stdout = "opcodes.h")
    ctx.run([tclsh, "@sqlite/tool/mkopcodec.tcl", "@gen/opcodes.h"], stdout = "opcodes.c")

    # This script looks for mksourceid in its working folder.
    ctx.run(
        [tclsh, "@sqlite/tool/mksqlite3h.tcl", "@sqlite"],
        inputs = [mksourceid],
        cwd = "@gen",
        stdout = "include/sqlite3.h",
    )
    ctx.run([tclsh, "@sqlite/tool/mkshellc.tcl"], stdout = "shell.c")
