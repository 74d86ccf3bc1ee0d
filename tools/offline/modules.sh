# shellcheck shell=bash
# Stands in for the Bazel registry: one folder per module, and a bazelrc that
# overrides each module with its folder.

# make_modules BAZEL_VERSION DIR
make_modules() (
  version=$1
  mkdir -p "$2/modules" "$2/empty-registry"
  cd "$2/modules" || exit

  debian_modules bazel_skylib=tools/skylib platforms=tools/platforms bazel_features=tools/features \
    rules_{cc,java,license,pkg,proto,python,shell}
  placeholders apple_support buildozer protobuf zlib
  need go "to build rules_go and Gazelle"
  rules_go
  gazelle
  package_metadata
  if [[ $version != 7.* ]]; then
    # Debian's language rules are too old for a later Bazel.
    placeholders rules_{java,proto,python}
    rules_cc
    apple_support
  fi

  # Bazel refuses to override a module that nothing depends on. It always
  # depends on protobuf, so that placeholder depends on all the others.
  for module in *; do
    [[ $module == protobuf ]] || echo "bazel_dep(name = \"$module\")"
  done >>protobuf/MODULE.bazel

  printf 'allow 127.0.0.1\nblock *\n' >../downloader.cfg
  bazelrc "$version" "$2" >../bazelrc
)

# debian_modules MODULE[=FOLDER]..., where rules_x is in the folder rules/x.
debian_modules() {
  local module folders=() packages=()
  for module; do
    folders+=("$(tr _ / <<<"${module#*=}")")
    packages+=("bazel-$(sed 's|tools/||; s|/|-|' <<<"${folders[-1]}")")
  done
  debian_unpack "$PWD/../debian" download "${packages[@]}"
  for module; do
    cp -RL "../debian/usr/share/bazel/${folders[0]}" "${module%=*}"
    folders=("${folders[@]:1}")
  done
  rm -rf ../debian
}

# placeholders MODULE..., for modules in the graph whose code never runs.
placeholders() {
  local module
  for module; do
    rm -rf "$module"
    mkdir "$module"
    echo "module(name = \"$module\")" >"$module/MODULE.bazel"
    touch "$module/BUILD"
  done
}

# go_module MODULE GO_MODULE@VERSION
go_module() {
  GOWORK=off go mod download "$2" || die "could not download the Go module $2"
  cp -R "$(go env GOMODCACHE)/$2" "$1"
  chmod -R u+w "$1"
  find "$1" \( -name '*.sh' -o -name '*.bash*' \) -exec chmod +x {} +
}

rules_go() {
  go_module rules_go github.com/bazelbuild/rules_go@v0.59.0
  # Whichever SDK a module asks for, it gets this machine's.
  sed -i -e 's/implementation = _go_download_sdk_impl/implementation = _go_host_sdk_impl/' \
    -e 's/fail("SDK is version .*/pass/' rules_go/go/private/sdk.bzl
  # Our SDK gets one name, whether or not we are the root module. The disk cache
  # then serves both with one build of Go's standard library.
  sed -i 's/"main_" if module.is_root else module.name/module.name or "main_"/' rules_go/go/private/extensions.bzl
}

gazelle() {
  go_module gazelle github.com/bazelbuild/bazel-gazelle@v0.47.0
  # A Go module comes without its vendor folder. -e gets past the made-up
  # imports in Gazelle's test data.
  (cd gazelle && GOWORK=off go mod vendor -e 2>../../vendor.log)
  find gazelle/vendor \( -name BUILD -o -name BUILD.bazel \) -delete
  # These flags name the output base, so each new one would compile Go's
  # standard library again.
  sed -i -e '/"-gcflags",\|"-asmflags",/d' -e 's/"all=-trimpath=".*/"-trimpath",/' \
    gazelle/internal/go_repository_tools.bzl
}

# The BUILD files that Gazelle writes for Go modules call this one macro.
package_metadata() {
  placeholders package_metadata
  mkdir package_metadata/rules
  touch package_metadata/rules/BUILD
  cat >package_metadata/rules/package_metadata.bzl <<'BZL'
def package_metadata(name, visibility = None, **_kwargs):
    native.filegroup(name = name, visibility = visibility, applicable_licenses = [])
BZL
}

# What rules_go loads from rules_cc, for a machine with no C++ toolchain.
rules_cc() {
  placeholders rules_cc
  mkdir -p rules_cc/cc/common
  touch rules_cc/cc/common/BUILD
  echo 'filegroup(name = "optional_current_cc_toolchain", visibility = ["//visibility:public"])' >rules_cc/cc/BUILD
  echo 'def cc_library(**_kwargs): pass' >rules_cc/cc/cc_library.bzl
  printf 'def %s_cc_toolchain(*_args, **_kwargs): return None\n' find use >rules_cc/cc/find_cc_toolchain.bzl
  echo 'cc_common = struct()' >rules_cc/cc/common/cc_common.bzl
  echo 'CcInfo = provider()' >rules_cc/cc/common/cc_info.bzl
}

# Bazel's own tools call this one macro.
apple_support() {
  mkdir apple_support/xcode
  touch apple_support/xcode/BUILD
  cat >apple_support/xcode/xcode_config.bzl <<'BZL'
def xcode_config(name):
    native.filegroup(name = name, visibility = ["//visibility:public"])
BZL
}

# bazelrc BAZEL_VERSION DIR
bazelrc() {
  local module
  for module in *; do
    echo "common '--override_module=$module=$2/modules/$module'"
  done
  if [[ $1 == 7.* ]]; then
    echo "common --noenable_workspace '--experimental_downloader_config=$2/downloader.cfg'"
  else
    echo "common '--downloader_config=$2/downloader.cfg'"
  fi
  cat <<RC
common '--registry=file://${2// /%20}/empty-registry' --lockfile_mode=off --check_direct_dependencies=off
common --repo_env=GO_REPOSITORY_USE_HOST_CACHE=1
# The sandbox has its own /tmp, which would hide a Bazel and modules that lie there.
build '--sandbox_add_mount_pair=$(dirname "$2")/bazel-$1/share/bazel/install' '--sandbox_add_mount_pair=$2'
RC
}
