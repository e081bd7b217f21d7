def build(ctx):
    ctx.run([ctx.tool("tablegen:tablegen")], stdin = "lengths.txt", stdout = "lengths.inc")
