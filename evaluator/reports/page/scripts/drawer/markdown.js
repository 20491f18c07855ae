// The Markdown that models write, made readable and never live. It has emphasis, code, headings, lists and tables.
// Links, images and HTML are not recognised at all, so they stay as the text that was written.

const SPAN = /(`[^`\n]+`|\*\*[^\s*](?:[^*\n]*[^\s*])?\*\*|(?<![\w*])\*[^\s*](?:[^*\n]*[^\s*])?\*(?![\w*]))/;
const FENCE = /^\s*```[\w+-]*\s*$/;
const HEADING = /^#{1,6} +(.*)/s;
const RULE = /^ {0,3}(-{3,}|\*{3,})\s*$/;
const ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)]) +(.*)/s;
const TABLE_ROW = /^\s*\|/;
const TABLE_RULE = /^\s*\|[ :|]*-[-:|\s]*$/;

function spans(text) {
  return text.split(SPAN).map((part, n) => {
    if (n % 2 === 0) return part;
    if (part.startsWith("`")) return h("code", part.slice(1, -1));
    return part.startsWith("**") ? h("strong", spans(part.slice(2, -2))) : h("em", spans(part.slice(1, -1)));
  });
}

function listItem(line) {
  const [, indent, number, text] = line.match(ITEM);
  const style = { marginLeft: `${Math.min(indent.length, 12) / 2}em`, listStyleType: number ? "decimal" : "disc" };
  return h("li", { value: number, style }, spans(text));
}

function markdownTable([head, , ...body]) {
  const cells = (line) => line.trim().replace(/^\||\|$/g, "").split("|");
  const row = (tag, line) => h("tr", cells(line).map((text) => h(tag, spans(text.trim()))));
  return h("div.scroll", h("table", row("th", head), body.map((line) => row("td", line))));
}

/** The block that starts at a line, and the number of the line after it. */
function blockAt(lines, start) {
  const line = lines[start];
  const firstThat = (ends) => {
    let at = start + 1;
    while (at < lines.length && !ends(lines[at])) at++;
    return at;
  };
  if (FENCE.test(line)) {
    const end = firstThat((next) => FENCE.test(next));
    return [h("pre", lines.slice(start + 1, end).join("\n")), end + 1];
  }
  if (TABLE_ROW.test(line) && TABLE_RULE.test(lines[start + 1] ?? "")) {
    const end = firstThat((next) => !TABLE_ROW.test(next));
    return [markdownTable(lines.slice(start, end)), end];
  }
  if (ITEM.test(line)) {
    const end = firstThat((next) => !ITEM.test(next));
    return [h("ul", lines.slice(start, end).map(listItem)), end];
  }
  if (HEADING.test(line)) return [h("h4", spans(line.match(HEADING)[1])), start + 1];
  if (RULE.test(line)) return [h("hr"), start + 1];
  return [line.trim() ? h("p", spans(line)) : h("div.gap"), start + 1];
}

function markdown(text) {
  const [lines, blocks] = [text.trimEnd().split(/\r?\n/), []];
  for (let at = 0, block; at < lines.length; blocks.push(block)) [block, at] = blockAt(lines, at);
  return h("div.markdown", blocks);
}
