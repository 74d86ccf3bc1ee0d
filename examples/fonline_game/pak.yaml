defaults:
  format: fores

packs:
  Art: {dir: art}
  Maps: {dir: maps}
  Quests: {dir: quests}
  Texts: {dir: texts}

index: [Art, Maps, Quests, Texts]
