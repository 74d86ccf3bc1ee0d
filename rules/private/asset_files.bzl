"""Implements `asset_files`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":providers.bzl", "AssetSourcesInfo")
load(":sources.bzl", "check_packages", "file_group", "merge_sources")

visibility("//rules/...")

def _asset_files_impl(ctx):
    sources = merge_sources(ctx)
    check_packages(sources.packages, "srcs")
    for group in sources.groups:
        if "dir" in group.placing:
            fail("%s has already placed its files. List it in the pack's srcs instead." % group.label)

    by_package = {}
    for src in ctx.attr.srcs:
        by_package.setdefault(src.label.package, []).append(src[DefaultInfo].files)
    groups = [
        file_group(ctx.label, depset(transitive = files), strip = paths.join(package, ctx.attr.strip_prefix).lstrip("/"), dir = ctx.attr.dir)
        for package, files in by_package.items()
    ]
    return [
        DefaultInfo(files = depset(transitive = [group.files for group in groups])),
        AssetSourcesInfo(groups = groups, packages = {}),
    ]

asset_files = rule(
    implementation = _asset_files_impl,
    doc = """Places files of other packages, other repositories and tree artifacts under a `generated` folder.

A file goes to `dir`, followed by its path from the package of its label in `srcs`, less `strip_prefix`.""",
    attrs = {
        "dir": attr.string(doc = "The folder to put them in: from the manifest, or from the package of an `asset_pack`."),
        "srcs": attr.label_list(allow_files = True, doc = "Files, tree artifacts and `asset_folder` targets."),
        "strip_prefix": attr.string(doc = """Folders to remove from the start of each path. With a leading `/`, paths
start at the root of the file's repository. A file outside the prefix is an error."""),
    },
)
