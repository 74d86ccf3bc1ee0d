// The tables below the map.

const FIRST_ROWS = 10;
const MORE_ROWS = 100;

// `columns` maps a heading to the function that makes a row's cell. Rows are
// made as they are asked for, as there may be very many.
function showTable(id, note, rows, columns) {
  const section = byId(id);
  section.replaceChildren(section.firstElementChild, element("p", { className: "note" }, note));
  if (!rows.length) return;
  const body = element("tbody");
  const more = element("button", { className: "more" });
  const addRows = (count) => {
    // A button that hides two rows saves nothing.
    const end = body.rows.length + count + 2 >= rows.length ? rows.length : body.rows.length + count;
    for (const row of rows.slice(body.rows.length, end)) {
      body.append(element("tr", {}, ...Object.values(columns).map((cell) => element("td", {}, cell(row)))));
    }
    more.textContent = `Show more (${formatNumber(rows.length - body.rows.length)} left)`;
    more.hidden = body.rows.length === rows.length;
  };
  more.onclick = () => {
    const next = body.rows.length;
    addRows(MORE_ROWS);
    view.rows.set(id, body.rows.length);
    amendView();
    body.rows[next].querySelector("button")?.focus();
  };
  addRows(Math.max(view.rows.get(id) ?? 0, FIRST_ROWS));
  const headings = Object.keys(columns).map((heading) => element("th", { scope: "col" }, heading));
  section.append(element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body), more);
}

// A node's name, over the path of its folder.
function nodeLink(node, actions) {
  const dirs = namesOf(node.parent).flatMap((name) => [`${name}/`, element("wbr")]);
  return link(() => actions.reveal(node), icon(node), span("name", node.name), span("dir", ...dirs));
}

const NEAR_BUDGET = 0.9;
const budgetUsed = (pack) => pack.size / pack.maxSize || 0;

function budgetCell(pack) {
  const { size, maxSize } = pack;
  if (!maxSize) return span("budget muted", "–");
  const level = size > maxSize ? "up" : budgetUsed(pack) > NEAR_BUDGET ? "near" : "down";
  const excess = size > maxSize ? span("up", sizeText(size - maxSize), " over,") : "";
  const share = span("", `${formatPercent(size, maxSize)} of `, sizeText(maxSize));
  return span("budget metered", span("", excess, " ", share), bar(budgetUsed(pack), `var(--${level})`));
}

const packLink = (pack, actions) => link(() => actions.reveal(pack.folder), span("name", pack.name));

function showPacks(actions) {
  const urgency = (pack) => Math.max(budgetUsed(pack), NEAR_BUDGET);
  showTable("packs", "Sizes as a build writes them, with their headers and lists of files.", packs.toSorted((a, b) => urgency(b) - urgency(a) || b.size - a.size), {
    Pack: (pack) => packLink(pack, actions),
    Files: (pack) => (pack.size ? formatNumber(pack.paths.length) : span("muted", "removed")),
    Size: (pack) => sizeText(pack.size),
    Ratio: (pack) => formatPercent(pack.size, sum(pack.sizes, (size) => size)),
    ...(hasEarlier && { Change: (pack) => changeText(pack.change) }),
    ...(packs.some((pack) => pack.maxSize) && { Budget: budgetCell }),
  });
}

function showPatches(actions) {
  const note = "A patched pack also holds older files. Everywhere else on this page it counts as a fresh build of the files that it has now.";
  showTable("patches", note, packs.filter((pack) => pack.patch).sort((a, b) => b.onDisk - a.onDisk), {
    Pack: (pack) => packLink(pack, actions),
    Base: ({ patch }) => sizeText(patch.baseSize),
    Patch: ({ patch }) => span("", patch.isFaulty ? span("up", "not whole, ") : "", sizeText(patch.size)),
    "On disk": (pack) => sizeText(pack.onDisk),
    "Fresh build": (pack) => sizeText(pack.size),
  });
}

