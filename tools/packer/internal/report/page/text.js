// Numbers as text, and text as elements. Names reach the page only through
// `append` and the canvas, neither of which reads markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const span = (className, ...children) => element("span", { className }, ...children);

function formatSize(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let unit = 0;
  for (; bytes >= 1024; bytes /= 1024) unit++;
  return `${bytes.toFixed(unit ? 1 : 0)} ${units[unit]}`;
}

const formatChange = (bytes) => (bytes ? (bytes > 0 ? "+" : "−") + formatSize(Math.abs(bytes)) : "±0");
const formatPercent = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : "–");
const formatNumber = new Intl.NumberFormat("en").format;
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;

const changeText = (bytes) => span(bytes > 0 ? "up" : bytes < 0 ? "down" : "muted", formatChange(bytes));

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
