"""Implements `asset_golden_test`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":packer.bzl", "launcher", "new_params", "rlocation")
load(":sources.bzl", "package_path")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

def _golden_impl(ctx):
    params = new_params(
        ctx,
        archive = [rlocation(ctx, file) for file in ctx.files.packs],
        name = [file.short_path.removeprefix(package_path(file.owner) + "/") for file in ctx.files.packs],
        golden = paths.join(ctx.label.package, ctx.attr.golden),
        sums = [rlocation(ctx, file) for file in ctx.files.sums],
        update = ctx.attr.update,
    )
    return launcher(ctx, params, ctx.files.packs + ctx.files.sums)

_ATTRS = {
    "golden": attr.string(),
    "packs": attr.label_list(allow_empty = False, allow_files = True),
    "sums": attr.label_list(allow_files = True),
    "update": attr.string(),
}

_golden_test = rule(implementation = _golden_impl, attrs = _ATTRS, test = True, toolchains = [TOOLCHAIN_TYPE])

_golden_update = rule(implementation = _golden_impl, attrs = _ATTRS, executable = True, toolchains = [TOOLCHAIN_TYPE])

def asset_golden_test(name, packs, golden, size = "small", **kwargs):
    """Compares archives with checked-in SHA-256 sums. `bazel run :NAME.update` rewrites the sums.

    Args:
      name: The test.
      packs: The archives and indexes to compare.
      golden: A file of this package, in the format of `sha256sum`. It need not exist yet.
      size: The test's size.
      **kwargs: Common attributes of tests.
    """
    golden = native.package_relative_label(golden)
    if golden != native.package_relative_label(":" + golden.name):
        fail("golden is %s. Name a file of this package, so that %s.update can write it." % (golden, name))
    update = name + ".update"
    shared = {"golden": golden.name, "packs": packs, "update": "//%s:%s" % (native.package_name(), update)}
    _golden_test(
        name = name,
        args = ["action", "golden"],
        size = size,
        sums = native.glob([golden.name], allow_empty = True),
        **(shared | kwargs)
    )
    common = {key: kwargs[key] for key in ["tags", "target_compatible_with", "visibility"] if key in kwargs}
    _golden_update(name = update, args = ["action", "golden", "--update"], testonly = True, **(shared | common))
