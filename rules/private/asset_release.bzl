"""Implements `asset_release`."""

load(":packer.bzl", "new_params", "run_packer")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

_CURE = "Keep the files that players got, and give those."

def _refuse_releases_impl(target, ctx):
    if ctx.rule.kind in ("asset_release", "asset_publish"):
        fail("`shipped` has {}, which is built anew and so need not be what players have. {}".format(target.label, _CURE))
    return []

_refuse_releases = aspect(
    implementation = _refuse_releases_impl,
    doc = "Finds a release among the shipped files, also behind a filegroup.",
    attr_aspects = ["srcs"],
)

def _asset_release_impl(ctx):
    today = {file: None for file in ctx.files.packs if not file.is_source}
    for file in ctx.files.shipped:
        if file in today:
            fail("`shipped` and `packs` both have {}, so players would never get its changes. {}".format(file.short_path, _CURE))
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

For each pack it holds a patch, a full replacement or nothing. It also holds the index that matches the result.
This serves one starting point, and only a game that reads patches from its own folder; `asset_publish` serves all.""",
    attrs = {
        "packs": attr.label_list(
            mandatory = True,
            allow_files = True,
            doc = "Today's archives. An index among them gives the order of the game's packs; without one, this list does.",
        ),
        "shipped": attr.label_list(
            mandatory = True,
            allow_files = True,
            aspects = [_refuse_releases],
            doc = """The archives and patches that players have, under their installed names. Of two files with one
name the later counts, so kept copies of earlier `asset_release` folders can follow the first release.""",
        ),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
