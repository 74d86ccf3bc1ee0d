"""The providers of rules_pak. Only AssetPackInfo is public."""

visibility("//rules/...")

AssetPackInfo = provider(
    doc = "The archives of a pack, or of an `asset_packs` call.",
    fields = {
        "archives": "A depset of files.",
        "index": "Their index, or `None`.",
    },
)

ManifestInfo = provider(
    doc = "A manifest that has been read.",
    fields = {
        "manifest": "Its file.",
        "settings": "A dict from each archive's file name to the file with its resolved settings.",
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
        "groups": "A list of the structs that `file_group` in groups.bzl makes.",
        "packages": "A dict from the path of each package that is handed in whole to those of its nearest sub-packages.",
    },
)
