packs:
  Music: {format: vfs, dir: ., exclude: [icons, REPO.bazel, WORKSPACE]}
