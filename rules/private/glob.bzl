"""Lists the files below folders of the current package."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":patterns.bzl", "contains", "matches")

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

# `packer build` keeps a record of each file that it writes in this folder beside it.
_RECORDS = ".packer-build"

_NOT_IN_LABELS = [":", "\\", "\t", "\r", "\n"]

def _is_litter(path):
    for name in path.lower().split("/"):
        if (name.startswith(_LITTER_STARTS) or name.endswith(_LITTER_ENDS)) and any([matches(pattern, name) for pattern in _LITTER]):
            return True
    return False

def _is_asset(path):
    return path.rpartition("/")[2] not in ("BUILD", "BUILD.bazel") and not _is_litter(path)

def _glob(patterns, **kwargs):
    # `glob` writes a name that starts with "@" as ":@name".
    return [path[1:] if path.startswith(":@") else path for path in native.glob(patterns, allow_empty = True, **kwargs)]

def _part_in_package(folder):
    package = native.package_name() or "."
    folder = paths.normalize(paths.join(package, folder))
    if contains(folder, package):
        return "."
    return folder.removeprefix(package + "/") if contains(package, folder) else None

def _patterns(folder):
    if folder != ".":
        return [folder + "/**"]
    if native.package_name():
        return ["**"]

    # At a repository's root, `**` would follow Bazel's links into its outputs.
    files = {name: True for name in _glob(["*"])}
    return ["*"] + [
        name + "/**"
        for name in _glob(["*"], exclude = ["bazel-*"], exclude_directories = 0)
        if name not in files and not _is_litter(name)
    ]

def _outputs_of_command(patterns):
    records = _glob([paths.join("" if pattern == "*" else pattern, _RECORDS, "*") for pattern in patterns])
    return {paths.join(paths.dirname(paths.dirname(record)), paths.basename(record)): True for record in records}

def _refuse_bad_names(files):
    joined = "".join(files)
    for character in _NOT_IN_LABELS:
        if character in joined:
            names = [paths.join(native.package_name(), path) for path in files if character in path]
            fail("Bazel cannot name a file with %r in its path. Rename: %s" % (character, ", ".join(names)))

# It declares no target.
# buildifier: disable=unnamed-macro
def glob_folders(folders, exclude = []):
    """Lists the files below some folders, without litter, and the packages that hide others.

    Args:
      folders: Paths from the package. Only what lies in the package is listed.
      exclude: Patterns, as for `glob`.

    Returns:
      The attributes `globbed`, a list of labels, and `subpackages`, the paths of the
      nearest packages that lie below a folder, at it or on the way to it.
    """
    files = {}
    subpackages = []
    for folder in folders:
        folder = _part_in_package(folder)
        if not folder:
            continue
        patterns = _patterns(folder)
        links = ["bazel-*"] if "*" in patterns else []
        names = folder.split("/")
        on_the_way = ["/".join(names[:end]) for end in range(1, len(names))]
        subpackages += native.subpackages(include = patterns + on_the_way, exclude = links, allow_empty = True)

        below = 0 if folder == "." else len(folder) + 1
        outputs = _outputs_of_command(patterns)
        for path in _glob(patterns, exclude = exclude):
            if _is_asset(path[below:]) and path not in outputs:
                files[path] = ":" + path if path.startswith("@") else path
    _refuse_bad_names(files.keys())
    return {"globbed": files.values(), "subpackages": subpackages}
