def build(ctx):
    # The bytes that a flasher writes to the chip.
    ctx.run(
        [ctx.c_env()["OBJCOPY"], "-O", "binary", ctx.program("firmware"), "@gen/firmware.bin"],
        outputs = ["firmware.bin"],
        publish = True,
    )
