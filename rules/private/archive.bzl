"""The actions that turn one pack's settings and files into its archive."""

load(":formats.bzl", "format_of")
load(":groups.bzl", "add_groups", "split_groups")
load(":packer.bzl", "new_params", "run_packer", "run_step")
load(":providers.bzl", "AssetPackInfo", "PackSettingsInfo")

visibility("private")

def _shard(ctx, number, settings, base, groups):
    shard = ctx.actions.declare_file("%s.shards/%d" % (ctx.label.name, number))
    params = new_params(ctx, settings = settings, base = base)
    run_step(
        ctx,
        "shard",
        params,
        inputs = depset([settings], transitive = [add_groups(params, groups)]),
        output = shard,
        mnemonic = "AssetShard",
        progress_message = "Compressing shard %d of %%{label}" % number,
        # Much of a shard's time is Bazel's own, so several should overlap.
        cores = 1,
    )
    return shard

def _listing(ctx, archive):
    listing = ctx.actions.declare_file(archive.basename + ".json", sibling = archive)
    run_packer(
        ctx,
        "listing",
        new_params(ctx, archive = archive),
        inputs = [archive],
        output = listing,
        mnemonic = "AssetListing",
        progress_message = "Listing %{input}",
    )
    return listing

def write_archive(ctx, settings, base, groups, **about):
    """Declares the actions of a rule that has the attributes `out` and `shards`.

    None of them reads the manifest, so only a change to this pack reruns them.

    Args:
      ctx: The rule's context.
      settings: The file with the pack's resolved settings.
      base: The `package_path` that the settings' folders start from.
      groups: The results of `file_group`.
      **about: More params for the action that writes the archive.

    Returns:
      The rule's providers.
    """
    archive = ctx.outputs.out
    if ctx.attr.shards < 1:
        fail("shards of %s is %d, and must be 1 or more." % (archive.basename, ctx.attr.shards))
    if ctx.attr.shards == 1:
        params = new_params(ctx, settings = settings, base = base, **about)
        run_step(
            ctx,
            "pack",
            params,
            inputs = depset([settings], transitive = [add_groups(params, groups)]),
            output = archive,
            mnemonic = "AssetPack",
            progress_message = "Packing %{output}",
            cores = 4,
        )
    elif format_of(archive.basename).compresses:
        shards = [
            _shard(ctx, number, settings, base, dealt)
            for number, dealt in enumerate(split_groups(groups, ctx.attr.shards))
            if dealt
        ]
        run_step(
            ctx,
            "link",
            new_params(ctx, settings = settings, archive = shards, **about),
            inputs = [settings] + shards,
            output = archive,
            mnemonic = "AssetLink",
            progress_message = "Linking %{output}",
            cores = 2,
        )
    else:
        fail("%s is not compressed, so shards would save nothing. Remove its shards." % archive.basename)

    archives = depset([archive])
    return [
        DefaultInfo(files = archives, runfiles = ctx.runfiles([archive])),
        OutputGroupInfo(listing = depset([_listing(ctx, archive)])),
        AssetPackInfo(archives = archives, index = None),
        PackSettingsInfo(archive = archive, settings = settings),
    ]
