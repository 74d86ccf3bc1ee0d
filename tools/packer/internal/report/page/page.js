// Shows the view, and has the mouse and the keyboard change it.

const map = new Treemap(byId("map"));
const entries = new EntryList(byId("entries"), entry);
const list = byId("entries");
const search = byId("search");
const colouring = () => colourings[view.colouring];

const actions = {
  search(query) {
    go({ search: query });
    search.focus();
  },
  // A search that hides the node is cleared.
  reveal(node) {
    const isFound = node.parent.children.includes(node);
    go({ folder: node.children ? node : node.parent, search: isFound ? view.search : "" }, node);
    list.focus();
  },
};

function go(change, chosen = entries.chosen) {
  show(change, chosen);
  recordView(document.activeElement === search);
}

function show(change, chosen) {
  const from = change.folder && map.boxOf(change.folder);
  if ("search" in change) filterTree(change.search);
  const { folder } = Object.assign(view, change);
  if (search.value !== view.search) search.value = view.search;
  byId("colouring").querySelector(`[value=${view.colouring}]`).checked = true;
  byId("exact").checked = view.isExact;
  byId("tip").hidden = true;
  showTotals();
  showCrumbs();
  showScope();
  showBlank();
  entries.show(folder.children.toSorted(colouring().order), chosen);
  drawMap();
  showTables(folder, actions);
  if (from) zoomFrom(from);
}

function showTotals() {
  const size = sum(packs, (pack) => pack.size), content = sum(files, (file) => file.size);
  const overBudget = packs.filter((pack) => pack.size > pack.maxSize).length;
  const jump = (id, ...children) => link(() => byId(id).scrollIntoView(), ...children);
  const totals = {
    Packs: formatNumber(packs.filter((pack) => pack.size).length),
    Files: formatNumber(files.length),
    Content: sizeText(content),
    Size: sizeText(size),
    ...(packs.some((pack) => pack.patch) && { "On disk, with patches": jump("patches", sizeText(sum(packs, (pack) => pack.onDisk))) }),
    Ratio: formatPercent(size, content),
    ...(hasEarlier && { Change: changeText(sum(packs, (pack) => pack.change)) }),
    ...(overBudget && { "Over budget": jump("packs", span("up", formatCount(overBudget, "pack"))) }),
  };
  byId("totals").replaceChildren(...Object.entries(totals).map(([label, value]) =>
    element("div", {}, element("dt", {}, label), element("dd", {}, value))));
}

// Above whole packs, a second line has what their files lack to the packs' own figures.
function showScope() {
  const { folder } = view;
  const line = (id, label, size, change) => byId(id).replaceChildren(span("", `${label} · `, sizeText(size)), hasEarlier ? changeText(change) : "");
  line("scope", formatCount(folder.count, "file"), folder.stored, folder.change);
  const whole = packs.filter((pack) => folder === root || folder === pack.folder);
  line("overhead", "Headers and lists", sum(whole, (pack) => pack.size) - folder.stored, sum(whole, (pack) => pack.change) - folder.change);
  byId("overhead").hidden = !whole.length || Boolean(view.search.trim());
}

function choose(node) {
  entries.choose(node);
  amendView();
}

function open(folder) {
  if (folder.parent === view.folder) choose(folder); // for the way back
  go({ folder }, view.folder);
  list.focus({ preventScroll: true });
}

function showCrumbs() {
  byId("crumbs").replaceChildren(...[root, ...lineage(view.folder)].map((step) =>
    element("button", { onclick: () => open(step), ariaCurrent: step === view.folder ? "location" : null }, step.name)));
}

// Says why the map is empty, if it is.
function showBlank() {
  const { folder } = view;
  const reason = () => {
    if (folder.count) return ["These files take no room."];
    if (folder.children.length || !view.search.trim()) return [folder.change ? "These files were removed." : "No files."];
    if (root.count) return ["No path matches here.", link(() => open(root), `Show ${formatCount(root.count, "file")} in all packs`)];
    return ["No path matches.", view.search.includes("/") ? " A pattern with a slash starts at the top of a pack; put **/ in front for any depth." : ""];
  };
  byId("blank").replaceChildren(...reason());
  byId("blank").hidden = colouring().area(folder) > 0;
}

function drawMap() {
  map.draw(view.folder, colouring());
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
  const box = map.boxOf(node ?? (document.activeElement === list ? entries.chosen : undefined));
  byId("outline").hidden = !box;
  if (box) Object.assign(byId("outline").style, { left: `${box.x}px`, top: `${box.y}px`, width: `${box.w}px`, height: `${box.h}px` });
}

function entry(node) {
  const { area, figure } = colouring();
  const item = element("li", {
    onclick: () => (node.children ? open(node) : choose(node)),
    onpointerenter: () => outline(node),
  }, icon(node), span("name", node.name), span("size", figure(node)));
  item.style.setProperty("--share", `${(100 * area(node)) / area(view.folder) || 0}%`);
  return item;
}

const goIn = () => entries.chosen?.children && open(entries.chosen);
const goOut = () => view.folder.parent && open(view.folder.parent);

const listKeys = {
  ArrowDown: () => entries.move(1),
  ArrowUp: () => entries.move(-1),
  PageDown: () => entries.move(10),
  PageUp: () => entries.move(-10),
  Home: () => entries.move(-Infinity),
  End: () => entries.move(Infinity),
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
  outline(undefined);
};
// Browsers limit how often an address may change, and a key that is held repeats.
list.onkeyup = amendView;
list.onfocus = list.onblur = list.onpointerleave = () => outline(undefined);

document.onkeydown = (event) => {
  if (event.key !== "/" || event.target === search || hasModifier(event)) return;
  event.preventDefault();
  search.focus();
  search.select();
};
search.oninput = () => go({ search: search.value }, null);
search.onblur = endTyping;
search.onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  list.focus();
};

function showTip(node, { clientX, clientY }) {
  const tip = byId("tip");
  tip.hidden = !node;
  if (!node) return;
  const facts = node.isRemoved ? ["removed"] : [`${formatBytes(node.stored)} stored`, `${formatPercent(node.stored, node.size)} of ${formatSize(node.size)}`];
  if (node.children && node.count) facts.push(formatCount(node.count, "file"));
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
  if (node?.children) open(node);
  else if (node?.parent === view.folder) choose(node);
  else if (node) open(lineage(node)[lineage(view.folder).length]);
  list.focus({ preventScroll: true });
};
// The second click of a double click would hit what the first has put there.
addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), { capture: true });

byId("colouring").onchange = (event) => go({ colouring: event.target.value });
byId("exact").onchange = (event) => go({ isExact: event.target.checked });

function showAddress() {
  const addressed = viewOfAddress(), entry = entryOfAddress(addressed.folder);
  show(addressed, entry);
  if (entry) list.focus({ preventScroll: true });
}

onpopstate = showAddress;
matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  readTheme();
  show({}, entries.chosen);
};

document.body.classList.toggle("has-earlier", hasEarlier);
byId("patches").hidden = !packs.some((pack) => pack.patch);
readTheme();
byId("warnings").append(
  data.failure ? element("li", { className: "up" }, `Failed: ${data.failure}.`) : "",
  ...data.warnings.map((warning) => element("li", {}, warning)));
showAddress();
new ResizeObserver(drawMap).observe(byId("stage"));
