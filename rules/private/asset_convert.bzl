"""Implements `asset_convert`."""

load("@bazel_skylib//lib:paths.bzl", "paths")
load(":glob.bzl", "is_litter")
load(":packer.bzl", "new_params")
load(":sources.bzl", "package_prefix", "places_files")
load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("//rules/...")

# Where the tool writes, in the temporary folder that the packer runs it in.
_RESULTS = "bazel-out"

def _as_argument(path):
    # A tool would take these for an option or a params file.
    return "./" + path if path.startswith(("-", "@")) else path

# This runs when the action does, which is what lets Bazel map the paths.
def _describe(job):
    common, src, results = job
    return "conversion=" + json.encode({
        "arguments": [argument.format(_as_argument(src.path), _RESULTS + "/" + results[0].basename, _RESULTS) for argument in common.arguments],
        "env": common.env,
        "input": src.path,
        "results": [result.path for result in results],
        "stdout": common.stdout,
        "tool": common.tool.path,
    })

def _as_format(argument):
    escaped = argument.replace("{", "{{").replace("}", "}}")
    return escaped.replace("{{in}}", "{0}").replace("{{out}}", "{1}").replace("{{out_dir}}", "{2}")

def _result_stem(ctx, src, extensions):
    prefix = package_prefix(ctx.label)

    # A result must lie below this package, and cannot take the path of a file that is built there.
    if src.short_path.startswith(prefix) and src.owner.repo_name == ctx.label.repo_name and (src.is_source or src.extension not in extensions):
        path = src.short_path.removeprefix(prefix)
    else:
        path = paths.join(ctx.label.name, src.short_path.removeprefix(package_prefix(src.owner)))
    return path.rpartition(".")[0] if "." in src.basename else path

def _extensions(ctx):
    typed = [ctx.attr.extension] + ctx.attr.extra_extensions
    for extension in typed:
        if not extension.removeprefix(".") or any([sign in extension for sign in ("/", "*", ",", " ")]):
            fail("%r is no extension. Write that of the converted files, as in \"dds\", and any others in extra_extensions." % extension)
    return {extension.removeprefix("."): True for extension in typed}.keys()

def _check(ctx, arguments):
    text = " ".join(arguments)
    if ">" in arguments or "|" in arguments:
        fail("arguments go to the tool with no shell, so they cannot redirect. If the tool prints its result, set stdout = True.")
    if "{in}" not in text or not (ctx.attr.stdout or "{out}" in text or "{out_dir}" in text):
        fail("arguments must tell the tool what to read and write, as in [\"{in}\", \"{out}\"]. If it prints its result, set stdout = True.")
    if ctx.attr.stdout and "{out}" in text:
        fail("With stdout = True, what the tool prints is the result. Take {out} out of arguments, as in [\"{in}\"].")
    for src in ctx.attr.srcs:
        if places_files(src):
            fail("%s places its files, which converting would undo. Convert them first, and place the results." % src.label)

def _asset_convert_impl(ctx):
    arguments = ctx.attr.arguments or (["{in}"] if ctx.attr.stdout else ["{in}", "{out}"])
    _check(ctx, arguments)
    extensions = _extensions(ctx)
    common = struct(
        arguments = tuple([_as_format(ctx.expand_location(argument, ctx.attr.data)) for argument in arguments]),
        env = tuple([name + "=" + ctx.expand_location(value, ctx.attr.data) for name, value in ctx.attr.env.items()]),
        stdout = ctx.attr.stdout,
        tool = ctx.executable.tool,
    )
    data = depset(transitive = [target[DefaultInfo].files for target in ctx.attr.data + [ctx.attr.tool]])

    # Bazel cannot map a path that is text already.
    is_mappable = not any(["bazel-out/" in text for text in common.arguments + common.env])
    made_from = {}
    outputs = []
    for src in ctx.files.srcs:
        if src.is_directory:
            fail("%s is a tree artifact, whose files Bazel does not know in time to give each an action. Convert them in the rule that makes it." % src.short_path)
        if is_litter(src.short_path.removeprefix(package_prefix(src.owner))):
            continue  # under another extension, the packer would no longer know it
        stem = _result_stem(ctx, src, extensions)
        if stem in made_from:
            if made_from[stem] != src:
                fail("%s and %s would both become %s.%s. Rename one, or take it out of srcs." % (made_from[stem].short_path, src.short_path, stem, extensions[0]))
            continue
        made_from[stem] = src
        results = [ctx.actions.declare_file(stem + "." + extension) for extension in extensions]
        outputs += results
        params = new_params(ctx, data = data).add_all([(common, src, tuple(results))], map_each = _describe)

        # Only when it must: the file would lie among the results, which `packer build --source` takes whole.
        params.use_param_file("@%s")
        ctx.actions.run(
            executable = ctx.toolchains[TOOLCHAIN_TYPE].packer,
            arguments = ["action", "convert", params],
            inputs = depset([src], transitive = [data]),
            outputs = results,
            tools = [ctx.attr.tool[DefaultInfo].files_to_run],
            execution_requirements = {"supports-path-mapping": "1"} if is_mappable else {},
            mnemonic = "AssetConvert",
            progress_message = "Converting to %{output}",
            toolchain = TOOLCHAIN_TYPE,
        )
    return [DefaultInfo(files = depset(outputs), runfiles = ctx.runfiles(outputs))]

asset_convert = rule(
    implementation = _asset_convert_impl,
    doc = """Runs a tool once for each file, with no shell: `a/b.tga` gives `a/b.dds`.

The tool runs in a temporary folder that holds only its input and `data`, with or without Bazel's sandbox.
The build fails if it leaves any file there but its results.

A result has the path of its input, so that it lands in the same folder of the pack. Where Bazel cannot allow that, it goes
below `NAME/`, and you place it with `asset_files`. That happens for an input from outside this package's folder, and for
a built input that keeps its extension.""",
    attrs = {
        "arguments": attr.string_list(
            doc = """The tool's arguments. `{in}`, `{out}`, `{out_dir}` and `$(execpath LABEL)` of a label in `data` become paths.
Without it, the tool gets `{in}` and, unless `stdout` is set, `{out}`.""",
        ),
        "data": attr.label_list(allow_files = True, doc = "Further files that the tool reads. A change to one converts all of `srcs` again."),
        "env": attr.string_dict(doc = "The tool's environment variables. `PATH` is `/bin:/usr/bin:/usr/local/bin` unless you set it here."),
        "extension": attr.string(mandatory = True, doc = "The extension of the results."),
        "extra_extensions": attr.string_list(doc = "The extensions of the files that the tool writes beside `{out}`, under the same name."),
        "srcs": attr.label_list(allow_files = True, doc = "The files to convert. Litter such as `Thumbs.db` is skipped."),
        "stdout": attr.bool(doc = "Whether what the tool prints is the result."),
        "tool": attr.label(mandatory = True, allow_files = True, executable = True, cfg = "exec", doc = "An executable file, or a target with its runfiles."),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
