// Tool calls, their results and the fields that they changed, in readable form.

const CHANGE_LABELS = {
  diff: { before: "expected", after: "found", add: "not expected: ", remove: "missing: " },
  state: { before: "before", after: "after", add: "added: ", remove: "removed: " },
};

/** On one line, with spaces to wrap at. */
function json(value = null) {
  return JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
}

function readable(text) {
  try {
    return /^\s*[[{]/.test(text) ? JSON.stringify(parseExactly(text), null, 2) : text;
  } catch {
    return text;
  }
}

function callText(name, args = {}) {
  const parts = Object.entries(args).map(([key, value]) => [h("span.muted", `${key}=`), json(value)]);
  return h("code", h("b", name), "(", parts.map((part, n) => [n > 0 && ", ", part]), ")");
}

/** The fields of one record stand under its name, so that long paths are not repeated. */
function changeTable(kind, changes) {
  const labels = CHANGE_LABELS[kind];
  const byRecord = new Map();
  for (const change of changes) {
    const parts = change.path.split("/").map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~"));
    pushTo(byRecord, parts.slice(1, 3).join(" / "), { ...change, field: parts.slice(3).join("/") || "(record)" });
  }
  const sides = ({ op, before, after }) =>
    op === "replace"
      ? [h("td.before", json(before)), h("td.after", json(after))]
      : h(`td.${op}`, { colspan: 2 }, h("i.muted", labels[op]), json(op === "add" ? after : before));
  return [...byRecord].map(([record, fields]) =>
    h(
      `table.changes.${kind}`,
      h("tr", h("th.record", breakable(record)), h("th", labels.before), h("th", labels.after)),
      fields.map((change) => h("tr", h("td", breakable(change.field)), sides(change))),
    ),
  );
}
