# shellcheck shell=bash
# What the set-up scripts share. They write below $cache and nowhere else.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/rules_pak

die() {
  echo "rules_pak: $*" >&2
  exit 1
}

# need PROGRAM PURPOSE
need() {
  command -v "$1" >/dev/null || die "$1 is not on PATH, and is needed $2.
Install it, or install Bazelisk (https://github.com/bazelbuild/bazelisk), which makes this set-up unnecessary."
}

# once DIR COMMAND... runs `COMMAND... DIR` to fill DIR, unless an earlier run
# finished doing so. Concurrent callers wait for the first.
once() {
  local dir=$1
  shift
  [[ -e $dir/.complete ]] && return
  need flock "to set up $dir"
  mkdir -p "$cache"
  (
    flock 9
    [[ -e $dir/.complete ]] && exit
    echo "rules_pak: setting up $dir" >&2
    rm -rf "$dir"
    "$@" "$dir" >&2 9>&-
    touch "$dir/.complete"
  ) 9>"$dir.lock"
}

# conda_install PACKAGE... DIR
conda_install() {
  local packages=("${@:1:$#-1}") dir=${!#}
  need micromamba "to fetch ${packages[*]} from conda-forge"
  micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge "${packages[@]}" ||
    die "could not install ${packages[*]} from conda-forge"
}

# debian_unpack DIR APT_GET_ARGUMENT... unpacks into DIR the packages of Debian
# unstable that apt-get downloads. Its state is private: nothing is installed.
debian_unpack() (
  dir=$1
  shift
  need apt-get "to fetch packages of Debian unstable"
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$dir" "$state/lists/partial" "$state/archives/partial"
  cd "$state/archives" || exit

  # shellcheck disable=SC2016 # apt expands the field
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | sed -n '\|/debian/$|{p;q}')
  [[ $mirror ]] || die "apt's sources name no Debian mirror; install Bazelisk instead"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$state/sid.list"
  touch "$state/status"
  apt=(apt-get -qq -o "APT::Sandbox::User=$(id -un)" -o "Dir::Cache=$state"
    -o "Dir::Etc::sourcelist=$state/sid.list" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$state/lists" -o "Dir::State::status=$state/status")
  { "${apt[@]}" update && "${apt[@]}" "$@"; } || die "could not fetch from Debian unstable: apt-get $*"
  for package in *.deb; do
    dpkg-deb --extract "$package" "$dir"
  done
)
