"""Implements `asset_install`."""

load(":packer.bzl", "launcher", "new_params", "rlocation")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

def _install_impl(ctx):
    params = new_params(ctx, archive = [rlocation(ctx, file) for file in ctx.files.packs])
    return launcher(ctx, params, ctx.files.packs)

_install = rule(
    implementation = _install_impl,
    attrs = {"packs": attr.label_list(allow_empty = False, allow_files = True)},
    executable = True,
    toolchains = [TOOLCHAIN_TYPE],
)

def asset_install(name, packs, args = [], **kwargs):
    """Copies archives into a game's folder, and removes the patches that they outdate.

    Run it as `bazel run :NAME -- FOLDER`. A relative folder starts where you ran Bazel.

    It leaves alone an archive that has not changed, and removes those that this target installed
    earlier and no longer has.

    Args:
      name: The target to run.
      packs: The archives, and their index if the game has one.
      args: The folder, if it is always the same.
      **kwargs: Common attributes.
    """
    _install(name = name, packs = packs, args = ["action", "install"] + args, **kwargs)
