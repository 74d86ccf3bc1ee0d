// Numbers as text, and text as elements. Names reach the page only through
// `append` and the canvas, neither of which reads markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const span = (className, ...children) => element("span", { className }, ...children);

const link = (onclick, ...children) => element("button", { className: "link", onclick }, ...children);

const formatNumber = new Intl.NumberFormat("en").format;
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatBytes = (bytes) => `${formatNumber(bytes)} B`;

function formatSize(bytes) {
  if (view.isExact || bytes < 1024) return formatBytes(bytes);
  let unit = -1;
  for (; bytes >= 1023.95; bytes /= 1024) unit++; // more would read "1024.0"
  return `${bytes.toFixed(1)} ${"KMGTPE"[unit]}iB`;
}

const formatChange = (bytes, format = formatSize) => (bytes ? (bytes > 0 ? "+" : "−") + format(Math.abs(bytes)) : "±0");

// Only nothing is 0%, and only the whole is 100%.
function formatPercent(part, whole) {
  if (!whole) return "–";
  const percent = (100 * part) / whole, rounded = Math.round(percent);
  if (part === 0 || part === whole || (rounded !== 0 && rounded !== 100)) return `${rounded}%`;
  if (percent < 0.1) return "<0.1%";
  if (percent > 99.9 && percent < 100.1) return part < whole ? ">99.9%" : ">100%";
  return `${percent.toFixed(1)}%`;
}

const trend = (change) => (change > 0 ? "up" : change < 0 ? "down" : "muted");
const sizeText = (bytes) => element("span", { title: formatBytes(bytes) }, formatSize(bytes));
const changeText = (bytes) => element("span", { className: trend(bytes), title: formatChange(bytes, formatBytes) }, formatChange(bytes));

function storedText(node) {
  if (node.isRemoved) return span("muted", "removed");
  return node.size && !node.stored ? span("muted", "shared") : sizeText(node.stored);
}

function swatch(colour) {
  const made = span("swatch");
  made.style.background = colour;
  return made;
}

function bar(share, colour) {
  const fill = span("");
  fill.style.width = `${Math.min(share, 1) * 100 || 0}%`;
  fill.style.background = colour;
  return span("bar", fill);
}
