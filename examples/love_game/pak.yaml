packs:
  Crates:
    format: zip
    extension: love
    sources:
      - code # LÖVE looks for main.lua at the archive's root
      - {dir: levels, prefix: levels}
