"""What cmake.star and configure.star share."""

def default_archives(name, archives):
    return ["lib/lib%s.a" % name] if archives == None else archives

def use_installed(ctx, output, archives, include, cxx):
    """Adds the headers and archives in the folder `output` to the package, and returns that folder."""
    ctx.native(include = [output + "/" + folder for folder in include])
    for archive in archives:
        ctx.link_archive(output + "/" + archive)
    if cxx:
        ctx.link_lib("stdc++")
    return output
