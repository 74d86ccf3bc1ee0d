"""The providers of rules_pak. Only AssetPackInfo is public."""

visibility("//rules/...")

AssetPackInfo = provider(
    doc = "The archives of an `asset_pack`, of an `asset_packs` call, or of one pack of such a call.",
    fields = {
        "archives": "A depset of the `.vfs` and `.fores` files.",
        "index": "The `.foindex` file over those archives, or `None`.",
    },
)

PackSettingsInfo = provider(
    doc = "One archive and what it was packed with.",
    fields = {
        "archive": "The archive.",
        "settings": "The file with its resolved settings.",
    },
)

AssetSourcesInfo = provider(
    doc = "Files on their way into a pack.",
    fields = {
        "groups": "A list of the structs that `file_group` in sources.bzl makes.",
        "packages": "A dict from the path of each package that is handed in whole to those of its nearest sub-packages.",
    },
)
