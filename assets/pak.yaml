# The Lighthouse: a tiny game, made up to show both formats.
defaults:
  format: vfs

packs:
  # One .vfs for each category, as Pathologic has them.
  Actors: {dir: actors}
  Fonts: {dir: fonts}
  Geometries: {dir: geometries}
  Scenes: {dir: scenes}
  Scripts: {dir: scripts}
  Sounds: {dir: sounds}
  Strings: {dir: strings}
  Textures:
    dir: textures
    exclude: "*.notes"
  UI: {dir: ui}
  World: {dir: world}
  Video:
    dir: video
    include: "*.mot"

  # Compressed packs, as FOnline has them.
  Art:
    format: fores
    dir: art
    max_size: 1 MiB
  Data:
    format: fores
    sources:
      - {dir: maps, prefix: maps}
      - {dir: items, prefix: items}

index: [Art, Data]
