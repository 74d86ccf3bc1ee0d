# The client's packs.
defaults:
  format: fores

packs:
  Art:
    sources:
      - {dir: art, exclude: "*.psd"}
      - {dir: icons, prefix: icons, generated: true}
  Data:
    sources:
      - {dir: rules, prefix: rules, exclude: "*.secret.txt"}
      - {dir: items, prefix: items, generated: true}
