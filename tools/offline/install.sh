#!/usr/bin/env bash
# Sets up a tool of the project's checks in the user's cache directory, and
# prints the folder with its programs.
#
#   install.sh linters     golangci-lint, buildifier and shellcheck
#   install.sh buildbox    buildbox-casd and buildbox-run-hosttools
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# BuildBox is only in Debian unstable, so it runs on that suite's libraries.
buildbox() {
  local dir=$1 program libraries
  debian_unpack "$dir/root" install --yes --download-only --no-install-recommends buildbox
  libraries=$dir/root/usr/lib/$(uname -m)-linux-gnu
  mkdir "$dir/bin"
  for program in buildbox-casd buildbox-run-hosttools; do
    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' \
      "$libraries"/ld-linux-*.so.* "$libraries" "$dir/root/usr/bin/$program" >"$dir/bin/$program"
    chmod +x "$dir/bin/$program"
  done
}

case ${1:-} in
  linters) once "$cache/linters" conda_install golangci-lint=2.12.2 buildifier=8.5.1 shellcheck ;;
  buildbox) once "$cache/buildbox" buildbox ;;
  *) die "usage: $0 linters|buildbox" ;;
esac
echo "$cache/$1/bin"
