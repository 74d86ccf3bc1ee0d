"""Implements `asset_pack`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":archive.bzl", "write_archive")
load(":base.bzl", "BASE_ATTRS", "with_patches")
load(":formats.bzl", "FORMATS", "format_of")
load(":glob.bzl", "GLOB_ATTRS", "files_among", "files_in", "glob_folders", "packages_in", "top_level")
load(":groups.bzl", "file_group")
load(":packer.bzl", "new_params", "run_packer")
load(":patterns.bzl", "contains")
load(":providers.bzl", "AssetPackInfo", "AssetSourcesInfo")
load(":sources.bzl", "check_inside", "check_related", "globbed_sources", "hidden_files", "merge_sources", "missing_packages", "narrow_groups", "package_path", "package_prefix")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

# The value of each attribute that leaves its key to the packer's default.
_UNSET = {
    "allow_empty": False,
    "converted": {},
    "dedup": True,
    "exclude": [],
    "include": [],
    "level": -1,
    "max_size": "",
    "min_gain": -1,
    "names": "",
    "prefix": "",
    "timestamp": "",
}

def _as_strings(value):
    if type(value) == "dict":
        return [word for pair in value.items() for word in pair]
    return value if type(value) == "list" else [str(value)]

def _format_keys(ctx):
    out = ctx.outputs.out
    row = format_of(out.basename)
    if ctx.attr.format not in ("", row.name):
        fail("format is %r, but out is %r, which makes it %r. Mend one of them." % (ctx.attr.format, out.basename, row.name))
    if out.extension not in row.extensions and not (row.any_extension and ctx.attr.format):
        fail("out is {}. End it in .{}, which chooses the format; for another extension, also write format = {}.".format(
            repr(out.basename),
            ", .".join([extension for known in FORMATS for extension in known.extensions]),
            " or ".join([repr(known.name) for known in FORMATS if known.any_extension]),
        ))
    return {"format": row.name} | ({"extension": out.extension} if row.any_extension else {})

def _skipped_packages(ctx, folder, groups):
    """Returns the packages below `dir` at which a glob in `srcs` seems to have stopped."""
    below = [sub for sub in ctx.attr.subpackages if contains(folder, package_path(ctx.label, sub))]
    if not below:
        return []
    files = [file for group in groups if not group.placing for file in group.files.to_list()]
    if folder == package_path(ctx.label):
        # Without a `dir`, only the files show which folders are meant.
        prefix = package_prefix(ctx.label)
        meant = {file.short_path.removeprefix(prefix).partition("/")[0]: True for file in files if file.owner.package == ctx.label.package}
        if not meant or any([name not in meant for name in ctx.attr.top_level]):
            below = [sub for sub in below if sub.partition("/")[0] in meant]
    drawn_on = {package_path(file.owner): True for file in files}
    return [sub for sub in [package_path(ctx.label, sub) for sub in below] if sub not in drawn_on]

def _listed_sources(ctx, folder):
    sources = merge_sources(ctx.label, ctx.attr.srcs + ctx.attr.extra_srcs)
    if ctx.attr.sample and sources.groups and all([group.package not in (None, package_path(ctx.label)) for group in sources.groups]):
        fail("srcs has only other packages, so %s would be left out. Write extra_srcs in place of srcs, which adds to all of dir." % ctx.attr.sample[0])
    hidden = hidden_files(ctx, ctx.files.srcs) if ctx.attr.on_disk else []
    return AssetSourcesInfo(
        groups = sources.groups + ([file_group(ctx.label, depset(), hidden = hidden)] if hidden else []),
        packages = {None: _skipped_packages(ctx, folder, sources.groups)} | sources.packages,
    )

def _asset_pack_impl(ctx):
    base = package_path(ctx.label)
    folder = package_path(ctx.label, ctx.attr.dir)
    if ctx.attr.takes_dir:
        sources = merge_sources(ctx.label, ctx.attr.extra_srcs, globbed_sources(ctx))
        check_inside(sources.packages, "extra_srcs", [folder])
    else:
        sources = _listed_sources(ctx, folder)
    check_related(ctx.attr.srcs + ctx.attr.extra_srcs, "srcs", [folder])
    groups = narrow_groups(sources.groups, [folder])

    keys = {key: getattr(ctx.attr, key) for key, unset in _UNSET.items() if getattr(ctx.attr, key) != unset}
    keys |= _format_keys(ctx) | {"dir": ctx.attr.dir, "generated": True}
    settings = ctx.actions.declare_file(ctx.label.name + ".settings.json")
    params = new_params(
        ctx,
        pack = ctx.outputs.out.basename,
        base = base,
        keys = json.encode({key: _as_strings(value) for key, value in keys.items()}),
        # Only the packer can tell whether `exclude` covers them.
        missing = missing_packages(sources.packages, [folder]),
    )
    run_packer(
        ctx,
        "attributes",
        params,
        inputs = [],
        output = settings,
        mnemonic = "AssetSettings",
        progress_message = "Reading the settings of %{label}",
    )
    return write_archive(ctx, settings, groups, base = base)

_asset_pack = rule(
    implementation = _asset_pack_impl,
    attrs = BASE_ATTRS | GLOB_ATTRS | {
        "allow_empty": attr.bool(),
        "converted": attr.string_dict(),
        "dedup": attr.bool(default = True),
        "dir": attr.string(),
        "exclude": attr.string_list(),
        "extra_srcs": attr.label_list(allow_files = True),
        "format": attr.string(),
        "include": attr.string_list(),
        "level": attr.int(default = -1),
        "max_size": attr.string(),
        "min_gain": attr.int(default = -1),
        "names": attr.string(),
        "out": attr.output(mandatory = True),
        "prefix": attr.string(),
        "sample": attr.string_list(doc = "One checked-in file below `dir`, if that has sub-packages."),
        "shards": attr.int(),
        "srcs": attr.label_list(allow_files = True),
        "takes_dir": attr.bool(doc = "Whether `globbed` stands in for `srcs`."),
        "timestamp": attr.string(),
        "top_level": attr.string_list(doc = "The names in the package's own folder."),
    },
    provides = [AssetPackInfo],
    toolchains = [TOOLCHAIN_TYPE],
)

def asset_pack(name, out, dir = ".", srcs = None, extra_srcs = [], format = "", shards = 1, base = [], **kwargs):
    """Builds one archive without a manifest.

    Args:
      name: The target.
      out: The archive. Its extension chooses the format.
      dir: The folder to pack, relative to this package.
      srcs: The files to take from `dir`. Leave it out to take them all, with the checks of `asset_packs`.
      extra_srcs: The targets with files from elsewhere.
      format: Write `"zip"` if `out` has an extension of your own.
      shards: The number of actions that compress it.
      base: The archives that this one is a layer over, in the order in which the game loads them.
      **kwargs: The manifest's `allow_empty`, `converted`, `dedup`, `exclude`, `include`, `level`, `max_size`,
        `min_gain`, `names`, `prefix` and `timestamp`.
    """

    # The manifest takes a list of results as well as one, and an attribute has one type.
    if type(kwargs.get("converted")) == "dict":
        kwargs["converted"] = {kind: ",".join(to) if type(to) == "list" else to for kind, to in kwargs["converted"].items()}

    # A macro cannot look into a select(), so the rule then picks from the whole package.
    folder = "." if type(dir) == "select" else dir
    if srcs == None:
        found = glob_folders([folder], outputs = [out]) | {"takes_dir": True}
    else:
        subpackages = packages_in([folder])
        found = {"on_disk": files_among(srcs), "srcs": srcs, "subpackages": subpackages}
        if subpackages and paths.normalize(folder) == ".":
            found["top_level"] = top_level()
        elif subpackages:
            found["sample"] = files_in([folder])[:1]
    _asset_pack(name = name, out = out, dir = dir, extra_srcs = extra_srcs, format = format, shards = shards, base = with_patches(base), **(found | kwargs))
