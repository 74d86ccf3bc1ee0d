"""Implements `asset_convert`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":glob.bzl", "is_litter")
load(":sources.bzl", "package_prefix", "places_files")

visibility("//rules/...")

def _as_argument(path):
    # A tool would take these for an option or a params file.
    return "./" + path if path.startswith(("-", "@")) else path

# This runs when the action does, which is what lets Bazel map the paths.
def _fill_in(job):
    arguments, src, out = job
    return [argument.format(_as_argument(src.path), out.path, out.dirname) for argument in arguments]

def _as_format(argument):
    escaped = argument.replace("{", "{{").replace("}", "}}")
    return escaped.replace("{{in}}", "{0}").replace("{{out}}", "{1}").replace("{{out_dir}}", "{2}")

def _output_name(ctx, prefix, src):
    if src.short_path.startswith(prefix) and src.owner.repo_name == ctx.label.repo_name:
        path = src.short_path.removeprefix(prefix)
    else:
        # An output must lie below this package.
        path = paths.join(ctx.label.name, src.short_path.removeprefix(package_prefix(src.owner)))
    return (path.rpartition(".")[0] if "." in src.basename else path) + "." + ctx.attr.extension.removeprefix(".")

def _check(ctx):
    text = " ".join(ctx.attr.arguments)
    if "{in}" not in text or "{out}" not in text and "{out_dir}" not in text:
        fail("arguments must tell the tool what to read and write, as in [\"{in}\", \"{out}\"].")
    if ">" in ctx.attr.arguments or "|" in ctx.attr.arguments:
        fail("arguments go to the tool with no shell, so they cannot redirect. Wrap the tool in a script.")
    if not ctx.attr.extension.removeprefix(".") or "/" in ctx.attr.extension or "*" in ctx.attr.extension:
        fail("extension is %r. Write that of the converted files, as in \"dds\"." % ctx.attr.extension)
    for src in ctx.attr.srcs:
        if places_files(src):
            fail("%s places its files, which converting would undo. Convert them first, and place the results." % src.label)

def _asset_convert_impl(ctx):
    _check(ctx)
    arguments = tuple([_as_format(ctx.expand_location(argument, ctx.attr.data)) for argument in ctx.attr.arguments])

    # Bazel cannot map a path that is text already.
    is_mappable = not any(["bazel-out/" in argument for argument in arguments])
    data = depset(transitive = [target[DefaultInfo].files for target in ctx.attr.data])
    prefix = package_prefix(ctx.label)
    made_from = {}
    outputs = []
    for src in ctx.files.srcs:
        if src.is_directory:
            fail("%s is a tree artifact, whose files Bazel does not know in time to give each an action. Convert them in the rule that makes it." % src.short_path)
        if is_litter(src.short_path.removeprefix(package_prefix(src.owner))):
            continue  # under another extension, the packer would no longer know it
        name = _output_name(ctx, prefix, src)
        if name in made_from:
            if made_from[name] != src:
                fail("%s and %s would both become %s. Rename one, or take it out of srcs." % (made_from[name].short_path, src.short_path, name))
            continue
        made_from[name] = src
        outputs.append(ctx.actions.declare_file(name))
        ctx.actions.run(
            executable = ctx.executable.tool,
            arguments = [ctx.actions.args().add_all([(arguments, src, outputs[-1])], map_each = _fill_in)],
            inputs = depset([src], transitive = [data]),
            outputs = outputs[-1:],
            execution_requirements = {"supports-path-mapping": "1"} if is_mappable else {},
            mnemonic = "AssetConvert",
            progress_message = "Converting to %{output}",
            toolchain = None,
        )
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

asset_convert = rule(
    implementation = _asset_convert_impl,
    doc = """Runs a tool once for each file, with no shell: `a/b.tga` gives `a/b.dds`.

The result for a file from outside this package's folder goes below `NAME/`. The tool gets no environment variables.""",
    attrs = {
        "arguments": attr.string_list(
            default = ["{in}", "{out}"],
            doc = "The tool's arguments. `{in}`, `{out}`, `{out_dir}` and `$(execpath LABEL)` of a label in `data` become paths.",
        ),
        "data": attr.label_list(allow_files = True, doc = "Further files that the tool reads."),
        "extension": attr.string(mandatory = True, doc = "The extension of the results."),
        "srcs": attr.label_list(allow_files = True, doc = "The files to convert. Litter is skipped."),
        "tool": attr.label(mandatory = True, allow_files = True, executable = True, cfg = "exec", doc = "An executable file, or a target with its runfiles."),
    },
)
