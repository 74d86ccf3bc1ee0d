"""Implements `asset_folder`."""

load(":glob.bzl", "glob_folders")
load(":providers.bzl", "AssetSourcesInfo")
load(":sources.bzl", "file_group", "merge_sources", "package_path")

visibility("//rules/...")

def _folder_impl(ctx):
    nested = merge_sources(ctx)
    groups = [file_group(ctx.label, depset(ctx.files.globbed), within = package_path(ctx.label))] + nested.groups
    own = {package_path(ctx.label): [package_path(ctx.label, sub) for sub in ctx.attr.subpackages]}
    return [
        DefaultInfo(files = depset(transitive = [group.files for group in groups])),
        AssetSourcesInfo(groups = groups, packages = own | nested.packages),
    ]

_folder = rule(
    implementation = _folder_impl,
    attrs = {
        "globbed": attr.label_list(allow_files = True),
        "srcs": attr.label_list(providers = [AssetSourcesInfo]),
        "subpackages": attr.string_list(),
    },
)

def asset_folder(name, srcs = [], visibility = ["//visibility:public"], **kwargs):
    """Hands all files of this package to a pack in another.

    The pack fails to build unless it also gets each package below this one.

    Args:
      name: The target to list in the pack's `srcs`.
      srcs: The `asset_folder` targets of packages below this one, unless the pack lists them itself.
      visibility: Public by default, since the pack is always in another package.
      **kwargs: Common attributes.
    """
    _folder(name = name, srcs = srcs, visibility = visibility, **(glob_folders(["."]) | kwargs))
