defaults:
  format: fores

packs:
  Art: {dir: textures, converted: {png: jpg}}
  Texts: {dir: desktop}
