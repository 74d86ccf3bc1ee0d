"""Makes tree artifacts for the tests."""

def _tree_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run_shell(outputs = [folder], command = "cd $1 && " + ctx.attr.command, arguments = [folder.path])
    return [DefaultInfo(files = depset([folder]))]

tree = rule(
    implementation = _tree_impl,
    doc = "A tree artifact that a shell command fills.",
    attrs = {"command": attr.string()},
)
