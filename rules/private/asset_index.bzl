"""Implements `asset_index`."""

load(":packer.bzl", "new_params", "run_packer")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

def _asset_index_impl(ctx):
    index = ctx.outputs.out or ctx.actions.declare_file(ctx.label.name + ".foindex")
    archives = [file for file in ctx.files.packs if file.extension == "fores"]
    if not archives:
        fail("packs has no .fores archive, and an index covers no other kind.")
    run_packer(
        ctx,
        "index",
        new_params(ctx, archive = archives),
        inputs = archives,
        output = index,
        mnemonic = "AssetIndex",
        progress_message = "Indexing %{label}",
    )
    return [DefaultInfo(files = depset([index]), runfiles = ctx.runfiles([index]))]

asset_index = rule(
    implementation = _asset_index_impl,
    doc = "Builds a `.foindex` over `.fores` archives. For the packs of one manifest, use its `index` instead.",
    attrs = {
        "out": attr.output(doc = "The index. By default `NAME.foindex`; the engine reads `Resources.foindex`."),
        "packs": attr.label_list(
            mandatory = True,
            allow_files = [".fores"],
            doc = "The archives in the game's order: later ones win.",
        ),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
