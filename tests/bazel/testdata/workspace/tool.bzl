"""Makes tools for the tests, as Bazel 9 has no sh_binary of its own."""

def _tool_impl(ctx):
    script = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(script, "#!/bin/sh\n" + ctx.attr.command, is_executable = True)
    return [DefaultInfo(executable = script, runfiles = ctx.runfiles(ctx.files.data))]

tool = rule(
    implementation = _tool_impl,
    doc = "A shell script with runfiles.",
    attrs = {"command": attr.string(), "data": attr.label_list(allow_files = True)},
    executable = True,
)
