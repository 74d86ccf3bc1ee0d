"""Implements `asset_packs`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":base.bzl", "with_patches")
load(":glob.bzl", "glob_folders")
load(":manifest_pack.bzl", "manifest_pack")
load(":manifest_settings.bzl", "manifest_settings")
load(":pack_set.bzl", "pack_set")

visibility("//rules/...")

_INDEX = "Resources.foindex"

def _is_select(value):
    return type(value) == "select"

def _check_archives(packs, **by_archive):
    if not packs:
        fail("packs is empty. Name each pack of the manifest, as in packs = {\"Textures.zip\": [\"textures\"]}.")
    for archive, folders in packs.items():
        if "/" in archive or "." not in archive[1:]:
            fail("packs has the key %r. Write the archive's file name, with its extension." % archive)
        if type(folders) not in ("list", "select"):
            fail("packs[%r] is a %s. Write a list of folders." % (archive, type(folders)))
    for attribute, values in by_archive.items():
        for archive in values:
            if archive not in packs:
                fail("%s has the key %r, which packs lacks. Write one of: %s." % (attribute, archive, ", ".join(packs)))

def _refuse_selects(**attributes):
    for attribute, value in attributes.items():
        if _is_select(value):
            fail(("{} is a select(), but Bazel must know a call's outputs before it resolves one. Write the select() in manifest, or in an " +
                  "archive's entry of packs, srcs, exclude, shards or base. For other archives, write a second call with its own " +
                  "out_dir and target_prefix.").format(attribute))

def _glob(manifest, folders, exclude, outputs):
    if _is_select(manifest) or _is_select(folders):
        # A macro cannot look into a select(), so the rule picks from the whole package.
        return glob_folders(["."], outputs = outputs)
    base = paths.dirname(manifest.name)
    patterns = [] if _is_select(exclude) else [paths.normalize(paths.join(base, pattern)) for pattern in exclude]
    found = glob_folders([paths.join(base, folder) for folder in folders], [pattern for pattern in patterns if not pattern.startswith("../")], outputs)
    return found | {"globbed_from": base or "."}

def _base_labels(bases, targets):
    if type(bases) == "list":
        bases = [":" + targets[base] if base in targets else base for base in bases]
    return with_patches(bases)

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
        base = {},
        **kwargs):
    """Builds the archives that a manifest describes.

    Args:
      name: The target with all archives and the index.
      packs: For each archive's file name, all its folders, as the manifest has them.
      manifest: A file of this package.
      srcs: For an archive, the targets with files from elsewhere.
      exclude: For an archive, `glob` patterns for files whose edits should rerun nothing. They are relative to
        the manifest, which must exclude those files too.
      shards: For a compressed archive, the number of actions that compress it.
      index: Whether the manifest has an `index`. Adds `Resources.foindex`.
      target_prefix: Text to put before the name of each archive's target.
      out_dir: A folder for the outputs.
      base: For an archive, what the manifest gives as its `base`: keys of `packs`, and labels of other archives.
      **kwargs: Common attributes, for all targets.
    """
    _refuse_selects(packs = packs, srcs = srcs, exclude = exclude, shards = shards, base = base, index = index, target_prefix = target_prefix, out_dir = out_dir)
    _check_archives(packs, srcs = srcs, exclude = exclude, shards = shards, base = base)
    if not _is_select(manifest):
        manifest = native.package_relative_label(manifest)
        if manifest != native.package_relative_label(":" + manifest.name):
            fail("The manifest %s is in another package, where this one cannot glob. Call asset_packs there." % manifest)

    settings = name + ".settings"
    manifest_settings(
        name = settings,
        archives = packs.keys(),
        index = _INDEX if index else "",
        is_selected = _is_select(manifest),
        manifest = manifest,
        **(kwargs | {"visibility": ["//visibility:private"]})
    )
    outputs = [paths.join(out_dir, file_name) for file_name in packs.keys() + [_INDEX]]
    targets = {archive: target_prefix + archive.rpartition(".")[0] for archive in packs}
    for archive, folders in packs.items():
        patterns = exclude.get(archive, [])
        manifest_pack(
            name = targets[archive],
            out = paths.join(out_dir, archive),
            settings = ":" + settings,
            base = _base_labels(base.get(archive, []), targets),
            selected = [attribute for attribute, value in [("manifest", manifest), ("packs", folders)] if _is_select(value)],
            folders = folders,
            exclude = patterns,
            srcs = srcs.get(archive, []),
            shards = shards.get(archive, 1),
            **(_glob(manifest, folders, patterns, outputs) | kwargs)
        )
    pack_set(
        name = name,
        packs = [":" + target for target in targets.values()],
        manifest = manifest,
        index = paths.join(out_dir, _INDEX) if index else None,
        **kwargs
    )
