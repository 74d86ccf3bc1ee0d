"""Describes a pack's files to the packer, which works out where each one goes."""

visibility("private")

def file_group(label, files, hidden = [], package = None, **placing):
    """Makes a group of files that are placed alike. Without `placing`, they stay where they are.

    Args:
      label: The target that error messages name.
      files: A depset of files and tree artifacts.
      hidden: The short paths of files that belong to the group, but whose labels lead elsewhere.
      package: The package that one of our macros globbed them from, if one did.
      **placing: The files go from under `strip`, a path in their repository, to under `dir`.
        If `strip` is the path of a file, `dir` becomes its path.

    Returns:
      A struct.
    """
    return struct(label = label, files = files, hidden = hidden, package = package, placing = placing)

def path_in_repository(file):
    """Returns a file's path from the root of its own repository."""
    return file.short_path.split("/", 2)[2] if file.short_path.startswith("../") else file.short_path

def _file_lines(file):
    # Most files are sources of the main repository, which need only one line.
    if file.path == file.short_path:
        return "source=" + file.path
    return [("source=" if file.is_source else "generated=") + file.short_path, "path=" + file.path]

def _add_heading(params, group):
    params.add(group.label, format = "group=%s")
    for key, value in group.placing.items():
        params.add(value, format = key + "=%s")

def add_groups(params, groups):
    """Spells out every file of the groups, when the action runs and not before.

    Args:
      params: The result of `new_params`.
      groups: The results of `file_group`.

    Returns:
      A depset of the files.
    """
    for group in groups:
        _add_heading(params, group)
        params.add_all(group.files, map_each = _file_lines)
    return depset(transitive = [group.files for group in groups])

def add_hidden(params, groups):
    """Lists the hidden files of the groups, as `add_groups` lists the others.

    Args:
      params: The result of `new_params`.
      groups: The results of `file_group`.
    """
    for group in groups:
        if group.hidden:
            _add_heading(params, group)
            params.add_all(group.hidden, format_each = "hidden=%s")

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
            # The extension is left out, since a file and its converted result change together.
            stem = file.short_path.removesuffix(file.extension)

            # Similar names have similar hashes; the multiplier scatters them.
            dealt.setdefault((hash(stem) * 2654435761 >> 16) % count, []).append(file)
        for shard, files in dealt.items():
            shards[shard].append(file_group(group.label, depset(files), **group.placing))
    return shards
