// The page's state, and what the mouse and the keyboard do to it.

const ENTRY_BATCH = 200;

const map = new Treemap(byId("map"));
const list = byId("entries");
const search = byId("search");
const colouring = () => colourings[byId("colouring").querySelector(":checked").value];

let root; // the tree of what the search finds
let folder; // the one that is shown
let chosen = 0; // a position among its children

const actions = {
  search(query) {
    search.value = query;
    applySearch();
    search.focus();
  },
  openPack(pack) {
    clearSearchUnless(root.folders.has(pack.name));
    open(root.folders.get(pack.name) ?? root);
    list.focus();
  },
  reveal(file) {
    clearSearchUnless(matcher(search.value)(file));
    open(file.parent, file);
    list.focus();
  },
};

function clearSearchUnless(isFound) {
  if (isFound) return;
  search.value = "";
  root = buildTree("");
}

// Stays in the current folder, or as near to it as has any match.
function applySearch() {
  const names = folder ? namesOf(folder) : [];
  root = buildTree(search.value);
  let nearest = root;
  while (nearest.folders.has(names[0])) nearest = nearest.folders.get(names.shift());
  open(nearest);
}

function open(target, child = target.children[0]) {
  const from = map.boxOf(target);
  folder = target;
  byId("tip").hidden = true;
  showCrumbs();
  const summary = `${formatCount(folder.count, "file")} · ${formatSize(folder.stored)}`;
  byId("scope").replaceChildren(summary, ...(hasEarlier ? [changeText(folder.change)] : []));
  byId("blank").textContent = folder.count ? "These files take no room." : search.value ? "No path matches." : "No files.";
  byId("blank").hidden = folder.stored > 0;
  list.replaceChildren();
  list.scrollTop = 0;
  drawMap();
  choose(folder.children.indexOf(child));
  showScopedTables(folder, actions);
  if (from) zoomFrom(from);
}

function showCrumbs() {
  byId("crumbs").replaceChildren(...[root, ...lineage(folder)].map((step) => {
    const goThere = () => {
      open(step);
      list.focus();
    };
    return element("button", { onclick: goThere, ariaCurrent: step === folder ? "location" : null }, step.name);
  }));
}

function drawMap() {
  map.draw(folder, colouring().colour);
  byId("legend").replaceChildren(...colouring().legend().map(([label, colour]) => element("li", {}, swatch(colour), label)));
  outline(undefined);
}

function zoomFrom({ x, y, w, h }) {
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const canvas = byId("map");
  const transform = `translate(${x}px, ${y}px) scale(${w / canvas.clientWidth}, ${h / canvas.clientHeight})`;
  canvas.animate([{ transform, opacity: 0.4 }, {}], { duration: 180, easing: "ease-out" });
}

