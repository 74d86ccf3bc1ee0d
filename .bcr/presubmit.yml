matrix:
  platform: [debian11, macos, macos_arm64, ubuntu2404, windows]
  bazel: [7.x, 8.x, 9.x]
tasks:
  verify_targets:
    name: Build the public targets
    platform: ${{ platform }}
    bazel: ${{ bazel }}
    build_targets:
      - "@rules_pak//rules:defs"
      - "@rules_pak//tools/gazelle"
      - "@rules_pak//tools/packer"
bcr_test_module:
  module_path: examples/pathologic_mod
  matrix:
    platform: [debian11, macos, macos_arm64, ubuntu2404, windows]
    bazel: [7.x, 8.x, 9.x]
  tasks:
    run_test_module:
      name: Pack a mod, and compare it with its golden sums
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      test_targets: [//...]
