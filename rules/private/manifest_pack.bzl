"""The rule behind each pack of an `asset_packs` call."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":archive.bzl", "write_archive")
load(":base.bzl", "BASE_ATTRS")
load(":glob.bzl", "GLOB_ATTRS")
load(":providers.bzl", "AssetPackInfo", "ManifestInfo", "PackSettingsInfo")
load(":sources.bzl", "check_inside", "check_packages", "check_related", "globbed_sources", "merge_sources", "narrow_groups", "package_path")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

def _check_listed(groups, where):
    """Refuses checked-in files and directories in `srcs` that the globs have found already."""
    listed = {
        file.short_path: True
        for group in groups
        if not group.package and not group.placing
        for file in group.files.to_list()
        if file.is_source
    }
    if not listed:
        return
    globbed = {file.short_path: True for group in groups if group.package for file in group.files.to_list()}

    # The packer refuses a source directory too, but no sandbox can be set up for one that holds another input.
    for parent in {paths.dirname(path): True for path in globbed}:
        names = parent.split("/")
        for directory in ["/".join(names[:depth + 1]) for depth in range(len(names))]:
            if directory in listed:
                fail("%s is a directory, and asset_packs globs its files already. Take it out of srcs." % directory)

    # Whoever lists some of the files expects the others to stay out.
    twice = [path for path in listed if path in globbed]
    others = [path for path in globbed if path not in listed]
    if twice and others:
        fail(("{} is in {}, but every file of the folders in packs is packed, {} too. Take it out of srcs. " +
              "To choose among checked-in files, write a select() of folders in packs, or of manifests.").format(twice[0], where, others[-1]))

def _manifest_pack_impl(ctx):
    archive = ctx.outputs.out.basename
    where = "srcs[%r]" % archive
    manifest = ctx.attr.settings[ManifestInfo].manifest
    base = paths.normalize(paths.dirname(manifest.short_path) or ".")
    if ctx.attr.globbed_from and base != package_path(ctx.label, ctx.attr.globbed_from):
        fail("The manifest's label stands for %s, in another folder. Name that file, or write a select() of files in manifest itself." % manifest.short_path)
    folders = [paths.normalize(paths.join(base, folder)) for folder in ctx.attr.folders]
    exclude = [paths.normalize(paths.join(base, pattern)) for pattern in ctx.attr.exclude]

    sources = merge_sources(ctx.label, ctx.attr.srcs, globbed_sources(ctx))
    check_packages(sources.packages, where, folders)
    check_inside(sources.packages, where, folders)
    if "packs" not in ctx.attr.selected:
        check_related(ctx.attr.srcs, where, folders)
    groups = narrow_groups(sources.groups, folders, exclude + [manifest.short_path])
    _check_listed(groups, where)

    return write_archive(
        ctx,
        ctx.attr.settings[ManifestInfo].settings[archive],
        groups,
        attribute = where,
        base = base,
        exclude = ctx.attr.exclude,
        plain = ctx.attr.folders,
        selected = ctx.attr.selected,
    )

manifest_pack = rule(
    implementation = _manifest_pack_impl,
    doc = "Builds one archive that a manifest describes.",
    attrs = BASE_ATTRS | GLOB_ATTRS | {
        "exclude": attr.string_list(doc = "The patterns of files that are not to be inputs, from the manifest."),
        "folders": attr.string_list(doc = "The pack's folders, from the manifest."),
        "globbed_from": attr.string(doc = "Where the macro took the manifest to be, unless it globbed the whole package."),
        "out": attr.output(mandatory = True, doc = "The archive."),
        "selected": attr.string_list(doc = "Those of `manifest` and `packs` that are a `select()`."),
        "settings": attr.label(mandatory = True, providers = [ManifestInfo], doc = "The call's `manifest_settings`."),
        "shards": attr.int(doc = "The number of actions that compress."),
        "srcs": attr.label_list(allow_files = True, doc = "The files that no glob finds."),
    },
    provides = [AssetPackInfo, PackSettingsInfo],
    toolchains = [TOOLCHAIN_TYPE],
)
