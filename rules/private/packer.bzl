"""Runs `packer action ...`, as a build action or as a target's executable.

Each subcommand reads one params file of `key=value` lines. Its other side is
//tools/packer/internal/action.
"""

load(":toolchain.bzl", "TOOLCHAIN_TYPE")

visibility("private")

# Bazel accepts only top-level functions as a resource_set.
def _one_core(_os, _inputs):
    return {"cpu": 1, "memory": 128}

def _two_cores(_os, _inputs):
    return {"cpu": 2, "memory": 128}

def _four_cores(_os, _inputs):
    return {"cpu": 4, "memory": 256}

_RESOURCES = {1: _one_core, 2: _two_cores, 4: _four_cores}

def new_params(ctx, **values):
    """Starts a params file.

    Args:
      ctx: The rule's context.
      **values: By key, a string or a File, or a list or depset of them.

    Returns:
      An Args object.
    """
    params = ctx.actions.args().set_param_file_format("multiline")
    for key, value in values.items():
        many = type(value) in ("list", "depset")
        params.add_all(value if many else [value], format_each = key + "=%s", expand_directories = False)
    return params

def run_packer(ctx, command, params, *, inputs, mnemonic, progress_message, output = None, outputs = [], threads = 1):
    """Declares an action.

    Args:
      ctx: The rule's context.
      command: The subcommand of `packer action`.
      params: The result of `new_params`.
      inputs: A list or depset of all that the action reads.
      mnemonic: As for `ctx.actions.run`.
      progress_message: As for `ctx.actions.run`.
      output: The file or directory that it writes, if it takes `--output`.
      outputs: The files that it writes, if its params name them.
      threads: 1, 2 or 4. It is part of the cache key, so it cannot follow the machine.
    """
    params.use_param_file("%s", use_always = True)
    command_line = ctx.actions.args().add("action", command).add("-j", threads)
    command_line.add_all("--output", [output] if output else [], expand_directories = False)
    ctx.actions.run(
        executable = ctx.toolchains[TOOLCHAIN_TYPE].packer,
        arguments = [command_line, params],
        inputs = inputs,
        outputs = [output] if output else outputs,
        execution_requirements = {"supports-path-mapping": "1"},
        mnemonic = mnemonic,
        progress_message = progress_message,
        resource_set = _RESOURCES[threads],
        toolchain = TOOLCHAIN_TYPE,
    )

def run_step(ctx, step, params, *, inputs, output, mnemonic, progress_message, cores):
    """Declares an action that reads a pack's files, which Bazel may give to a persistent worker.

    A worker needs no sandbox, which would take longer to fill with links than the files take to pack.

    Args:
      ctx: The rule's context.
      step: "pack", "shard" or "link".
      params: As for `run_packer`.
      inputs: As for `run_packer`.
      output: The file that it writes.
      mnemonic: As for `run_packer`.
      progress_message: As for `run_packer`.
      cores: How many Bazel reserves: 1, 2 or 4. Each step has four threads, so that all share their workers.
    """
    toolchain = ctx.toolchains[TOOLCHAIN_TYPE]
    params.add(step, format = "step=%s").add(output, format = "output=%s")
    params.use_param_file("@%s", use_always = True)
    ctx.actions.run(
        executable = toolchain.packer,
        arguments = ["action", "archive", "-j", "4", params],
        inputs = inputs,
        outputs = [output],
        execution_requirements = {
            "requires-worker-protocol": "json",
            "supports-path-mapping": "1",
            # Mapped paths exist only in a sandbox, and Bazel 7 would give the worker none.
            "supports-workers": "0" if toolchain.maps_paths else "1",
            "worker-key-mnemonic": "AssetPacker",
        },
        mnemonic = mnemonic,
        progress_message = progress_message,
        resource_set = _RESOURCES[cores],
        toolchain = TOOLCHAIN_TYPE,
    )

def rlocation(ctx, file):
    """Returns the name by which a launcher finds a file among its runfiles."""
    if file.short_path.startswith("../"):
        return file.short_path.removeprefix("../")
    return ctx.workspace_name + "/" + file.short_path

def launcher(ctx, params, files):
    """Makes the packer itself the target's executable, so that no shell is needed.

    The rule's macro names the subcommand in `args`.

    Args:
      ctx: The rule's context.
      params: The result of `new_params`, with files named by `rlocation`.
      files: A list of those files.

    Returns:
      The rule's providers.
    """
    packer = ctx.toolchains[TOOLCHAIN_TYPE].packer
    executable = ctx.actions.declare_file(ctx.label.name + (".exe" if packer.extension == "exe" else ""))
    ctx.actions.symlink(output = executable, target_file = packer, is_executable = True)
    params_file = ctx.actions.declare_file(ctx.label.name + ".params")
    ctx.actions.write(params_file, params)
    return [
        DefaultInfo(executable = executable, runfiles = ctx.runfiles(files + [params_file])),
        RunEnvironmentInfo(environment = {"RULES_PAK_PARAMS": rlocation(ctx, params_file)}),
    ]
