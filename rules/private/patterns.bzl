"""Compares paths with folders, and with patterns as `glob` reads them.

This only decides which files are inputs. The manifest's patterns are the packer's to match.
"""

visibility("private")

def contains(folder, path):
    """Returns whether a normalized path is the folder or lies below it."""
    return path == folder or path.startswith(folder + "/") or (folder == "." and path.partition("/")[0] != "..")

def _matches_name(pattern, name):
    pieces = pattern.split("*")
    if len(pieces) == 1:
        return name == pattern
    if not name.startswith(pieces[0]):
        return False
    rest = name[len(pieces[0]):]
    for piece in pieces[1:-1]:
        if piece not in rest:
            return False
        rest = rest[rest.find(piece) + len(piece):]
    return rest.endswith(pieces[-1])

def matches(pattern, path):
    """Compares a path with a pattern.

    Args:
      pattern: In it, `*` stands for any text in a name, and `**` for any number of names.
      path: A normalized path.

    Returns:
      Whether the whole path matches.
    """
    names = path.split("/")

    # Each number of names that the pattern so far can stand for, in rising order.
    counts = [0]
    for part in pattern.split("/"):
        if part == "**":
            counts = range(counts[0], len(names) + 1)
        else:
            counts = [count + 1 for count in counts if count < len(names) and _matches_name(part, names[count])]
        if not counts:
            return False
    return counts[-1] == len(names)
