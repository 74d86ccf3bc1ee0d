"""Implements `asset_pack`."""

load(":archive.bzl", "write_archive")
load(":packer.bzl", "new_params", "run_packer")
load(":providers.bzl", "AssetPackInfo")
load(":sources.bzl", "check_packages", "merge_sources", "package_path")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

# The value of each attribute that leaves its key to the packer's default.
_UNSET = {
    "allow_empty": False,
    "dedup": True,
    "exclude": [],
    "include": [],
    "level": -1,
    "max_size": "",
    "min_gain": -1,
    "names": "",
    "prefix": "",
    "timestamp": "",
}

def _as_strings(value):
    return value if type(value) == "list" else [str(value)]

def _asset_pack_impl(ctx):
    if ctx.outputs.out.extension not in ("fores", "vfs"):
        fail("out is %r. End it in .fores or .vfs, which chooses the format." % ctx.outputs.out.basename)
    sources = merge_sources(ctx)
    check_packages(sources.packages, "srcs")

    keys = {key: getattr(ctx.attr, key) for key, unset in _UNSET.items() if getattr(ctx.attr, key) != unset}
    keys |= {"dir": ctx.attr.dir, "format": ctx.outputs.out.extension, "generated": True}
    settings = ctx.actions.declare_file(ctx.label.name + ".settings.json")
    run_packer(
        ctx,
        "attributes",
        new_params(ctx, pack = ctx.outputs.out.basename, keys = json.encode({key: _as_strings(value) for key, value in keys.items()})),
        inputs = [],
        output = settings,
        mnemonic = "AssetSettings",
        progress_message = "Reading the settings of %{label}",
    )
    return write_archive(ctx, settings, package_path(ctx.label), sources.groups)

asset_pack = rule(
    implementation = _asset_pack_impl,
    doc = """Builds one archive without a manifest.

A file keeps its path from this package. Files from elsewhere go through `asset_files`.""",
    attrs = {
        "allow_empty": attr.bool(doc = "Whether `srcs`, or a pattern of `include`, may give no file."),
        "dedup": attr.bool(default = True, doc = "`.fores`: whether files with equal bytes share one payload."),
        "dir": attr.string(default = ".", doc = "The folder, from this package, whose tree becomes the archive's root."),
        "exclude": attr.string_list(doc = "Patterns of files to leave out, as in the manifest."),
        "include": attr.string_list(doc = "Patterns of files to take, as in the manifest."),
        "level": attr.int(default = -1, doc = "`.fores`: the compression level, 0 to 9. -1 gives the manifest's default."),
        "max_size": attr.string(doc = "The size, such as `500 MiB`, above which the build fails."),
        "min_gain": attr.int(default = -1, doc = "`.fores`: the percentage that compression must save. -1 gives the manifest's default."),
        "names": attr.string(doc = "`strict` or `force`, as in the manifest."),
        "out": attr.output(mandatory = True, doc = "The archive. Its extension, `.fores` or `.vfs`, chooses the format."),
        "prefix": attr.string(doc = "A folder in the archive to put the tree under."),
        "shards": attr.int(default = 1, doc = "`.fores`: the number of actions that compress it."),
        "srcs": attr.label_list(allow_files = True, doc = "Files, tree artifacts, `asset_folder` and `asset_files`."),
        "timestamp": attr.string(doc = "`.vfs`: the time of every entry, in RFC 3339."),
    },
    provides = [AssetPackInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
