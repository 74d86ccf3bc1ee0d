defaults:
  format: fores
  max_size: 1 MiB

packs:
  Art: {dir: textures, converted: {png: jpg}}
  Texts: {dir: handheld}
