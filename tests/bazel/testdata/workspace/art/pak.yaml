packs:
  Music: {format: vfs, dir: music}
