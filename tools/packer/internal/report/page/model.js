// The report's data as a tree of packs, folders and files.

const data = JSON.parse(byId("data").textContent);
const hasEarlier = data.packs.some((pack) => pack.earlier);

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const byStored = (a, b) => b.stored - a.stored;
const byChange = (a, b) => Math.abs(b.change) - Math.abs(a.change) || byStored(a, b);

// `extent` is the larger of the stored bytes now and before.
const noTotals = { count: 0, size: 0, stored: 0, change: 0, extent: 0 };

function addTo(total, part) {
  total.count += part.count;
  total.size += part.size;
  total.stored += part.stored;
  total.change += part.change;
  total.extent += part.extent;
}

// A folder keeps all its `folders` and `files`. Its `children` and its totals
// are those that the search finds.
const newFolder = (name, parent) => ({ ...noTotals, name, parent, folders: new Map(), files: [], children: [] });
const root = newFolder("All packs", null);

function subfolder(parent, name) {
  if (!parent.folders.has(name)) parent.folders.set(name, newFolder(name, parent));
  return parent.folders.get(name);
}

const packs = data.packs.map((pack) => ({
  ...pack,
  onDisk: pack.patch ? pack.patch.baseSize + pack.patch.size : pack.size,
  change: pack.size - (pack.earlier?.size ?? 0),
  key: fold(`${pack.name}/`),
  folder: subfolder(root, pack.name),
}));

// Either stored size is -1 if that build lacks the file.
function addFile(pack, path, size, storedNow, storedEarlier) {
  const dirs = path.split("/"), name = dirs.pop(), dot = name.lastIndexOf(".");
  const stored = Math.max(storedNow, 0);
  const file = {
    pack, name, size, stored,
    parent: dirs.reduce(subfolder, pack.folder),
    count: storedNow < 0 ? 0 : 1,
    change: hasEarlier ? stored - Math.max(storedEarlier, 0) : 0,
    extent: Math.max(stored, storedEarlier),
    isNew: hasEarlier && storedEarlier < 0,
    isRemoved: storedNow < 0,
    type: dot > 0 ? fold(name.slice(dot)) : "",
    key: fold(path),
  };
  file.parent.files.push(file);
  return file;
}

const files = packs.flatMap((pack) => pack.paths.map((path, i) => addFile(pack, path, pack.sizes[i], pack.stored[i], pack.earlier?.stored[i] ?? -1)));
for (const pack of packs) pack.earlier?.removedPaths.forEach((path, i) => addFile(pack, path, 0, -1, pack.earlier.removedStored[i]));

// Lists a folder and all below it, parents first.
function foldersBelow(top) {
  const found = [top];
  for (const folder of found) for (const child of folder.folders.values()) found.push(child);
  return found;
}

const foldersUpwards = foldersBelow(root).reverse();
for (const folder of foldersUpwards) {
  const contents = [...folder.folders.values(), ...folder.files];
  folder.isNew = contents.every((node) => node.isNew);
  folder.isRemoved = contents.every((node) => node.isRemoved);
}
// A pack can be there with no files.
for (const pack of packs) Object.assign(pack.folder, { isNew: hasEarlier && !pack.earlier, isRemoved: !pack.size });

function filterTree(query) {
  const matches = matcher(query);
  for (const folder of foldersUpwards) {
    const found = [...folder.folders.values()].filter((child) => child.children.length || !query.trim());
    Object.assign(folder, noTotals, { children: [...found, ...folder.files.filter(matches)].sort(byStored) });
    for (const child of folder.children) addTo(folder, child);
  }
}

const filesBelow = (top) => foldersBelow(top).flatMap((folder) => folder.children.filter((child) => !child.children));

// Lists the nodes from a pack down to this one.
function lineage(node) {
  const nodes = [];
  for (; node.parent; node = node.parent) nodes.push(node);
  return nodes.reverse();
}

const namesOf = (node) => lineage(node).map((step) => step.name);

const duplicates = data.duplicates
  .map((ids) => {
    const copies = ids.map((id) => files[id]);
    // A copy that shares a payload within its pack is stored as 0.
    const cheapest = copies.reduce((least, copy) => Math.min(least, copy.stored || least), Infinity);
    return { id: `copies${ids[0]}`, copies, spare: Math.max(sum(copies, (copy) => copy.stored) - cheapest, 0) };
  })
  .sort((a, b) => b.spare - a.spare);

function totalsByType(someFiles) {
  const types = new Map();
  for (const file of someFiles) {
    if (!types.has(file.type)) types.set(file.type, { ...noTotals, type: file.type });
    addTo(types.get(file.type), file);
  }
  return [...types.values()].sort(byStored);
}
