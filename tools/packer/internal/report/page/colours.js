// The ways to colour the map. The colours themselves are in the style sheet.

const theme = {};

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  for (const name of ["text", "muted", "up", "down", "card", "folder", "folder-inner", "tile-text", "other"]) theme[name] = read(name);
  for (const name of ["types", "ratios", "growths"]) theme[name] = read(name).split(/\s+/);
  theme.font = style.fontFamily;
}

const typeName = (type) => type || "no extension";
const typeRanks = new Map(totalsByType(files).map(({ type }, rank) => [type, rank]));
const typeColour = (type) => theme.types[typeRanks.get(type)] ?? theme.other;

const icon = (node) => (node.children ? span("folder") : swatch(typeColour(node.type)));

// A folder too small to show its files takes the colour of its largest.
function largestFile(node) {
  while (node.children) node = node.children[0];
  return node;
}

const ratioLimits = [25, 50, 75, 95];

// Besides colours, each way has a node's `area` in the map, the `caption` under its
// name there with that text's colour, its `figure` in the list, and the list's `order`.
const showingSize = {
  area: (node) => node.stored,
  caption: (node) => [formatSize(node.stored), theme.muted],
  figure: storedText,
  order: byStored,
};

const colourings = {
  type: {
    ...showingSize,
    colour: (node) => typeColour(largestFile(node).type),
    legend() {
      const named = [...typeRanks.keys()].slice(0, theme.types.length).map((type) => [typeName(type), typeColour(type)]);
      return typeRanks.size > named.length ? [...named, ["other", theme.other]] : named;
    },
  },
  ratio: {
    ...showingSize,
    colour: (node) => theme.ratios[ratioLimits.filter((limit) => 100 * node.stored >= limit * node.size).length],
    legend: () => theme.ratios.map((colour, i) => [i < ratioLimits.length ? `under ${ratioLimits[i]}%` : "hardly compressed", colour]),
  },
};

// What has shrunk or is gone keeps its earlier room, so that it can be seen.
if (hasEarlier) {
  colourings.growth = {
    area: (node) => node.extent,
    caption: (node) => [formatChange(node.change), theme[trend(node.change)]],
    figure: (node) => span("", node.isNew ? "new " : node.isRemoved ? "removed " : "", changeText(node.change)),
    order: byChange,
    colour: (node) => theme.growths[node.isNew ? 0 : node.isRemoved ? 4 : 2 - Math.sign(node.change)],
    legend: () => ["new", "grew", "same size", "shrank", "removed"].map((label, i) => [label, theme.growths[i]]),
  };
}