// Marks a node in the map or, with none, the keyboard's choice.
function outline(node) {
  const box = map.boxOf(node ?? (document.activeElement === list ? folder.children[chosen] : undefined));
  byId("outline").hidden = !box;
  if (box) Object.assign(byId("outline").style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.w}px`, height: `${box.h}px` });
}

// The list holds a run of the folder's children, which grows as it is scrolled.
let firstListed = 0;

function entry(position) {
  const node = folder.children[position];
  const item = element("li", {
    id: `entry-${position}`,
    role: "option",
    title: node.name,
    ariaSetSize: folder.children.length,
    ariaPosInSet: position + 1,
    onclick: () => (node.children ? open(node) : choose(position)),
    onpointerenter: () => outline(node),
  }, node.children ? span("folder") : swatch(typeColour(node.type)), span("name", node.name), span("size", node.count ? storedText(node) : "removed"));
  item.style.setProperty("--share", `${(100 * node.stored) / folder.stored || 0}%`);
  return item;
}

function entries(from, to) {
  return Array.from({ length: Math.min(to, folder.children.length) - from }, (_, i) => entry(from + i));
}

function choose(position) {
  chosen = Math.max(0, Math.min(position, folder.children.length - 1));
  if (!byId(`entry-${chosen}`)) {
    firstListed = Math.max(0, chosen - ENTRY_BATCH / 2);
    list.replaceChildren(...entries(firstListed, firstListed + ENTRY_BATCH));
  }
  list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  const item = byId(`entry-${chosen}`);
  list.setAttribute("aria-activedescendant", item?.id ?? "");
  if (!item) return;
  item.ariaSelected = true;
  // Unlike scrollIntoView, this leaves the page where it is.
  list.scrollTop = Math.min(item.offsetTop, Math.max(list.scrollTop, item.offsetTop + item.offsetHeight - list.clientHeight));
  outline(undefined);
}

list.onscroll = () => {
  const end = firstListed + list.children.length;
  if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) list.append(...entries(end, end + ENTRY_BATCH));
  if (list.scrollTop < list.clientHeight && firstListed > 0) {
    const { scrollTop, scrollHeight } = list, from = Math.max(0, firstListed - ENTRY_BATCH);
    list.prepend(...entries(from, firstListed));
    firstListed = from;
    list.scrollTop = scrollTop + list.scrollHeight - scrollHeight;
  }
};

const goIn = () => folder.children[chosen]?.children && open(folder.children[chosen]);
const goOut = () => folder.parent && open(folder.parent, folder);

const listKeys = {
  ArrowDown: () => choose(chosen + 1),
  ArrowUp: () => choose(chosen - 1),
  PageDown: () => choose(chosen + 10),
  PageUp: () => choose(chosen - 10),
  Home: () => choose(0),
  End: () => choose(Infinity),
  ArrowRight: goIn,
  Enter: goIn,
  ArrowLeft: goOut,
  Backspace: goOut,
  Escape: goOut,
};

const hasModifier = (event) => event.altKey || event.ctrlKey || event.metaKey;

list.onkeydown = (event) => {
  if (!listKeys[event.key] || hasModifier(event)) return;
  event.preventDefault();
  listKeys[event.key]();
};
list.onfocus = list.onblur = list.onpointerleave = () => outline(undefined);

document.onkeydown = (event) => {
  if (event.key !== "/" || event.target === search || hasModifier(event)) return;
  event.preventDefault();
  search.focus();
  search.select();
};
search.oninput = applySearch;
search.onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  list.focus();
};

function showTip(node, { clientX, clientY }) {
  const tip = byId("tip");
  tip.hidden = !node;
  if (!node) return;
  const facts = [`${formatSize(node.stored)} stored`, `${formatPercent(node.stored, node.size)} of ${formatSize(node.size)}`];
  if (node.children) facts.push(formatCount(node.count, "file"));
  if (hasEarlier) facts.push(node.isNew ? "new" : formatChange(node.change));
  tip.replaceChildren(span("muted", namesOf(node.parent).join("/")), element("strong", {}, node.name), span("", facts.join(" · ")));
  tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${clientY + (clientY + tip.offsetHeight + 24 > innerHeight ? -tip.offsetHeight - 10 : 18)}px`;
}

byId("map").onpointermove = (event) => {
  const node = map.nodeAt(event.offsetX, event.offsetY);
  outline(node);
  showTip(node, event);
};
byId("map").onpointerleave = (event) => {
  outline(undefined);
  showTip(undefined, event);
};
// A click on a folder's header opens it, and one on a file goes a level towards it.
byId("map").onclick = (event) => {
  const node = map.nodeAt(event.offsetX, event.offsetY);
  if (!node) return;
  if (node.parent === folder && !node.children) choose(folder.children.indexOf(node));
  else open(node.children ? node : lineage(node)[lineage(folder).length]);
  list.focus({ preventScroll: true });
};
byId("colouring").onchange = drawMap;

function showTotals() {
  const size = sum(packs, (pack) => pack.size), content = sum(files, (file) => file.size);
  const overBudget = packs.filter((pack) => pack.size > pack.maxSize).length;
  const totals = {
    Packs: formatNumber(packs.filter((pack) => pack.size).length),
    Files: formatNumber(files.length),
    Content: formatSize(content),
    "On disk": formatSize(size),
    Ratio: formatPercent(size, content),
    ...(hasEarlier && { Change: changeText(sum(packs, packChange)) }),
    ...(overBudget && { "Over budget": span("up", formatCount(overBudget, "pack")) }),
  };
  byId("totals").replaceChildren(...Object.entries(totals).map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value))));
}

matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  readTheme();
  open(folder, folder.children[chosen]);
};

document.body.classList.toggle("has-earlier", hasEarlier);
readTheme();
showTotals();
showPacks(actions);
applySearch();
new ResizeObserver(drawMap).observe(byId("stage"));
