"""Gathers a pack's files from its targets, in groups that are placed alike."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":groups.bzl", "file_group")
load(":patterns.bzl", "contains", "matches")
load(":pkg.bzl", "is_pkg_mapping", "pkg_groups")
load(":providers.bzl", "AssetSourcesInfo")

visibility("private")

def package_path(label, below = "."):
    """Returns a label's package, or a path from it, in the form of `File.short_path`."""
    return paths.normalize(paths.join("../" + label.repo_name if label.repo_name else "", label.package, below))

def package_prefix(label):
    """Returns what starts the `short_path` of each file in a label's package."""
    package = package_path(label)
    return "" if package == "." else package + "/"

def hidden_files(ctx, files):
    """Finds the files whose labels lead to a rule or an output of the same name.

    Args:
      ctx: The context of a rule with the attribute `on_disk`.
      files: What their labels gave.

    Returns:
      Their short paths.
    """
    prefix = package_prefix(ctx.label)
    found = {file.short_path: True for file in files if file.is_source}
    return [prefix + path for path in ctx.attr.on_disk if prefix + path not in found]

def globbed_sources(ctx):
    """Returns an AssetSourcesInfo for a rule's GLOB_ATTRS.

    Args:
      ctx: The rule's context.

    Returns:
      An AssetSourcesInfo with one group.
    """
    files = ctx.files.globbed
    hidden = hidden_files(ctx, files)
    package = package_path(ctx.label)
    if hidden:
        # The packer refuses these unless they are excluded. What hides them is no asset.
        meant = {package_path(ctx.label, path): True for path in ctx.attr.on_disk}
        files = [file for file in files if file.is_source and file.short_path in meant]
    return AssetSourcesInfo(
        groups = [file_group(ctx.label, depset(files), hidden = hidden, package = package)],
        packages = {package: [package_path(ctx.label, sub) for sub in ctx.attr.subpackages]},
    )

def places_files(target):
    """Returns whether a target gives its files other paths than their own."""
    return is_pkg_mapping(target) or AssetSourcesInfo in target and any([group.placing for group in target[AssetSourcesInfo].groups])

def merge_sources(label, targets, own = AssetSourcesInfo(groups = [], packages = {})):
    """Gathers the targets of an attribute such as `srcs`.

    Args:
      label: The target that has the attribute.
      targets: Its value.
      own: The result of `globbed_sources`, if the rule globs too.

    Returns:
      An AssetSourcesInfo.
    """
    plain = []
    groups = list(own.groups)
    packages = dict(own.packages)
    for target in targets:
        if AssetSourcesInfo in target:
            groups += target[AssetSourcesInfo].groups
            packages |= target[AssetSourcesInfo].packages
        elif is_pkg_mapping(target):
            groups += pkg_groups(target)
        else:
            plain.append(target[DefaultInfo].files)
    if plain:
        groups.append(file_group(label, depset(transitive = plain)))
    return AssetSourcesInfo(groups = groups, packages = packages)

def _overlap(folder, other):
    return contains(folder, other) or contains(other, folder)

def narrow_groups(groups, folders, exclude = []):
    """Cuts what was globbed down to the files that a pack can take, so that no other reruns it.

    Args:
      groups: The results of `file_group`.
      folders: The pack's folders, as results of `package_path`.
      exclude: Patterns for short paths, as for `glob`.

    Returns:
      A list of groups.
    """
    inside = tuple(["" if folder == "." else folder + "/" for folder in folders])
    starts = tuple([pattern.partition("*")[0] for pattern in exclude])
    ends = tuple([pattern.rpartition("*")[2].lstrip("/") for pattern in exclude])

    def is_taken(path):
        may_match = path.startswith(starts) and path.endswith(ends)
        return path.startswith(inside) and not (may_match and any([matches(pattern, path) for pattern in exclude]))

    return [
        file_group(
            group.label,
            depset([file for file in group.files.to_list() if is_taken(file.short_path)]),
            hidden = [path for path in group.hidden if is_taken(path)],
            package = group.package,
        ) if group.package else group
        for group in groups
    ]

def missing_packages(packages, folders = None):
    """Lists the packages that can hold files of some folders, and are not handed in.

    Args:
      packages: As in AssetSourcesInfo.
      folders: The results of `package_path`, or None for everything below the packages.

    Returns:
      Their paths.
    """
    return {
        sub: True
        for subs in packages.values()
        for sub in subs
        if sub not in packages and (folders == None or any([_overlap(folder, sub) for folder in folders]))
    }.keys()

def _describe_missing(package, where):
    label = "//" + (package.split("/", 2)[2] if package.startswith("../") else package)
    return ("{0} is a package of its own, so its files would be left out. Write asset_folder(name = \"asset_folder\") " +
            "in its BUILD file and add \"{0}:asset_folder\" to {1}, or delete that BUILD file.").format(label, where)

def check_packages(packages, where, folders = None):
    """Fails if there are `missing_packages`.

    Args:
      packages: As for `missing_packages`.
      where: The attribute that the message tells the user to add to.
      folders: As for `missing_packages`.
    """
    missing = missing_packages(packages, folders)
    if missing:
        fail("\n".join([_describe_missing(package, where) for package in missing]))

def check_related(targets, where, folders):
    """Fails for an `asset_folder` that has nothing in any of the folders, and so would add nothing.

    Args:
      targets: The value of an attribute.
      where: Its name.
      folders: The results of `package_path`.
    """
    for target in targets:
        packages = target[AssetSourcesInfo].packages if AssetSourcesInfo in target else {}
        if packages and not any([_overlap(package, folder) for package in packages for folder in folders]):
            fail("%s is under none of the pack's folders (%s). Place it with asset_files, or take it out of %s." % (target.label, ", ".join(folders), where))

def check_inside(packages, where, folders):
    """Fails unless each folder lies in one of the packages.

    Args:
      packages: As in AssetSourcesInfo.
      where: The attribute that the message tells the user to add to.
      folders: The results of `package_path`.
    """
    for folder in folders:
        if not any([contains(package, folder) for package in packages]):
            fail(("The folder {} is outside this package. Write asset_folder(name = \"asset_folder\") " +
                  "in the package that holds it, and add that target to {}.").format(folder, where))
