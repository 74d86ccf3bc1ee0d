"""Providers for rules that consume asset archives."""

load("//rules/private:providers.bzl", _AssetPackInfo = "AssetPackInfo")

AssetPackInfo = _AssetPackInfo
