"""The archives that a game loads beneath a pack."""

load(":formats.bzl", "FORMATS")

visibility("private")

BASE_ATTRS = {"base": attr.label_list(allow_files = True, doc = "The archives beneath the pack, and their patches.")}

_PATCHED = tuple(["." + row.name for row in FORMATS if row.takes_patches])

def with_patches(labels):
    """Adds the patch that lies beside a checked-in archive, since the game and the command read through it.

    Args:
      labels: The value of the attribute `base`. A `select()` cannot be looked into.

    Returns:
      Another value for it.
    """
    if type(labels) == "select":
        return labels
    if type(labels) != "list":
        fail("base has %r. Write a list, as in [%r]." % (labels, labels))
    paths = [label.removeprefix(":") for label in labels if type(label) == "string" and label.endswith(_PATCHED) and not label.startswith(("//", "@"))]
    patches = ["%s.patch.%s" % (stem, extension) for stem, _, extension in [path.rpartition(".") for path in paths]]
    unlisted = [patch for patch in patches if patch not in paths]
    return labels + (native.glob(unlisted, allow_empty = True) if unlisted else [])

def _base_lines(file):
    return ["base_archive=" + file.short_path, "base_archive_path=" + file.path]

def add_bases(ctx, params):
    """Tells the packer of a rule's BASE_ATTRS.

    Args:
      ctx: The rule's context.
      params: The result of `new_params`.

    Returns:
      A list of the files.
    """

    # An `asset_packs` call may have an index, which holds no files.
    files = [file for file in ctx.files.base if file.extension != "foindex"]
    params.add_all(files, map_each = _base_lines, expand_directories = False)
    return files
