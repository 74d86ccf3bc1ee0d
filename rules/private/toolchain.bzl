"""The toolchain that supplies the packer."""

visibility("//rules/...")

TOOLCHAIN_TYPE = Label("//rules:toolchain_type")

def _packer_impl(ctx):
    return [platform_common.ToolchainInfo(packer = ctx.executable.packer, maps_paths = ctx.attr.maps_paths)]

_packer = rule(
    implementation = _packer_impl,
    attrs = {
        "maps_paths": attr.bool(),
        "packer": attr.label(mandatory = True, allow_single_file = True, executable = True, cfg = "exec"),
    },
    provides = [platform_common.ToolchainInfo],
)

def packer_toolchain(name, packer, exec_compatible_with = [], **kwargs):
    """Declares a toolchain that runs the given packer, for `register_toolchains`.

    Args:
      name: The name to register.
      packer: The packer's binary, of the same version as the rules.
      exec_compatible_with: The constraints of the machines that can run it.
      **kwargs: Passed on to Bazel's `toolchain`.
    """

    # Manual, or `//...` would fetch the binaries of all other platforms too.
    _packer(
        name = name + ".packer",
        maps_paths = select({Label(":maps_paths"): True, "//conditions:default": False}),
        packer = packer,
        tags = ["manual"],
    )
    native.toolchain(
        name = name,
        exec_compatible_with = exec_compatible_with,
        toolchain = name + ".packer",
        toolchain_type = TOOLCHAIN_TYPE,
        **kwargs
    )
