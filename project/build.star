def build(ctx):
    for rules in ctx.glob("script/standard/*.star"):
        ctx.beside_binary(rules)
