"""The rule that reads the manifest of an `asset_packs` call, once for all its packs."""

load(":packer.bzl", "new_params", "run_packer")
load(":providers.bzl", "ManifestInfo")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

def _manifest_settings_impl(ctx):
    settings = {archive: ctx.actions.declare_file("%s/%s.json" % (ctx.label.name, archive)) for archive in ctx.attr.archives}
    run_packer(
        ctx,
        "settings",
        new_params(
            ctx,
            manifest = ctx.file.manifest,
            declared = ctx.attr.archives + ([ctx.attr.index] if ctx.attr.index else []),
            selected = ["manifest"] if ctx.attr.is_selected else [],
            settings = settings.values(),
        ),
        inputs = [ctx.file.manifest],
        outputs = settings.values(),
        mnemonic = "AssetSettings",
        progress_message = "Reading %{input}",
    )
    return [ManifestInfo(manifest = ctx.file.manifest, settings = settings)]

manifest_settings = rule(
    implementation = _manifest_settings_impl,
    doc = "Writes each pack's settings to a file of its own, so that a change to the manifest reruns only the packs that it is about.",
    attrs = {
        "archives": attr.string_list(doc = "The file names of all archives of the call."),
        "index": attr.string(doc = "The file name of the index, if the call has one."),
        "is_selected": attr.bool(doc = "Whether `manifest` is a `select()`."),
        "manifest": attr.label(mandatory = True, allow_single_file = True, doc = "The manifest."),
    },
    provides = [ManifestInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
