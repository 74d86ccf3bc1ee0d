"""Implements `asset_folder`."""

load(":glob.bzl", "GLOB_ATTRS", "glob_folders")
load(":providers.bzl", "AssetSourcesInfo")
load(":sources.bzl", "globbed_sources", "merge_sources")

visibility("//rules/...")

def _folder_impl(ctx):
    sources = merge_sources(ctx.label, ctx.attr.srcs, globbed_sources(ctx))
    return [DefaultInfo(files = depset(transitive = [group.files for group in sources.groups])), sources]

_folder = rule(
    implementation = _folder_impl,
    attrs = GLOB_ATTRS | {"srcs": attr.label_list(providers = [AssetSourcesInfo])},
    provides = [AssetSourcesInfo],
)

def asset_folder(name, srcs = [], visibility = ["//visibility:public"], **kwargs):
    """Hands all files of this package to a pack in another.

    Args:
      name: The target to list in the pack's `srcs`.
      srcs: The `asset_folder` of each package below, unless the pack lists it.
      visibility: Public by default.
      **kwargs: Common attributes.
    """
    _folder(name = name, srcs = srcs, visibility = visibility, **(glob_folders(["."]) | kwargs))
