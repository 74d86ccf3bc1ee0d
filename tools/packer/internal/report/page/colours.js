// The ways to colour the map. The colours themselves are in the style sheet.

const theme = {};

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  const read = (name) => style.getPropertyValue(`--${name}`).trim();
  for (const name of ["text", "muted", "card", "folder", "folder-inner", "tile-text", "other"]) theme[name] = read(name);
  for (const name of ["types", "ratios", "growths"]) theme[name] = read(name).split(/\s+/);
  theme.font = style.fontFamily;
}

const typeName = (type) => type || "no extension";
const typeRanks = new Map(totalsByType(files).map(({ type }, rank) => [type, rank]));
const typeColour = (type) => theme.types[typeRanks.get(type)] ?? theme.other;

// A folder too small to show its files takes the colour of its largest.
function largestFile(node) {
  while (node.children) node = node.children[0];
  return node;
}

const ratioLimits = [25, 50, 75, 95];

const colourings = {
  type: {
    colour: (node) => typeColour(largestFile(node).type),
    legend() {
      const named = [...typeRanks.keys()].slice(0, theme.types.length).map((type) => [typeName(type), typeColour(type)]);
      return typeRanks.size > named.length ? [...named, ["other", theme.other]] : named;
    },
  },
  ratio: {
    colour: (node) => theme.ratios[ratioLimits.filter((limit) => 100 * node.stored >= limit * node.size).length],
    legend: () => theme.ratios.map((colour, i) => [i < ratioLimits.length ? `under ${ratioLimits[i]}%` : "hardly compressed", colour]),
  },
  growth: {
    colour: (node) => theme.growths[node.isNew ? 0 : 2 - Math.sign(node.change)],
    legend: () => ["new", "grew", "same size", "shrank"].map((label, i) => [label, theme.growths[i]]),
  },
};
