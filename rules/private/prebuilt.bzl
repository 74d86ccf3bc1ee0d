"""Declares a toolchain for each packer that was built for this release.

//tools/release lists them, with their hashes, in the prebuilt.json of the
module's archive. Git's copy of that file is empty.
"""

load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_file")

visibility("//")

# Bazel's names for Go's systems and CPUs.
_OS = {"darwin": "macos", "linux": "linux", "windows": "windows"}
_CPU = {"amd64": "x86_64", "arm64": "aarch64"}

_LOAD = """load("@rules_pak//rules:toolchain.bzl", "packer_toolchain")
"""

_TOOLCHAIN = """
packer_toolchain(
    name = "{name}",
    exec_compatible_with = ["@platforms//cpu:{cpu}", "@platforms//os:{os}"],
    packer = "@{name}//file",
)
"""

def _toolchains_impl(repository_ctx):
    repository_ctx.file("BUILD.bazel", repository_ctx.attr.build_file_content, executable = False)

_toolchains = repository_rule(
    implementation = _toolchains_impl,
    attrs = {"build_file_content": attr.string(mandatory = True)},
)

def _prebuilt_impl(module_ctx):
    toolchains = []
    for packer in json.decode(module_ctx.read(Label(":prebuilt.json"))):
        # A repository for each, so that Bazel downloads only the one that it runs.
        name = "packer_{os}_{arch}".format(**packer)
        http_file(
            name = name,
            downloaded_file_path = "packer.exe" if packer["os"] == "windows" else "packer",
            executable = True,
            sha256 = packer["sha256"],
            url = packer["url"],
        )
        toolchains.append(_TOOLCHAIN.format(name = name, cpu = _CPU[packer["arch"]], os = _OS[packer["os"]]))
    _toolchains(name = "rules_pak_prebuilt", build_file_content = _LOAD + "".join(toolchains))
    return module_ctx.extension_metadata(reproducible = True)

prebuilt = module_extension(
    implementation = _prebuilt_impl,
    doc = "Declares `@rules_pak_prebuilt`, which holds the toolchains.",
)
