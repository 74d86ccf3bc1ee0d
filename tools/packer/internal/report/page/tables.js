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
    body.rows[next].querySelector("button")?.focus();
  };
  addRows(FIRST_ROWS);
  const headings = Object.keys(columns).map((heading) => element("th", { scope: "col" }, heading));
  section.append(element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body), more);
}

const link = (onclick, ...children) => element("button", { className: "link", onclick }, ...children);

function fileLink(file, actions) {
  const dir = `${file.pack.name}/${file.path.slice(0, file.path.length - file.name.length)}`;
  const made = link(() => actions.reveal(file), swatch(typeColour(file.type)), span("dir", dir), span("name", file.name));
  made.title = dir + file.name;
  return made;
}

const storedText = (node) => (node.size && !node.stored ? span("muted", "shared") : formatSize(node.stored));

const isNearBudget = ({ size, maxSize }) => size > 0.9 * maxSize;

function budgetCell({ size, maxSize }) {
  if (!maxSize) return span("muted", "–");
  const level = size > maxSize ? "up" : isNearBudget({ size, maxSize }) ? "near" : "down";
  const text = size > maxSize ? `${formatSize(size - maxSize)} over` : formatPercent(size, maxSize);
  return span("metered", span(size > maxSize ? level : "", `${text} of ${formatSize(maxSize)}`), bar(size / maxSize, `var(--${level})`));
}

const packChange = (pack) => pack.size - (pack.earlier?.size ?? 0);

function showPacks(actions) {
  const content = (pack) => sum(pack.sizes, (size) => size);
  const urgentFirst = packs.toSorted((a, b) => isNearBudget(b) - isNearBudget(a) || b.size - a.size);
  showTable("packs", "Sizes on disk, catalogs included.", urgentFirst, {
    Pack: (pack) => link(() => actions.openPack(pack), span("name", pack.name)),
    Files: (pack) => (pack.size ? formatNumber(pack.paths.length) : span("muted", "removed")),
    Size: (pack) => formatSize(pack.size),
    Ratio: (pack) => formatPercent(pack.size, content(pack)),
    ...(hasEarlier && { Change: (pack) => changeText(packChange(pack)) }),
    ...(packs.some((pack) => pack.maxSize) && { Budget: budgetCell }),
  });
}

function showTypes(inScope, actions) {
  const types = totalsByType(inScope).filter((total) => total.count);
  showTable("types", types.length ? "The ratio is stored bytes over content." : "No files here.", types, {
    Type: ({ type }) => link(() => actions.search(`*${type || "."}`), swatch(typeColour(type)), span("name", typeName(type))),
    Files: (total) => formatNumber(total.count),
    Content: (total) => formatSize(total.size),
    Stored: (total) => span("metered", formatSize(total.stored), bar(total.stored / types[0].stored, typeColour(total.type))),
    Ratio: (total) => formatPercent(total.stored, total.size),
  });
}

function showLargest(inScope, actions) {
  const present = inScope.filter((file) => file.count).sort(byStored);
  showTable("largest", present.length ? "By stored bytes." : "No files here.", present, {
    File: (file) => fileLink(file, actions),
    Content: (file) => formatSize(file.size),
    Stored: storedText,
    Ratio: (file) => formatPercent(file.stored, file.size),
  });
}

function showChanges(id, sign, inScope, actions) {
  const changed = inScope.filter((file) => Math.sign(file.change) === sign).sort((a, b) => sign * (b.change - a.change));
  const note = `${formatChange(sum(changed, (file) => file.change))} stored in ${formatCount(changed.length, "file")} since the earlier build.`;
  showTable(id, changed.length ? note : "Nothing here.", changed, {
    File: (file) => fileLink(file, actions),
    Before: (file) => (file.isNew ? span("muted", "new") : formatSize(file.stored - file.change)),
    Now: (file) => (file.isRemoved ? span("muted", "removed") : storedText(file)),
    Change: (file) => changeText(file.change),
  });
}

function showDuplicates(inScope, actions) {
  const shownCopies = 4;
  const scope = new Set(inScope);
  const groups = duplicates.filter(({ copies }) => copies.some((copy) => scope.has(copy)));
  const note = `Equal byte for byte. Keeping one copy of each would save ${formatSize(sum(groups, (group) => group.spare))}.`;
  const listCopies = (copies, count) => {
    const list = span("copies");
    for (const copy of copies.slice(0, count)) list.append(fileLink(copy, actions));
    if (copies.length > count) {
      const showMore = () => {
        const longer = listCopies(copies, count + MORE_ROWS);
        list.replaceWith(longer);
        longer.children[count].focus();
      };
      list.append(link(showMore, span("muted", `and ${formatNumber(copies.length - count)} more`)));
    }
    return list;
  };
  showTable("duplicates", groups.length ? note : "No file here has a copy in another pack.", groups, {
    Copies: ({ copies }) => listCopies(copies, shownCopies),
    Content: ({ copies }) => formatSize(copies[0].size),
    Saving: ({ spare }) => formatSize(spare),
  });
}

// Shows the tables that follow the current folder and the search.
function showScopedTables(folder, actions) {
  const inScope = filesBelow(folder);
  showTypes(inScope, actions);
  showLargest(inScope, actions);
  showDuplicates(inScope, actions);
  showChanges("grown", 1, inScope, actions);
  showChanges("shrunk", -1, inScope, actions);
}
