"""Implements `asset_files`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":glob.bzl", "GLOB_ATTRS", "files_among")
load(":groups.bzl", "file_group")
load(":providers.bzl", "AssetSourcesInfo")
load(":sources.bzl", "check_packages", "hidden_files", "merge_sources", "places_files")

visibility("//rules/...")

def _asset_files_impl(ctx):
    files = {ctx.label.package: []}
    hidden = {ctx.label.package: hidden_files(ctx, ctx.files.srcs) if ctx.attr.on_disk else []}
    for src in ctx.attr.srcs:
        if places_files(src):
            fail("%s has already placed its files. List it in the pack's srcs instead." % src.label)
        files.setdefault(src.label.package, []).append(src[DefaultInfo].files)
        for group in src[AssetSourcesInfo].groups if AssetSourcesInfo in src else []:
            hidden.setdefault(src.label.package, []).extend(group.hidden)
    check_packages(merge_sources(ctx.label, ctx.attr.srcs).packages, "srcs")

    groups = [
        file_group(
            ctx.label,
            depset(transitive = files[package]),
            hidden = hidden.get(package, []),
            strip = paths.join(package, ctx.attr.strip_prefix).lstrip("/"),
            dir = ctx.attr.dir,
        )
        for package in files
    ]
    return [
        DefaultInfo(files = depset(transitive = [group.files for group in groups])),
        AssetSourcesInfo(groups = groups, packages = {}),
    ]

_asset_files = rule(
    implementation = _asset_files_impl,
    attrs = {
        "dir": attr.string(),
        "on_disk": GLOB_ATTRS["on_disk"],
        "srcs": attr.label_list(allow_files = True),
        "strip_prefix": attr.string(),
    },
    provides = [AssetSourcesInfo],
)

def asset_files(name, srcs = [], dir = "", strip_prefix = "", **kwargs):
    """Gives files another place, so that a pack can take them.

    With `strip_prefix = "svg"` and `dir = "art/icons"`, the file `svg/key.svg` is packed as if it were `art/icons/key.svg`.
    A file's path is counted from the package of its label in `srcs`.

    Args:
      name: The target to list in the pack's `srcs`.
      srcs: Files, tree artifacts and `asset_folder` targets.
      dir: The folder to put them in, relative to the manifest or, for an `asset_pack`, to its package.
      strip_prefix: The folders to drop from the start of every path. With a leading `/`, they are counted from the root of the file's repository.
      **kwargs: Common attributes.
    """
    _asset_files(name = name, srcs = srcs, dir = dir, strip_prefix = strip_prefix, on_disk = files_among(srcs), **kwargs)
