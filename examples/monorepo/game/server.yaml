# The server needs no art, and knows the secrets.
packs:
  Data:
    format: fores
    sources:
      - {dir: rules, prefix: rules}
      - {dir: items, prefix: items, generated: true}
