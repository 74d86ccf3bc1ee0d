"""Implements `asset_packs`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":glob.bzl", "glob_folders")
load(":manifest_pack.bzl", "manifest_pack")
load(":pack_set.bzl", "pack_set")

visibility("//rules/...")

_INDEX = "Resources.foindex"

def _check_archives(packs, **by_archive):
    if not packs:
        fail("packs is empty. Name each pack of the manifest, as in packs = {\"Textures.fores\": [\"textures\"]}.")
    for archive, folders in packs.items():
        if "/" in archive or not archive.endswith((".fores", ".vfs")):
            fail("packs has the key %r. Write the archive's file name, which ends in .fores or .vfs." % archive)
        if type(folders) != "list":
            fail("packs[%r] is a %s. Write a list of folders; a select() belongs in srcs." % (archive, type(folders)))
    for attribute, values in by_archive.items():
        for archive in values:
            if archive not in packs:
                fail("%s has the key %r, which packs lacks. Write one of: %s." % (attribute, archive, ", ".join(packs)))

def asset_packs(
        name,
        packs,
        manifest = "pak.yaml",
        srcs = {},
        exclude = {},
        shards = {},
        index = False,
        target_prefix = "",
        out_dir = "",
        **kwargs):
    """Builds the archives that a manifest describes.

    Declares one target for each archive (`:Textures` for `Textures.fores`), and `name` for all of them.

    Args:
      name: The target with all archives and the index.
      packs: For each archive's file name, its folders as the manifest has them.
      manifest: The manifest, a file of this package.
      srcs: For an archive, the targets with what no glob here finds: generated files, `asset_folder` and
        `asset_files`. A value may be a `select()`.
      exclude: For an archive, `glob` patterns, from the manifest's folder, of files that are not to be inputs.
        The manifest must exclude them too.
      shards: For a `.fores` archive, the number of actions that compress it.
      index: Whether the manifest has an `index`. Adds `Resources.foindex`.
      target_prefix: Goes before the name of each archive's target.
      out_dir: The folder for the outputs, below the package's output folder.
      **kwargs: Common attributes, such as `visibility` and `tags`, for all targets.
    """
    _check_archives(packs, srcs = srcs, exclude = exclude, shards = shards)
    manifest = native.package_relative_label(manifest)
    if manifest != native.package_relative_label(":" + manifest.name):
        fail("The manifest %s is in another package, where this one cannot glob. Call asset_packs there." % manifest)
    base = paths.dirname(manifest.name)

    targets = []
    for archive, folders in packs.items():
        targets.append(target_prefix + archive.rpartition(".")[0])
        patterns = exclude.get(archive, [])
        found = glob_folders(
            [paths.join(base, folder) for folder in folders],
            exclude = [manifest.name] + [paths.normalize(paths.join(base, pattern)) for pattern in patterns],
        )
        manifest_pack(
            name = targets[-1],
            out = paths.join(out_dir, archive),
            manifest = manifest,
            declared = packs.keys() + ([_INDEX] if index else []),
            folders = folders,
            exclude = patterns,
            srcs = srcs.get(archive, []),
            shards = shards.get(archive, 1),
            **(found | kwargs)
        )
    pack_set(
        name = name,
        packs = [":" + target for target in targets],
        manifest = manifest,
        index = paths.join(out_dir, _INDEX) if index else None,
        **kwargs
    )
