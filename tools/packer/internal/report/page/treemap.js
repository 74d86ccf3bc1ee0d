// Draws a folder as nested rectangles. The work is bounded by the canvas's
// pixels, however many files there are.

const MIN_TILE_AREA = 6;
const HEADER_HEIGHT = 19;

// Yields [node, box] for nodes sorted by size, in rows that keep boxes close to
// square. The nodes too small to see come last, as one box under the first.
function* squarify(nodes, total, { x, y, w, h }) {
  const scale = (w * h) / total;
  for (let start = 0; start < nodes.length && nodes[start].stored > 0; ) {
    const largest = nodes[start].stored * scale;
    if (largest < MIN_TILE_AREA) {
      yield [nodes[start], { x, y, w, h, isRest: true }];
      return;
    }
    const side = Math.min(w, h);
    let end = start, area = 0;
    for (let best = Infinity; end < nodes.length; end++) {
      const next = nodes[end].stored * scale;
      const depth = (area + next) / side;
      const worst = Math.max(largest / depth ** 2, depth ** 2 / next);
      if (worst > best) break;
      [best, area] = [worst, area + next];
    }
    const depth = area / side, isColumn = w >= h;
    for (let along = 0; start < end; start++) {
      const length = (nodes[start].stored * scale) / depth;
      yield [nodes[start], isColumn ? { x, y: y + along, w: depth, h: length } : { x: x + along, y, w: length, h: depth }];
      along += length;
    }
    if (isColumn) [x, w] = [x + depth, w - depth];
    else [y, h] = [y + depth, h - depth];
  }
}

const inset = ({ x, y, w, h }, by, top = by) => ({ x: x + by, y: y + top, w: w - 2 * by, h: h - by - top });

class Treemap {
  #boxes = new Map(); // parents before their children
  #canvas;
  #context;
  #colourOf;

  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d");
  }

  draw(folder, colourOf) {
    const { clientWidth: w, clientHeight: h } = this.#canvas;
    this.#canvas.width = w * devicePixelRatio;
    this.#canvas.height = h * devicePixelRatio;
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    this.#context.textBaseline = "middle";
    this.#colourOf = colourOf;
    this.#boxes.clear();
    this.#drawChildren(folder, { x: 0, y: 0, w, h }, 0);
  }

  boxOf(node) {
    return this.#boxes.get(node);
  }

  nodeAt(x, y) {
    let innermost;
    for (const [node, box] of this.#boxes) {
      if (x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h) innermost = node;
    }
    return innermost;
  }

  #drawChildren(folder, area, depth) {
    for (const [node, box] of squarify(folder.children, folder.stored, area)) {
      if (!box.isRest) this.#boxes.set(node, box);
      if (node.children && !box.isRest && box.w > 8 && box.h > 8) this.#drawFolder(node, box, depth);
      else this.#drawTile(node, box);
    }
  }

  #drawFolder(folder, box, depth) {
    // A chain of lone folders shares one header.
    let name = folder.name;
    while (folder.children.length === 1 && folder.children[0].children) {
      folder = folder.children[0];
      name += `/${folder.name}`;
    }
    // Headers take room from the files, so a deep folder must be large to have one.
    if (Math.min(box.w - 8, box.h) < (depth > 1 ? 104 : 56)) {
      this.#drawChildren(folder, inset(box, depth ? 0.5 : 2), depth + 1);
      return;
    }
    box = inset(box, depth ? 1 : 2);
    this.#fill(box, depth % 2 ? theme["folder-inner"] : theme.folder, depth ? 4 : 6);
    const middle = box.y + HEADER_HEIGHT / 2 + 1, room = box.w - 12;
    const used = this.#write(name, box.x + 6, middle, room, `${depth ? 500 : 650} 12px`, theme.text) + 6;
    if (room - used > 58) this.#write(formatSize(folder.stored), box.x + 6 + used, middle, room - used, "11px", theme.muted);
    this.#drawChildren(folder, inset(box, 2, HEADER_HEIGHT), depth + 1);
  }

  #drawTile(node, box) {
    const side = Math.min(box.w, box.h);
    this.#fill(inset(box, Math.min(0.5, side / 10)), this.#colourOf(node), side > 12 ? 2 : 0);
    if (box.isRest) this.#drawGrain(box);
    if (box.isRest || box.w < 56 || box.h < 20) return;
    this.#write(node.name, box.x + 5, box.y + 12, box.w - 9, "500 11px", theme["tile-text"]);
    if (box.h > 36) this.#write(formatSize(node.stored), box.x + 5, box.y + 26, box.w - 9, "10px", theme["tile-text"]);
  }

  // Keeps many tiny files from looking like one large one.
  #drawGrain({ x, y, w, h }) {
    this.#context.fillStyle = theme.card;
    for (let at = 2; at < w - 1; at += 2) this.#context.fillRect(Math.round(x + at), y, 0.4, h);
    for (let at = 2; at < h - 1; at += 2) this.#context.fillRect(x, Math.round(y + at), w, 0.4);
  }

  #fill({ x, y, w, h }, colour, radius) {
    this.#context.fillStyle = colour;
    if (!radius) {
      this.#context.fillRect(x, y, w, h);
      return;
    }
    this.#context.beginPath();
    this.#context.roundRect(x, y, w, h, radius);
    this.#context.fill();
  }

  // Shortens the text to fit the room, and returns the width that it took.
  #write(text, x, y, room, font, colour) {
    this.#context.font = `${font} ${theme.font}`;
    this.#context.fillStyle = colour;
    const characters = [...text];
    let width = this.#context.measureText(text).width;
    for (let keep = characters.length; width > room && keep > 0; width = this.#context.measureText(text).width) {
      keep = Math.floor((keep * room) / width);
      text = `${characters.slice(0, keep).join("")}…`;
    }
    this.#context.fillText(text, x, y);
    return width;
  }
}
