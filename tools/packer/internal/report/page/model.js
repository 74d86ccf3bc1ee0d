// The report's data as files, and the tree of those that a search finds.

const data = JSON.parse(byId("data").textContent);
const packs = data.packs;
const hasEarlier = packs.some((pack) => pack.earlier);

function newFile(pack, path, size, stored, storedEarlier) {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const dot = name.lastIndexOf(".");
  return {
    pack, path, name, size, stored,
    count: 1,
    type: dot > 0 ? name.slice(dot).toLowerCase() : "",
    isNew: hasEarlier && storedEarlier < 0,
    change: hasEarlier ? stored - Math.max(storedEarlier, 0) : 0,
    key: `${pack.name}/${path}`.toLowerCase(),
  };
}

const files = packs.flatMap((pack) =>
  pack.paths.map((path, i) => newFile(pack, path, pack.sizes[i], pack.stored[i], pack.earlier?.stored[i] ?? -1)));

// These take no room in the map, but count towards their folders' change.
const removedFiles = packs.flatMap((pack) =>
  (pack.earlier?.removedPaths ?? []).map((path, i) =>
    ({ ...newFile(pack, path, 0, 0, pack.earlier.removedStored[i]), count: 0, isRemoved: true })));

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const byStored = (a, b) => b.stored - a.stored;

const duplicates = data.duplicates
  .map((ids) => {
    const copies = ids.map((id) => files[id]);
    // A copy that shares a payload within its pack is stored as 0.
    const cheapest = copies.reduce((least, copy) => Math.min(least, copy.stored || least), Infinity);
    return { copies, spare: Math.max(sum(copies, (copy) => copy.stored) - cheapest, 0) };
  })
  .sort((a, b) => b.spare - a.spare);

const newTotal = (properties) => ({ count: 0, size: 0, stored: 0, change: 0, ...properties });

function addTo(total, part) {
  total.count += part.count;
  total.size += part.size;
  total.stored += part.stored;
  total.change += part.change;
}

function totalsByType(someFiles) {
  const types = new Map();
  for (const file of someFiles) {
    if (!types.has(file.type)) types.set(file.type, newTotal({ type: file.type }));
    addTo(types.get(file.type), file);
  }
  return [...types.values()].sort(byStored);
}

// Every word must be in the path. "*.png" asks for a type, and "*." for none.
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const tests = words.map((word) => {
    if (word === "*.") return (file) => !file.type;
    const ending = word.slice(1);
    return word[0] === "*" ? (file) => file.key.endsWith(ending) : (file) => file.key.includes(word);
  });
  return (file) => tests.every((test) => test(file));
}

const newFolder = (name, parent) => newTotal({ name, parent, children: [], folders: new Map() });

function subfolder(parent, name) {
  if (!parent.folders.has(name)) {
    parent.folders.set(name, newFolder(name, parent));
    parent.children.push(parent.folders.get(name));
  }
  return parent.folders.get(name);
}

// Sets each found file's `parent`, so only the newest tree is valid.
function buildTree(query) {
  const root = newFolder("All packs", null);
  let last = {};
  for (const file of [...files, ...removedFiles].filter(matcher(query))) {
    const dir = file.path.slice(0, file.path.length - file.name.length);
    if (file.pack !== last.pack || dir !== last.dir) {
      last = { pack: file.pack, dir, folder: dir.split("/").slice(0, -1).reduce(subfolder, subfolder(root, file.pack.name)) };
    }
    file.parent = last.folder;
    file.parent.children.push(file);
  }
  for (const folder of foldersBelow(root).reverse()) {
    for (const child of folder.children) addTo(folder, child);
    folder.children.sort(byStored);
  }
  return root;
}

// Lists a folder and all below it, parents first.
function foldersBelow(top) {
  const found = [top];
  for (const folder of found) for (const child of folder.folders.values()) found.push(child);
  return found;
}

const filesBelow = (top) => foldersBelow(top).flatMap((folder) => folder.children.filter((child) => !child.children));

// Lists the nodes from a pack down to this one.
function lineage(node) {
  const nodes = [];
  for (; node.parent; node = node.parent) nodes.push(node);
  return nodes.reverse();
}

const namesOf = (node) => lineage(node).map((step) => step.name);
