"""Rules that pack game assets into reproducible archives."""

load("//rules/private:asset_convert.bzl", _asset_convert = "asset_convert")
load("//rules/private:asset_files.bzl", _asset_files = "asset_files")
load("//rules/private:asset_folder.bzl", _asset_folder = "asset_folder")
load("//rules/private:asset_golden_test.bzl", _asset_golden_test = "asset_golden_test")
load("//rules/private:asset_index.bzl", _asset_index = "asset_index")
load("//rules/private:asset_install.bzl", _asset_install = "asset_install")
load("//rules/private:asset_pack.bzl", _asset_pack = "asset_pack")
load("//rules/private:asset_packs.bzl", _asset_packs = "asset_packs")
load("//rules/private:asset_publish.bzl", _asset_publish = "asset_publish")
load("//rules/private:asset_release.bzl", _asset_release = "asset_release")

asset_convert = _asset_convert
asset_files = _asset_files
asset_folder = _asset_folder
asset_golden_test = _asset_golden_test
asset_index = _asset_index
asset_install = _asset_install
asset_pack = _asset_pack
asset_packs = _asset_packs
asset_publish = _asset_publish
asset_release = _asset_release
