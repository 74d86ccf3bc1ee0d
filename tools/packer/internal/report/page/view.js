// What the page shows. It is kept in the address, so that it outlasts a reload,
// can be sent, and is a step for the Back button.

const view = { folder: root, search: "", colouring: "type", isExact: false };

function addressOfView() {
  const [pack, ...dirs] = namesOf(view.folder);
  const fields = {
    pack,
    folder: dirs.map((dir) => `${dir}/`).join(""),
    search: view.search,
    colour: view.colouring !== "type" && view.colouring,
    sizes: view.isExact && "exact",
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
  };
}

// A step that is typing replaces one that was, so that a search is one step.
function recordView(isTyping) {
  const address = addressOfView();
  if (address !== (location.hash || "#")) history[isTyping && history.state?.isTyping ? "replaceState" : "pushState"]({ isTyping }, "", address);
}

const endTyping = () => history.replaceState(null, "");
