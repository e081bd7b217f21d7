def build(ctx):
    for script in ctx.glob("gdb/*.py"):
        ctx.beside_binary(script)
