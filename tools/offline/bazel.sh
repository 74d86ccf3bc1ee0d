#!/usr/bin/env bash
# Runs conda-forge's Bazel with no registry and no downloads of its own.
# USE_BAZEL_VERSION picks another version, as it does for Bazelisk.
set -euo pipefail
offline=$(dirname "${BASH_SOURCE[0]}")
source "$offline/lib.sh"
source "$offline/modules.sh"

version=${USE_BAZEL_VERSION:-$(<"$offline/../../.bazelversion")}
prefix=$cache/bazel-$version
# Named after the script that makes it, so that a changed script starts afresh.
modules=$cache/modules-$version-$(cksum <"$offline/modules.sh" | cut -d' ' -f1)

once "$prefix" conda_install "bazel=$version"
once "$modules" make_modules "$version"

# The package's own `bazel` wrapper splits arguments at spaces, and Bazel's
# helper programs find their libraries only from this output root.
JAVA_HOME=$prefix/lib/jvm exec "$prefix/bin/bazel-real" \
  --output_user_root="$prefix/share/bazel" --bazelrc="$modules/bazelrc" "$@"
