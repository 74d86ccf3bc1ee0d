defaults:
  format: vfs

packs:
  Scripts: {dir: scripts}
  Strings: {dir: strings}
  Video:
    dir: video
    include: "*.mot"
