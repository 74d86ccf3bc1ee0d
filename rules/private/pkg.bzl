"""Reads where `pkg_files` and `pkg_filegroup` of rules_pkg place their files."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load("@rules_pkg//pkg:providers.bzl", "PackageDirsInfo", "PackageFilegroupInfo", "PackageFilesInfo", "PackageSymlinkInfo")
load(":groups.bzl", "file_group", "path_in_repository")

visibility("private")

def is_pkg_mapping(target):
    """Returns whether a target is for `pkg_groups`."""
    return PackageFilesInfo in target or PackageFilegroupInfo in target or PackageDirsInfo in target or PackageSymlinkInfo in target

def _parts(target):
    if PackageFilegroupInfo in target:
        return target[PackageFilegroupInfo]
    files, dirs, links = [
        [(target[info], target.label)] if info in target else []
        for info in (PackageFilesInfo, PackageDirsInfo, PackageSymlinkInfo)
    ]
    return struct(pkg_files = files, pkg_dirs = dirs, pkg_symlinks = links)

def _mode(mapping):
    mode = (getattr(mapping, "attributes", None) or {}).get("mode")
    return str(mode or "644").lstrip("0")

def _refuse_attributes(label, mapping, takes_programs):
    for key, value in (getattr(mapping, "attributes", None) or {}).items():
        if value == None or key == "mode" and _mode(mapping) in ["644", "755" if takes_programs else "644"]:
            continue
        if takes_programs:
            fail("%s sets %s to %r, and a release only tells programs from other files. Give a program the mode 0755, and set nothing else." % (label, key, value))
        fail("%s sets %s to %r, and a pack holds no modes or owners. Give the pack a pkg_files without attributes." % (label, key, value))

def pkg_programs(target):
    """Returns the paths that a mapping gives the mode 0755."""
    return [path.lstrip("/") for mapping, _ in _parts(target).pkg_files if _mode(mapping) == "755" for path in mapping.dest_src_map]

def pkg_groups(target, takes_programs = False):
    """Turns a mapping into groups, and refuses what no archive or release can hold.

    Args:
      target: One for which `is_pkg_mapping` holds.
      takes_programs: Whether to allow the mode 0755.

    Returns:
      A list of results of `file_group`.
    """
    parts = _parts(target)
    for link, label in parts.pkg_symlinks:
        fail("%s makes the link %s, and packs and releases hold no links. Place a copy of the file with pkg_files." % (label, link.destination))
    for folders, label in parts.pkg_dirs:
        fail("%s makes the empty folders %s, and packs and releases hold only files. Leave that target out." % (label, ", ".join(folders.dirs)))

    moves = {}
    for mapping, label in parts.pkg_files:
        _refuse_attributes(label, mapping, takes_programs)
        for destination, file in mapping.dest_src_map.items():
            strip, destination = path_in_repository(file), destination.lstrip("/")

            # Files that keep their names share a group with their neighbours.
            if paths.basename(destination) == file.basename:
                strip, destination = paths.dirname(strip), paths.dirname(destination)
            moves.setdefault((label, strip, destination), []).append(file)
    return [file_group(label, depset(files), strip = strip, dir = destination) for (label, strip, destination), files in moves.items()]
