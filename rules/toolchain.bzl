"""Declares a packer binary as a toolchain."""

load("//rules/private:toolchain.bzl", _packer_toolchain = "packer_toolchain")

packer_toolchain = _packer_toolchain
