// The list beside the map. It has elements for a run of its nodes, which grows
// as it is scrolled.

const ENTRY_BATCH = 200;

class EntryList {
  #element;
  #makeEntry;
  #nodes = [];
  #firstListed = 0;
  #position = 0;

  constructor(element, makeEntry) {
    this.#element = element;
    this.#makeEntry = makeEntry;
    element.onscroll = () => this.#grow();
  }

  get chosen() {
    return this.#nodes[this.#position];
  }

  get position() {
    return this.#position;
  }

  show(nodes, chosen) {
    this.#nodes = nodes;
    this.#element.replaceChildren();
    this.#element.scrollTop = 0;
    this.choose(chosen);
  }

  choose(node) {
    this.#position = this.#nodes.indexOf(node);
    this.move(0);
  }

  move(steps) {
    const list = this.#element;
    this.#position = Math.max(0, Math.min(this.#position + steps, this.#nodes.length - 1));
    if (!byId(`entry-${this.#position}`)) {
      this.#firstListed = Math.max(0, this.#position - ENTRY_BATCH / 2);
      list.replaceChildren(...this.#entries(this.#firstListed, this.#firstListed + ENTRY_BATCH));
    }
    list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const item = byId(`entry-${this.#position}`);
    list.setAttribute("aria-activedescendant", item?.id ?? "");
    if (!item) return;
    item.ariaSelected = true;
    // Unlike scrollIntoView, this leaves the page where it is.
    list.scrollTop = Math.min(item.offsetTop, Math.max(list.scrollTop, item.offsetTop + item.offsetHeight - list.clientHeight));
  }

  #entries(from, to) {
    return this.#nodes.slice(from, to).map((node, i) =>
      Object.assign(this.#makeEntry(node), { id: `entry-${from + i}`, role: "option", ariaSetSize: this.#nodes.length, ariaPosInSet: from + i + 1 }));
  }

  #grow() {
    const list = this.#element, end = this.#firstListed + list.children.length;
    if (list.scrollTop + 2 * list.clientHeight > list.scrollHeight) list.append(...this.#entries(end, end + ENTRY_BATCH));
    if (list.scrollTop < list.clientHeight && this.#firstListed > 0) {
      const { scrollTop, scrollHeight } = list, from = Math.max(0, this.#firstListed - ENTRY_BATCH);
      list.prepend(...this.#entries(from, this.#firstListed));
      this.#firstListed = from;
      list.scrollTop = scrollTop + list.scrollHeight - scrollHeight;
    }
  }
}
