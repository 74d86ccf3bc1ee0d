#!/usr/bin/env bash
# Sets up a tool of the project's checks in the user's cache directory, and
# prints the folder with its programs.
#
#   install.sh linters     golangci-lint, buildifier and shellcheck
#   install.sh buildbox    buildbox-casd and buildbox-run-hosttools
#   install.sh wine64      wine, for 64-bit programs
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

# Go programs do not start under Wine 8, which Debian 12 has, so this too is unstable's.
# Wine finds its parts under /usr, so it gets a mount namespace with its own.
wine64() {
  debian_unpack "$1/root" install --yes --download-only --no-install-recommends wine64
  # As the package's installation script would: adopt MinGW's zlib, by a mark in its header.
  local zlib=$1/root/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll
  cp "$1/root/usr/x86_64-w64-mingw32/lib/zlib1.dll" "$zlib"
  printf 'Wine builtin DLL\0' | dd of="$zlib" bs=32 seek=2 conv=notrunc,sync status=none
  mkdir "$1/bin"
  cat >"$1/bin/wine" <<'END'
#!/usr/bin/env bash
home=$(dirname "$0")/..
export WINEPREFIX=$home/prefix WINEDEBUG=-all LC_ALL=C.UTF-8
exec unshare --map-root-user --mount sh -c 'mount --bind "$0" /usr && exec /usr/lib/x86_64-linux-gnu/wine/wine "$@"' "$home/root/usr" "$@"
END
  chmod +x "$1/bin/wine"
  "$1/bin/wine" wineboot --init >"$1/boot.log" 2>&1 # its server outlives it
}

case ${1:-} in
  linters) once "$cache/linters" conda_install golangci-lint=2.12.2 buildifier=8.5.1 shellcheck ;;
  buildbox) once "$cache/buildbox" buildbox ;;
  wine64) once "$cache/wine64" wine64 ;;
  *) die "usage: $0 linters|buildbox|wine64" ;;
esac
echo "$cache/$1/bin"
