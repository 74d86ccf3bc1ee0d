// Draws a folder as nested rectangles. The work is bounded by the canvas's
// pixels, however many files there are.

const MIN_TILE_AREA = 6;
const HEADER_HEIGHT = 19;
const LINE_HEIGHT = 14;
const FEWEST_LETTERS = 10;

// Yields [node, box] for the children of a folder, in rows that keep boxes close
// to square. The nodes too small to see come last, as one box under the first.
function* squarify(folder, areaOf, { x, y, w, h }) {
  const nodes = folder.children.filter(areaOf).sort((a, b) => areaOf(b) - areaOf(a));
  const scale = (w * h) / areaOf(folder);
  for (let start = 0; start < nodes.length; ) {
    const largest = areaOf(nodes[start]) * scale;
    if (largest < MIN_TILE_AREA) {
      yield [nodes[start], { x, y, w, h, isRest: true }];
      return;
    }
    const side = Math.min(w, h);
    let end = start, area = 0;
    for (let best = Infinity; end < nodes.length; end++) {
      const next = areaOf(nodes[end]) * scale;
      const depth = (area + next) / side;
      const worst = Math.max(largest / depth ** 2, depth ** 2 / next);
      if (worst > best) break;
      [best, area] = [worst, area + next];
    }
    const depth = area / side, isColumn = w >= h;
    for (let along = 0; start < end; start++) {
      const length = (areaOf(nodes[start]) * scale) / depth;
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
  #colouring;

  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d");
  }

  draw(folder, colouring) {
    const { clientWidth: w, clientHeight: h } = this.#canvas;
    this.#canvas.width = w * devicePixelRatio;
    this.#canvas.height = h * devicePixelRatio;
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    this.#context.textBaseline = "middle";
    this.#colouring = colouring;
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

  #drawChildren(folder, area, depth, hasHeaders = true) {
    for (const [node, box] of squarify(folder, this.#colouring.area, area)) {
      if (!box.isRest) this.#boxes.set(node, box);
      if (node.children && !box.isRest && box.w > 8 && box.h > 8) this.#drawFolder(node, box, depth, hasHeaders);
      else this.#drawTile(node, box);
    }
  }

  #drawFolder(folder, box, depth, mayHaveHeader) {
    // A chain of lone folders shares one header.
    let name = folder.name;
    while (folder.children.length === 1 && folder.children[0].children) {
      folder = folder.children[0];
      name += `/${folder.name}`;
    }
    // Headers take room from the files, so a deep folder must be large to have one.
    const hasRoom = mayHaveHeader && Math.min(box.w - 8, box.h) >= (depth > 1 ? 104 : 56);
    const nameFont = `${depth ? 500 : 650} 12px`, room = box.w - 16;
    const lines = hasRoom ? this.#fit(name, nameFont, room, box.h < 80 ? 1 : 2) : [];
    if (!lines.length) {
      // A header further down would pass for this folder's.
      this.#drawChildren(folder, inset(box, depth ? 0.5 : 2), depth + 1, false);
      return;
    }
    box = inset(box, depth ? 1 : 2);
    this.#fill(box, depth % 2 ? theme["folder-inner"] : theme.folder, depth ? 4 : 6);
    const x = box.x + 6, y = box.y + HEADER_HEIGHT / 2 + 1;
    this.#write(lines, x, y, nameFont, theme.text);
    // In a narrow folder the caption gets a line of its own.
    const [caption, colour] = this.#colouring.caption(folder);
    const indent = this.#width(lines.at(-1), nameFont) + 6, width = this.#width(caption, "11px");
    const isBelow = indent + width > room && width <= room;
    const drop = (isBelow ? lines.length : lines.length - 1) * LINE_HEIGHT;
    if (width <= room) this.#write([caption], isBelow ? x : x + indent, y + drop, "11px", colour);
    this.#drawChildren(folder, inset(box, 2, HEADER_HEIGHT + drop), depth + 1);
  }

  #drawTile(node, box) {
    const side = Math.min(box.w, box.h), room = box.w - 9;
    this.#fill(inset(box, Math.min(0.5, side / 10)), this.#colouring.colour(node), side > 12 ? 2 : 0);
    if (box.isRest) this.#drawGrain(box);
    if (box.isRest || box.w < 56 || box.h < 20) return;
    const mostLines = Math.floor((box.h - 6) / LINE_HEIGHT);
    const lines = this.#fit(node.name, "500 11px", room, Math.min(mostLines, 4)), [caption] = this.#colouring.caption(node);
    this.#write(lines, box.x + 5, box.y + 12, "500 11px", theme["tile-text"]);
    if (lines.length && lines.length < mostLines && this.#width(caption, "10px") <= room) {
      this.#write([caption], box.x + 5, box.y + 12 + lines.length * LINE_HEIGHT, "10px", theme["tile-text"]);
    }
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

  #width(text, font) {
    this.#context.font = `${font} ${theme.font}`;
    return this.#context.measureText(text).width;
  }

  // Breaks a name into lines between its words. What is left over is shortened into the last.
  #fit(name, font, room, mostLines) {
    const words = name.split(/(?<=[-_/ ])|(?=\.)|(?<=\p{Ll})(?=\p{Lu})/u), lines = [];
    while (words.length && lines.length < mostLines - 1 && this.#width(words[0], font) <= room) {
      let line = words.shift();
      while (words.length && this.#width(line + words[0], font) <= room) line += words.shift();
      lines.push(line);
    }
    if (words.length) lines.push(this.#shorten(words.join(""), font, room));
    return lines.includes("") ? [] : lines;
  }

  // Drops the middle, since names differ most at their ends. A mere stump is dropped whole.
  #shorten(text, font, room) {
    const characters = [...text];
    for (let keep = characters.length, width; (width = this.#width(text, font)) > room; ) {
      keep = Math.min(keep - 1, Math.floor((keep * room) / width));
      if (keep < FEWEST_LETTERS) return "";
      const head = Math.floor(keep / 2);
      text = `${characters.slice(0, head).join("")}…${characters.slice(head - keep).join("")}`;
    }
    return text;
  }

  #write(lines, x, y, font, colour) {
    this.#context.font = `${font} ${theme.font}`;
    this.#context.fillStyle = colour;
    lines.forEach((line, i) => this.#context.fillText(line, x, y + i * LINE_HEIGHT));
  }
}
