"""Describes a pack's files to the packer, which works out where each one goes."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":patterns.bzl", "contains")
load(":providers.bzl", "AssetSourcesInfo")

visibility("private")

def package_path(label, below = "."):
    """Returns a label's package, or a path from it, in the form of `File.short_path`."""
    return paths.normalize(paths.join("../" + label.repo_name if label.repo_name else "", label.package, below))

def file_group(label, files, **placing):
    """Makes a group of files that are placed alike. Without `placing`, they stay where they are.

    Args:
      label: The target that error messages name.
      files: A depset of files and tree artifacts.
      **placing: For `asset_folder`, `within` is its package, which may hold more than the pack
        takes. For `asset_files`, the files go from under `strip` to under `dir`.

    Returns:
      A struct.
    """
    return struct(label = label, files = files, placing = placing)

def merge_sources(ctx):
    """Gathers the targets of a rule's `srcs`.

    Args:
      ctx: The rule's context.

    Returns:
      An AssetSourcesInfo.
    """
    plain = []
    groups = []
    packages = {}
    for target in ctx.attr.srcs:
        if AssetSourcesInfo in target:
            groups += target[AssetSourcesInfo].groups
            packages |= target[AssetSourcesInfo].packages
        else:
            plain.append(target[DefaultInfo].files)
    if plain:
        groups.append(file_group(ctx.label, depset(transitive = plain)))
    return AssetSourcesInfo(groups = groups, packages = packages)

def check_packages(packages, where, folders = None):
    """Fails unless every package that can hold one of the folders' files is handed in.

    Args:
      packages: As in AssetSourcesInfo.
      where: The attribute that the message tells the user to add to.
      folders: The results of `package_path`, or None for everything below the packages.
    """
    missing = {
        sub: True
        for subs in packages.values()
        for sub in subs
        if sub not in packages and (folders == None or any([contains(f, sub) or contains(sub, f) for f in folders]))
    }
    if missing:
        fail("\n".join([
            ("{0} is a package of its own, so its files would be left out. Write asset_folder(name = \"asset_folder\") " +
             "in its BUILD file and add \"{0}:asset_folder\" to {1}, or delete that BUILD file.").format(_package_label(sub), where)
            for sub in missing
        ]))
    for folder in folders or []:
        if not any([contains(package, folder) for package in packages]):
            fail(("The folder {} is outside this package. Write asset_folder(name = \"asset_folder\") " +
                  "in the package that holds it, and add that target to {}.").format(folder, where))

def _package_label(path):
    return "//" + (path.split("/", 2)[2] if path.startswith("../") else path)

def _file_lines(file):
    # Most files are sources of the main repository, which need only one line.
    if file.path == file.short_path:
        return "source=" + file.path
    return [("source=" if file.is_source else "generated=") + file.short_path, "path=" + file.path]

def add_groups(params, groups):
    """Spells out every file of the groups, when the action runs and not before.

    Args:
      params: The result of `new_params`.
      groups: The results of `file_group`.

    Returns:
      A depset of the files.
    """
    for group in groups:
        params.add(group.label, format = "group=%s")
        for key, value in group.placing.items():
            params.add(value, format = key + "=%s")
        params.add_all(group.files, map_each = _file_lines)
    return depset(transitive = [group.files for group in groups])

def split_groups(groups, count):
    """Deals files out to shards by their paths alone, so that one change touches one shard.

    Args:
      groups: The results of `file_group`.
      count: The number of shards.

    Returns:
      A list of groups for each shard.
    """
    shards = [[] for _ in range(count)]
    for group in groups:
        dealt = {}

        # Only analysis can give each action inputs of its own, so this flattens.
        for file in group.files.to_list():
            # Similar names have similar hashes; the multiplier scatters them.
            dealt.setdefault((hash(file.short_path) * 2654435761 >> 16) % count, []).append(file)
        for shard, files in dealt.items():
            shards[shard].append(file_group(group.label, depset(files), **group.placing))
    return shards
