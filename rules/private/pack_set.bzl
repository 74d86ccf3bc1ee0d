"""The rule that gathers the packs of an `asset_packs` call."""

load(":formats.bzl", "format_of")
load(":packer.bzl", "new_params", "run_packer")
load(":providers.bzl", "AssetPackInfo", "PackSettingsInfo")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

def _index(ctx, archives):
    # Only the manifest knows which packs the index covers, so all are inputs.
    archives = [archive for archive in archives if format_of(archive.basename).takes_patches]
    run_packer(
        ctx,
        "index",
        new_params(ctx, manifest = ctx.file.manifest, archive = archives),
        inputs = [ctx.file.manifest] + archives,
        output = ctx.outputs.index,
        mnemonic = "AssetIndex",
        progress_message = "Indexing %{label}",
    )
    return ctx.outputs.index

def _report(ctx, archives, settings):
    report = ctx.actions.declare_file(ctx.label.name + ".html")
    run_packer(
        ctx,
        "report",
        new_params(ctx, archive = archives, settings = settings),
        inputs = archives + settings,
        output = report,
        mnemonic = "AssetReport",
        progress_message = "Writing %{output}",
    )
    return report

def _pack_set_impl(ctx):
    packs = [pack[PackSettingsInfo] for pack in ctx.attr.packs]
    archives = [pack.archive for pack in packs]
    index = _index(ctx, archives) if ctx.outputs.index else None
    files = archives + ([index] if index else [])
    return [
        DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files)),
        OutputGroupInfo(
            listing = depset(transitive = [pack[OutputGroupInfo].listing for pack in ctx.attr.packs]),
            report = depset([_report(ctx, archives, [pack.settings for pack in packs])]),
        ),
        AssetPackInfo(archives = depset(archives), index = index),
    ]

pack_set = rule(
    implementation = _pack_set_impl,
    doc = "All archives of a manifest, and its index.",
    attrs = {
        "index": attr.output(doc = "The index, if the manifest has one."),
        "manifest": attr.label(mandatory = True, allow_single_file = True, doc = "The manifest."),
        "packs": attr.label_list(providers = [PackSettingsInfo], doc = "Its packs."),
    },
    provides = [AssetPackInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
