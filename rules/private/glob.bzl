"""Lists the files below folders of the current package."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":sources.bzl", "contains")

visibility("private")

# The packer skips these too, and has the last word. Leaving them out here keeps
# them from being inputs, so that a new Thumbs.db costs no cache hit.
_LITTER_NAMES = [".ds_store", ".git", ".gitattributes", ".gitignore", ".gitkeep", ".hg", ".svn", "desktop.ini", "thumbs.db"]
_LITTER_PREFIX = "._"

_NOT_IN_LABELS = [":", "\\", "\t", "\r", "\n"]

def _is_litter(path):
    if path.rpartition("/")[2] in ("BUILD", "BUILD.bazel"):
        return True
    for name in path.lower().split("/"):
        if name in _LITTER_NAMES or name.startswith(_LITTER_PREFIX):
            return True
    return False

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
    files = {name: True for name in native.glob(["*"], allow_empty = True)}
    return ["*"] + [
        name.removeprefix(":") + "/**"
        for name in native.glob(["*"], exclude = ["bazel-*"], exclude_directories = 0, allow_empty = True)
        if name not in files and not _is_litter(name)
    ]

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
        for label in native.glob(patterns, exclude = exclude, allow_empty = True):
            # `glob` writes a name that starts with "@" as ":@name".
            path = label[1:] if label.startswith(":@") else label
            if not _is_litter(path[below:]):
                files[path] = label
    _refuse_bad_names(files.keys())
    return {"globbed": files.values(), "subpackages": subpackages}
