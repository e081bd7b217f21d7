def build(ctx):
    ctx.run([ctx.tool("tablegen:tablegen")], stdin = "constants.txt", stdout = "constants.inc")