function showTypes(inScope, actions) {
  const types = totalsByType(inScope).filter((total) => total.count);
  showTable("types", types.length ? "The ratio is stored bytes over content." : "No files here.", types, {
    Type: ({ type }) => link(() => actions.search(`*${literalPattern(type) || "."}`), swatch(typeColour(type)), span("name", typeName(type))),
    Files: (total) => formatNumber(total.count),
    Content: (total) => sizeText(total.size),
    Stored: (total) => span("metered", sizeText(total.stored), bar(total.stored / types[0].stored, typeColour(total.type))),
    Ratio: (total) => formatPercent(total.stored, total.size),
  });
}

function showLargest(inScope, actions) {
  const present = inScope.filter((file) => file.count).sort(byStored);
  showTable("largest", present.length ? "By stored bytes." : "No files here.", present, {
    File: (file) => nodeLink(file, actions),
    Content: (file) => sizeText(file.size),
    Stored: storedText,
    Ratio: (file) => formatPercent(file.stored, file.size),
  });
}

const changeColumns = {
  Before: (node) => (node.isNew ? span("muted", "new") : sizeText(node.stored - node.change)),
  Now: storedText,
  Change: (node) => changeText(node.change),
};

function showChangedFiles(id, sign, inScope, actions) {
  const changed = inScope.filter((file) => Math.sign(file.change) === sign).sort(byChange);
  const note = `${formatChange(sum(changed, (file) => file.change))} stored in ${formatCount(changed.length, "file")} since the earlier build.`;
  showTable(id, changed.length ? note : "Nothing here.", changed, { File: (file) => nodeLink(file, actions), ...changeColumns });
}

// Names each change once: at the top of what is new or removed, and else at the deepest folder that has all of it.
function showChangedFolders(top, actions) {
  const cameOrWent = (folder) => folder !== top && (folder.isNew || folder.isRemoved);
  const passesOn = (folder) => folder.children.some((child) => child.children && child.change === folder.change);
  const changed = foldersBelow(top).slice(1).filter((folder) => folder.change && !cameOrWent(folder.parent) && (cameOrWent(folder) || !passesOn(folder)));
  const note = changed.length ? "Each with all that is below it." : "Nothing here.";
  showTable("changed", note, changed.sort(byChange), { Folder: (folder) => nodeLink(folder, actions), ...changeColumns });
}

function showDuplicates(inScope, actions) {
  const shownCopies = 4;
  const scope = new Set(inScope);
  const groups = duplicates.filter(({ copies }) => copies.some((copy) => scope.has(copy)));
  const note = `Equal byte for byte. Keeping one copy of each would save ${formatSize(sum(groups, (group) => group.spare))}.`;
  const listCopies = (group) => {
    const { copies, id } = group, count = view.rows.get(id) ?? shownCopies;
    const list = span("copies");
    for (const copy of copies.slice(0, count)) list.append(nodeLink(copy, actions));
    if (copies.length > count) {
      const showMore = () => {
        view.rows.set(id, count + MORE_ROWS);
        amendView();
        const longer = listCopies(group);
        list.replaceWith(longer);
        longer.children[count].focus();
      };
      list.append(link(showMore, span("muted", `and ${formatNumber(copies.length - count)} more`)));
    }
    return list;
  };
  showTable("duplicates", groups.length ? note : "No file here has a copy in another pack.", groups, {
    Copies: listCopies,
    Content: ({ copies }) => sizeText(copies[0].size),
    Saving: ({ spare }) => sizeText(spare),
  });
}

function showTables(folder, actions) {
  const inScope = filesBelow(folder);
  showPacks(actions);
  showPatches(actions);
  showChangedFolders(folder, actions);
  showChangedFiles("grown", 1, inScope, actions);
  showChangedFiles("shrunk", -1, inScope, actions);
  showTypes(inScope, actions);
  showLargest(inScope, actions);
  showDuplicates(inScope, actions);
}
