defaults: {format: fores, exclude: "*.psd"}
packs:
  Art: {dir: art}
  Core: {dir: core, prefix: core}
  UI: {format: vfs, dir: art, include: "*.txt"}
index: [Core, Art]
