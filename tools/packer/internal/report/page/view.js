// What the page shows. It is kept in the address, so that it outlasts a reload,
// can be sent, and is a step for the Back button.

// `rows` has, for each table that was made longer, how many rows it shows.
const view = { folder: root, search: "", colouring: "type", isExact: false, rows: new Map() };

function addressOfView() {
  const [pack, ...dirs] = namesOf(view.folder);
  const fields = {
    pack,
    folder: dirs.map((dir) => `${dir}/`).join(""),
    entry: entries.position > 0 && entries.chosen.name,
    search: view.search,
    colour: view.colouring !== "type" && view.colouring,
    sizes: view.isExact && "exact",
    rows: [...view.rows].map((pair) => pair.join("-")).join("."),
  };
  return `#${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`.replaceAll("%2F", "/");
}

// An address may be that of another build's report, so what is not here is passed over.
function viewOfAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const names = [fields.get("pack"), ...(fields.get("folder") ?? "").split("/")];
  let folder = root;
  while (folder.folders.has(names[0])) folder = folder.folders.get(names.shift());
  return {
    folder,
    search: fields.get("search") ?? "",
    colouring: Object.keys(colourings).find((name) => name === fields.get("colour")) ?? "type",
    isExact: fields.get("sizes") === "exact",
    rows: new Map([...(fields.get("rows") ?? "").matchAll(/(\w+)-(\d+)/g)].map(([, table, count]) => [table, Number(count)])),
  };
}

function entryOfAddress(folder) {
  const name = new URLSearchParams(location.hash.slice(1)).get("entry");
  return folder.files.find((file) => file.name === name) ?? folder.folders.get(name);
}

// A step that is typing replaces one that was, so that a search is one step.
function recordView(isTyping) {
  const address = addressOfView();
  if (address !== (location.hash || "#")) history[isTyping && history.state?.isTyping ? "replaceState" : "pushState"]({ isTyping }, "", address);
}

// Choosing an entry or showing more rows is no step of its own.
const amendView = () => history.replaceState(history.state, "", addressOfView());

const endTyping = () => history.replaceState(null, "");
