// What a search finds. Patterns mean what they mean in a manifest.

const fold = (text) => text.toLowerCase().normalize();

const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const literalPattern = (text) => text.replace(/[*?[{\s]/g, "[$&]");

// A pattern with a slash starts at the top of a pack, and one without matches a
// name at any depth. A match of a folder is one of all the files in it.
function patternToRegExp(pattern) {
  const glob = pattern.replace(/\/$/, "/*").replace(/\/(\.?\/)+/g, "/").replace(/^\.?\//, "");
  const tokens = /(?<=^|[/{,])\*\*\/|\/\*\*$|\*+|\[[!^]?[^\]]+\]|\{ *| *, *| *\}|./gsu;
  let openBraces = 0;
  const source = glob.replace(tokens, (token) => {
    if (token === "**/") return "(?:.*/)?";
    if (token === "/**") return "";
    if (token[0] === "*") return "[^/]*";
    if (token === "?") return "[^/]";
    if (token[0] === "[" && token !== "[") return `(?!/)${token.replace(/^\[!/, "[^")}`;
    if (token[0] === "{") openBraces++;
    const brace = openBraces && { "{": "(?:", ",": "|", "}": ")" }[token.trim()];
    if (brace === ")") openBraces--;
    return brace || escapeRegExp(token);
  });
  // Braces that are still being typed count as closed.
  return new RegExp(`${pattern.includes("/") ? "^" : "(?:^|/)"}${source}${")".repeat(openBraces)}(?:/|$)`, "su");
}

function patternTest(pattern) {
  if (pattern === "*.") return (file) => !file.type;
  try {
    const expression = patternToRegExp(pattern);
    return (file) => expression.test(file.key) || (pattern.startsWith(file.pack.key) && expression.test(file.pack.key + file.key));
  } catch {
    return () => false; // a range such as [z-a]
  }
}

// A pack's name counts only in full, or "ore" would find all that is in a .fores.
const isPartOfPath = (word, { pack, key }) => key.includes(word) || (`${word}/`.startsWith(pack.key) && (pack.key + key).startsWith(word));

// Each word must be a part of the path, or a pattern that matches it. The whole
// query may be one pattern too, as names can have spaces.
function matcher(query) {
  query = fold(query).trim().replaceAll("\\", "/");
  if (!query) return () => true;
  const words = query.match(/(?:\{[^}]*|\[[^\]]*|\S)+/g).map((word) => [word, patternTest(word)]);
  const matchesWhole = words.length > 1 ? patternTest(query) : () => false;
  return (file) => words.every(([word, matches]) => isPartOfPath(word, file) || matches(file)) || matchesWhole(file) || isPartOfPath(query, file);
}
