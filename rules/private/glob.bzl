"""Lists the files below folders of the current package."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":patterns.bzl", "contains", "matches")
load(":records.bzl", "RECORDS", "check_records")

visibility("private")

# The packer skips these too, and has the last word. Leaving them out here keeps
# them from being inputs, so that a new Thumbs.db costs no cache hit.
_LITTER = [
    "*~",
    ".#*",
    ".*.swo",
    ".*.swp",
    "._*",
    ".directory",
    ".ds_store",
    ".git",
    ".gitattributes",
    ".gitignore",
    ".gitkeep",
    ".gitmodules",
    ".hg",
    ".idea",
    ".packer-*",
    ".svn",
    ".vs",
    ".vscode",
    ".~lock.*",
    "__macosx",
    "desktop.ini",
    "ehthumbs.db",
    "thumbs.db",
    "~$*",
]

# Most names are cleared by these two alone.
_LITTER_STARTS = tuple([pattern.partition("*")[0] for pattern in _LITTER if not pattern.startswith("*")])
_LITTER_ENDS = tuple([pattern[1:] for pattern in _LITTER if pattern.startswith("*")])

_NOT_IN_LABELS = [":", "\\", "\t", "\r", "\n"]

def is_litter(path):
    """Tells the files that editors and systems leave behind from assets.

    Args:
      path: A relative path.

    Returns:
      Whether any name in it is litter.
    """
    for name in path.lower().split("/"):
        if (name.startswith(_LITTER_STARTS) or name.endswith(_LITTER_ENDS)) and any([matches(pattern, name) for pattern in _LITTER]):
            return True
    return False

def _is_asset(path):
    return path.rpartition("/")[2] not in ("BUILD", "BUILD.bazel") and not is_litter(path)

def _glob(patterns, **kwargs):
    # `glob` writes a name that starts with "@" as ":@name".
    return [path[1:] if path.startswith(":@") else path for path in native.glob(patterns, allow_empty = True, **kwargs)]

def _parts_in_package(folders):
    package = native.package_name() or "."
    parts = []
    for folder in folders:
        folder = paths.normalize(paths.join(package, folder))
        if contains(folder, package):
            parts.append(".")
        elif contains(package, folder):
            parts.append(folder if package == "." else folder.removeprefix(package + "/"))
    return parts

def _patterns(folder):
    if folder != ".":
        return [folder + "/**"]
    if native.package_name():
        return ["**"]

    # At a repository's root, `**` would follow Bazel's links into its outputs.
    files = {name: True for name in _glob(["*"])}
    return ["*"] + [name + "/**" for name in top_level() if name not in files]

def _outputs_of_command(patterns):
    records = _glob([paths.join("" if pattern == "*" else pattern, RECORDS, "*") for pattern in patterns])
    return {paths.join(paths.dirname(paths.dirname(record)), paths.basename(record)): True for record in records}

def _refuse_bad_names(files):
    joined = "".join(files)
    for character in _NOT_IN_LABELS:
        if character in joined:
            names = [paths.join(native.package_name(), path) for path in files if character in path]
            fail("Bazel cannot name a file with %r in its path. Rename: %s" % (character, ", ".join(names)))

# It declares no target.
# buildifier: disable=unnamed-macro
def packages_in(folders):
    """Lists the packages at which a glob of some folders stops.

    Args:
      folders: Paths from the package.

    Returns:
      The paths of the nearest packages that lie below a folder, at it or on the way to it.
    """
    packages = {}
    for folder in _parts_in_package(folders):
        patterns = _patterns(folder)
        names = folder.split("/")
        on_the_way = ["/".join(names[:end]) for end in range(1, len(names))]
        for package in native.subpackages(include = patterns + on_the_way, exclude = ["bazel-*"] if "*" in patterns else [], allow_empty = True):
            if contains(package, folder) or not is_litter(package.removeprefix(folder)):
                packages[package] = True
    return packages.keys()

def _assets_and_outputs(folders, exclude):
    assets, outputs = {}, {}
    for folder in _parts_in_package(folders):
        patterns = _patterns(folder)
        recorded = _outputs_of_command(patterns)
        below = 0 if folder == "." else len(folder) + 1
        found = [path for path in _glob(patterns, exclude = exclude) if _is_asset(path[below:])]
        assets |= {path: True for path in found if path not in recorded}
        outputs |= {path: True for path in found if path in recorded} if recorded else {}
    return assets.keys(), outputs.keys()

def files_in(folders, exclude = []):
    """Lists the files below some folders, without litter and without what `packer build` wrote.

    Args:
      folders: Paths from the package. Only what lies in the package is listed.
      exclude: Patterns, as for `glob`.

    Returns:
      Paths from the package.
    """
    return _assets_and_outputs(folders, exclude)[0]

def top_level():
    """Returns the names of the files and folders in the package's own folder, without litter."""
    return [name for name in _glob(["*"], exclude = ["bazel-*"], exclude_directories = 0) if _is_asset(name)]

def files_among(srcs):
    """Finds what may have come from the user's own `glob`.

    Args:
      srcs: The value of an attribute. A `select()` cannot be looked into.

    Returns:
      Those of the labels that are written as the path of a file that exists.
    """
    if type(srcs) != "list":
        return []
    written = [src.removeprefix(":") for src in srcs if type(src) == "string" and (src.startswith(":@") or not src.startswith((":", "//", "@")))]
    folders = {path.rpartition("/")[0]: True for path in written}
    patterns = [paths.join(folder, "*") for folder in folders if "?" not in folder and "**" not in folder]
    existing = {path: True for path in _glob(patterns)} if patterns else {}
    return [path for path in written if path in existing]

# It declares no target.
# buildifier: disable=unnamed-macro
def glob_folders(folders, exclude = [], outputs = []):
    """Returns the values of GLOB_ATTRS for the arguments of `files_in`.

    Args:
      folders: As for `files_in`.
      exclude: As for `files_in`.
      outputs: The paths of the outputs that the calling macro declares.

    Returns:
      A dict.
    """
    files, skipped = _assets_and_outputs(folders, exclude)
    _refuse_bad_names(files)
    return {
        "globbed": [":" + path if path.startswith("@") else path for path in files] + check_records(skipped, outputs),
        "on_disk": files,
        "subpackages": packages_in(folders),
    }

GLOB_ATTRS = {
    "globbed": attr.label_list(allow_files = True, doc = "The files that the macro's glob found, and the check of those that it skipped."),
    "on_disk": attr.string_list(doc = "The paths of files that are meant, whatever their labels lead to."),
    "subpackages": attr.string_list(doc = "The packages at which a glob stops."),
}
