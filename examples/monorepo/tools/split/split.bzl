"""A generated-asset step, whose output files are not known in advance."""

def _split_table_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run(
        executable = ctx.executable._split,
        arguments = [ctx.actions.args().add_all([ctx.file.src, folder], expand_directories = False)],
        inputs = [ctx.file.src],
        outputs = [folder],
        mnemonic = "SplitTable",
    )
    return [DefaultInfo(files = depset([folder]))]

split_table = rule(
    implementation = _split_table_impl,
    doc = "Makes a folder with one file for each key of a JSON object.",
    attrs = {
        "src": attr.label(mandatory = True, allow_single_file = [".json"]),
        "_split": attr.label(default = "//tools/split", executable = True, cfg = "exec"),
    },
)
