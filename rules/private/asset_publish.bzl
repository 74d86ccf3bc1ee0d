"""Implements `asset_publish`."""

load(":packer.bzl", "new_params", "run_packer")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

def _asset_publish_impl(ctx):
    if ctx.attr.number < 0:
        fail("`number` must be 1 or more")
    site = ctx.actions.declare_directory(ctx.label.name)
    params = new_params(ctx, archive = ctx.files.packs, number = str(ctx.attr.number))
    for release in ctx.attr.previous:
        params.add_all(release[DefaultInfo].files, format_each = "previous=%s")
        params.add("previous=")  # ends the files of one release
    run_packer(
        ctx,
        "publish",
        params,
        inputs = ctx.files.packs + ctx.files.previous,
        output = site,
        mnemonic = "AssetPublish",
        progress_message = "Publishing %{label}",
        threads = 2,
    )
    return [DefaultInfo(files = depset([site]), runfiles = ctx.runfiles([site]))]

asset_publish = rule(
    implementation = _asset_publish_impl,
    doc = "Builds the folder `NAME`, to upload to a static host, as `packer publish` does.",
    attrs = {
        "number": attr.int(doc = "The release's number. By default one more than the highest previous one."),
        "packs": attr.label_list(mandatory = True, allow_files = True, doc = "The archives, and their index if the game has one."),
        "previous": attr.label_list(allow_files = True, doc = "Published releases to make a delta from, each as one target with its `release.json` and archives."),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
