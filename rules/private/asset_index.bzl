"""Implements `asset_index`."""

load(":formats.bzl", "format_of")
load(":packer.bzl", "new_params", "run_packer")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

def _counts(file):
    # The pack that is built into the game can have any format. The index starts after it.
    return format_of(file.basename).takes_patches or file.basename.rpartition(".")[0] == "Embedded"

def _asset_index_impl(ctx):
    index = ctx.outputs.out or ctx.actions.declare_file(ctx.label.name + ".foindex")
    for pack in ctx.attr.packs:
        if not any([_counts(file) for file in pack[DefaultInfo].files.to_list()]):
            fail("%s has no archive of a format that an index can cover. Take it out of packs." % pack.label)
    archives = [file for file in ctx.files.packs if _counts(file)]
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
    doc = "Builds an index over packs that share no manifest.",
    attrs = {
        "out": attr.output(doc = "The index. By default `NAME.foindex`; the engine reads `Resources.foindex`."),
        "packs": attr.label_list(
            mandatory = True,
            allow_empty = False,
            allow_files = True,
            doc = "The archives in the game's order: later ones win.",
        ),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
