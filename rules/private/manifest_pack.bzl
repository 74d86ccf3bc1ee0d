"""The rule behind each pack of an `asset_packs` call."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":archive.bzl", "write_archive")
load(":packer.bzl", "new_params", "run_packer")
load(":providers.bzl", "AssetPackInfo", "PackSettingsInfo")
load(":sources.bzl", "check_packages", "file_group", "merge_sources", "package_path")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

# The packer refuses a source directory too, but no sandbox can be set up for one
# that holds another input.
def _refuse_directories(srcs, globbed):
    files = [src[DefaultInfo].files_to_run.executable for src in srcs]
    listed = {file.path: file for file in files if file and file.is_source}
    for parent in {file.dirname: True for file in globbed} if listed else []:
        names = parent.split("/")
        for depth in range(len(names)):
            directory = listed.get("/".join(names[:depth + 1]))
            if directory:
                fail("%s is a directory, and asset_packs globs its files already. Take it out of srcs." % directory.short_path)

def _manifest_pack_impl(ctx):
    archive = ctx.outputs.out.basename
    base = paths.normalize(paths.dirname(ctx.file.manifest.short_path) or ".")
    _refuse_directories(ctx.attr.srcs, ctx.files.globbed)
    sources = merge_sources(ctx)
    check_packages(
        sources.packages | {package_path(ctx.label): [package_path(ctx.label, sub) for sub in ctx.attr.subpackages]},
        "srcs[%r]" % archive,
        [paths.normalize(paths.join(base, folder)) for folder in ctx.attr.folders],
    )

    settings = ctx.actions.declare_file(ctx.label.name + ".settings.json")
    run_packer(
        ctx,
        "settings",
        new_params(
            ctx,
            manifest = ctx.file.manifest,
            base = base,
            pack = archive,
            plain = ctx.attr.folders,
            exclude = ctx.attr.exclude,
            declared = ctx.attr.declared,
        ),
        inputs = [ctx.file.manifest],
        output = settings,
        mnemonic = "AssetSettings",
        progress_message = "Reading the settings of %{label}",
    )
    globbed = file_group(ctx.label, depset(ctx.files.globbed))
    return write_archive(ctx, settings, base, [globbed] + sources.groups)

manifest_pack = rule(
    implementation = _manifest_pack_impl,
    doc = "Builds one archive that a manifest describes.",
    attrs = {
        "declared": attr.string_list(doc = "The file names of all archives of the call, and of its index."),
        "exclude": attr.string_list(doc = "The patterns that were left out of `globbed`."),
        "folders": attr.string_list(doc = "The folders that were globbed, from the manifest."),
        "globbed": attr.label_list(allow_files = True, doc = "Their files."),
        "manifest": attr.label(mandatory = True, allow_single_file = True, doc = "The manifest."),
        "out": attr.output(mandatory = True, doc = "The archive."),
        "shards": attr.int(doc = "The number of actions that compress."),
        "srcs": attr.label_list(allow_files = True, doc = "The files that no glob finds."),
        "subpackages": attr.string_list(doc = "The packages at which that glob stopped."),
    },
    provides = [AssetPackInfo, PackSettingsInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
