def build(ctx):
    ctx.run(
        [ctx.host_tool("protoc"), "--cpp_out=" + ctx.gen_dir, "-Iprogram", "reapi.proto"],
        outputs = ["reapi.pb.cc", "reapi.pb.h"],
    )
