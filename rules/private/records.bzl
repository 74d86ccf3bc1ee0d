"""Checks that the files which a glob skips as outputs of `packer build` still are."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":packer.bzl", "new_params", "run_packer")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

# `packer build` keeps a record of each file that it writes in this folder beside it.
RECORDS = ".packer-build"

def _check_impl(ctx):
    skipped = [file for file in ctx.files.skipped if file.is_source]
    passed = ctx.actions.declare_file(ctx.label.name + ".passed")
    run_packer(
        ctx,
        "records",
        new_params(ctx, archive = skipped),
        inputs = skipped + ctx.files.records,
        output = passed,
        mnemonic = "AssetRecords",
        progress_message = "Checking what packer build left in the package of %{label}",
    )

    # As a validation it runs with every pack that depends on it, and is an input of none.
    return [OutputGroupInfo(_validation = depset([passed]))]

_check = rule(
    implementation = _check_impl,
    attrs = {
        "records": attr.label_list(allow_files = True),
        "skipped": attr.label_list(allow_files = True),
    },
    toolchains = [TOOLCHAIN_TYPE],
)

# Its target is named after its files, so that all packs that skip them share it.
# buildifier: disable=unnamed-macro
def check_records(skipped, outputs):
    """Declares a target with no files, which fails the build if a record does not fit its file.

    Args:
      skipped: The paths of files that have a record.
      outputs: The paths of the outputs that the calling macro declares.

    Returns:
      A list with the target's label, or an empty one if there is nothing to check.
    """
    if not skipped:
        return []

    # A label with an output's path means that output, so Bazel cannot reach such a file.
    hidden = {path: True for path in outputs}
    for target in native.existing_rules().values():
        hidden |= {str(target.get(attribute)).removeprefix(":"): True for attribute in ("name", "out", "index")}
    skipped = [path for path in skipped if path not in hidden]
    if not skipped:
        return []
    name = "packer_build_records_%x" % (hash("\n".join(skipped)) & 0xffffffff)
    if not native.existing_rule(name):
        _check(
            name = name,
            skipped = [":" + path for path in skipped],
            records = [":" + paths.join(paths.dirname(path), RECORDS, paths.basename(path)) for path in skipped],
            tags = ["manual"],
            visibility = ["//visibility:private"],
        )
    return [":" + name]
