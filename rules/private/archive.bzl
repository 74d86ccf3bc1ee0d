"""The actions that turn one pack's settings and files into its archive."""

load(":base.bzl", "add_bases")
load(":formats.bzl", "format_of")
load(":groups.bzl", "add_groups", "add_hidden", "split_groups")
load(":packer.bzl", "new_params", "run_packer", "run_step")
load(":providers.bzl", "AssetPackInfo", "PackSettingsInfo")

visibility("private")

def _shard(ctx, number, settings, groups, about):
    shard = ctx.actions.declare_file("%s.shards/%d" % (ctx.label.name, number))
    params = new_params(ctx, settings = settings, **about)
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

def write_archive(ctx, settings, groups, **about):
    """Declares the actions of a rule that has the attributes `out`, `shards` and BASE_ATTRS.

    None of them reads the manifest, so only a change to this pack reruns them.

    Args:
      ctx: The rule's context.
      settings: The file with the pack's resolved settings.
      groups: The results of `file_group`.
      **about: More params for each action. `base` is the `package_path` that the settings' folders start from.

    Returns:
      The rule's providers.
    """
    archive = ctx.outputs.out
    if ctx.attr.shards < 1:
        fail("shards of %s is %d, and must be 1 or more." % (archive.basename, ctx.attr.shards))
    params = new_params(ctx, settings = settings, **about)
    add_hidden(params, groups)
    inputs = [settings] + add_bases(ctx, params)
    if ctx.attr.shards == 1:
        run_step(
            ctx,
            "pack",
            params,
            inputs = depset(inputs, transitive = [add_groups(params, groups)]),
            output = archive,
            mnemonic = "AssetPack",
            progress_message = "Packing %{output}",
            cores = 4,
        )
    elif format_of(archive.basename).compresses:
        shards = [
            _shard(ctx, number, settings, dealt, about)
            for number, dealt in enumerate(split_groups(groups, ctx.attr.shards))
            if dealt
        ]
        params.add_all(shards, format_each = "archive=%s")
        run_step(
            ctx,
            "link",
            params,
            inputs = inputs + shards,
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
