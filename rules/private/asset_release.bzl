"""Implements `asset_release`."""

load(":packer.bzl", "new_params", "run_packer")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

def _asset_release_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name)
    params = new_params(ctx, archive = ctx.files.packs)
    params.add_all(ctx.files.shipped, format_each = "shipped=%s")
    run_packer(
        ctx,
        "release",
        params,
        inputs = ctx.files.packs + ctx.files.shipped,
        output = folder,
        mnemonic = "AssetRelease",
        progress_message = "Making the release %{label}",
        threads = 2,
    )
    return [DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder]))]

asset_release = rule(
    implementation = _asset_release_impl,
    doc = """Builds the folder `NAME`, which takes players from the shipped files to today's packs when copied over them.

For each pack it holds a patch, a full replacement or nothing. It also holds the index that matches the result.""",
    attrs = {
        "packs": attr.label_list(
            mandatory = True,
            allow_files = [".foindex", ".fores", ".vfs"],
            doc = "Today's archives. An index among them gives the order of the game's packs; without one, this list does.",
        ),
        "shipped": attr.label_list(
            mandatory = True,
            allow_files = True,
            doc = """The archives and patches that players have, under their installed names. Of two files with one
name the later counts, so earlier `asset_release` folders can follow the first release.""",
        ),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
