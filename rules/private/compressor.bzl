"""Fetches the compressor at exactly the version in our own go.mod.

Archive bytes depend on that version, and `go_deps` would let the go.mod of any
other module change it.
"""

load("@gazelle//:deps.bzl", "go_repository")

visibility("//")

_MODULE = "github.com/klauspost/compress"

def _word_after(text, *start):
    for line in text.splitlines():
        words = line.strip().split(" ")
        if tuple(words[:len(start)]) == start:
            return words[len(start)]
    fail("rules_pak's go.mod or go.sum has no line for", *start)

def _compressor_impl(module_ctx):
    version = _word_after(module_ctx.read(Label("//:go.mod")), _MODULE)
    go_repository(
        name = "rules_pak_compress",
        # Another link-time name, so that a program can hold this copy and its own.
        build_directives = ["gazelle:importmap_prefix rules_pak/" + _MODULE],
        importpath = _MODULE,
        sum = _word_after(module_ctx.read(Label("//:go.sum")), _MODULE, version),
        version = version,
    )
    return module_ctx.extension_metadata(reproducible = True)

compressor = module_extension(
    implementation = _compressor_impl,
    doc = "Declares `@rules_pak_compress`.",
)
