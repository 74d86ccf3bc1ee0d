"""The table of formats. A test holds it to the one in //internal/archive."""

visibility("//rules/...")

# `compresses` is set if shards can share the work, and `takes_patches` if an
# index covers the format. One with `any_extension` also has all that no row names.
FORMATS = [
    struct(name = "vfs", extensions = ["vfs"], any_extension = False, compresses = False, takes_patches = False),
    struct(name = "fores", extensions = ["fores"], any_extension = False, compresses = True, takes_patches = True),
    struct(name = "zip", extensions = ["zip", "love", "pk3", "pk4"], any_extension = True, compresses = True, takes_patches = False),
]

def format_of(file_name):
    """Returns the row of FORMATS for an archive."""
    extension = file_name.rpartition(".")[2].lower()
    named = [row for row in FORMATS if extension in row.extensions]
    return (named or [row for row in FORMATS if row.any_extension])[0]
