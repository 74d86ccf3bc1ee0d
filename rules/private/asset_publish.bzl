"""Implements `asset_publish`."""

load(":groups.bzl", "add_groups", "file_group", "path_in_repository")
load(":packer.bzl", "new_params", "run_packer")
load(":pkg.bzl", "is_pkg_mapping", "pkg_groups", "pkg_programs")
load(":sources.bzl", "check_packages", "merge_sources")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

def _program_of(target):
    # Bazel calls any single file an executable. Only a real one has runfiles of its own.
    run = target[DefaultInfo].files_to_run
    return run.executable if run and (run.runfiles_manifest or run.repo_mapping_manifest) else None

def _place(target):
    """Returns the groups of one of `srcs`, and the paths of the programs among them."""
    if is_pkg_mapping(target):
        return pkg_groups(target, takes_programs = True), pkg_programs(target)
    program = _program_of(target)
    if program:
        return [file_group(target.label, depset([program]), strip = path_in_repository(program), dir = program.basename)], [program.basename]
    sources = merge_sources(target.label, [target])
    check_packages(sources.packages, "its srcs")
    for group in sources.groups:
        if group.hidden:
            fail("A target has the name of the file %s, so %s would lack it. Rename one of the two." % (group.hidden[0], target.label))
    return [
        group if group.placing else file_group(group.label, group.files, strip = target.label.package, dir = "")
        for group in sources.groups
    ], []

def _asset_publish_impl(ctx):
    if ctx.attr.number < 0:
        fail("`number` must be 1 or more")
    if not ctx.attr.product and not ctx.attr.previous:
        fail("A first release needs the name of its product. Set it, as in product = \"lighthouse\".")
    groups, programs = [], []
    for target in ctx.attr.srcs:
        placed, executable = _place(target)
        groups += placed
        programs += executable
    params = new_params(ctx, archive = ctx.files.packs, keys = json.encode({
        "channel": ctx.attr.channel,
        "number": ctx.attr.number,
        "optional": ctx.attr.optional,
        "product": ctx.attr.product,
        "programs": programs,
    }))
    for release in ctx.attr.previous:
        params.add_all(release[DefaultInfo].files, format_each = "previous=%s")
        params.add("previous=")  # ends the files of one release
    site = ctx.actions.declare_directory(ctx.label.name)
    run_packer(
        ctx,
        "publish",
        params,
        inputs = depset(ctx.files.packs + ctx.files.previous, transitive = [add_groups(params, groups)]),
        output = site,
        mnemonic = "AssetPublish",
        progress_message = "Publishing %{label}",
        threads = 2,
    )
    return [DefaultInfo(files = depset([site]), runfiles = ctx.runfiles([site]))]

asset_publish = rule(
    implementation = _asset_publish_impl,
    doc = "Builds the folder `NAME`, to upload to a static host, as `packer publish` does. Players lose whatever `packs` and `srcs` no longer list.",
    attrs = {
        "channel": attr.string(doc = "The channel to publish to. By default `release`."),
        "number": attr.int(doc = "The release's number. By default one more than the highest previous one."),
        "optional": attr.string_list_dict(doc = "For each optional part, the patterns of its files, as in the manifest."),
        "packs": attr.label_list(allow_files = True, doc = "The archives, and their index if the game has one. They go to the top of the game's folder."),
        "previous": attr.label_list(allow_files = True, doc = "Published releases to make deltas from, each as one target with all files of its site. The last one is enough."),
        "product": attr.string(doc = "The name of the game or the DLC. Only its first release needs it."),
        "srcs": attr.label_list(allow_files = True, doc = "Any other files. A program, such as a `go_binary`, goes to the top without its runfiles, and is executable. Another file keeps its path from the package of its label, unless `asset_files` or `pkg_files` places it. In `pkg_files`, the mode `0755` marks an executable."),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
