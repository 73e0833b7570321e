// The list of photos and videos, in the server's order.

import { byId, counted, element } from "./common.js";

const HEADINGS = { failed: "Cannot be done", doubtful: "Check these first", sure: "Clear faces", waiting: "Still to search" };
const nodes = new Map();

function status(row) {
  if (row.group === "failed") return "Failed";
  if (row.progress) return `${row.group === "waiting" ? "Searching" : "Saving"}, ${Math.round(100 * row.progress)}%`;
  if (row.group === "waiting") return "Waiting";
  if (row.saved) return "✓ Saved";
  if (!row.count) return "No face found";
  return counted(row.count, row.is_video ? "track" : "cover") + (row.group === "doubtful" ? ", in doubt" : "");
}

function nodeFor(key, make) {
  if (!nodes.has(key)) nodes.set(key, make());
  return nodes.get(key);
}

function entry(row, currentId, open) {
  const node = nodeFor(row.id, () => {
    const parts = [element("img", { alt: "", loading: "lazy", fetchPriority: "low" }), element("b", {}, row.name), element("span")];
    return element("button", { title: row.name, onclick: () => open(row.id) }, ...parts);
  });
  const [image, , note] = node.children;
  if ("count" in row && !image.src) image.src = `items/${row.id}/thumbnail`;
  if (note.textContent !== status(row)) note.textContent = status(row);
  node.className = `entry ${row.group}${row.saved ? " saved" : ""}`;
  node.ariaCurrent = row.id === currentId;
  node.tabIndex = row.id === currentId ? 0 : -1;
  return node;
}

export function showList(rows, currentId, open) {
  const wanted = rows.flatMap((row, place) => [
    ...(row.group === rows[place - 1]?.group ? [] : [nodeFor(row.group, () => element("h3", {}, HEADINGS[row.group]))]),
    entry(row, currentId, open),
  ]);
  // Only the nodes that are out of place move, so the list keeps its scrolling and its focus.
  const list = byId("list");
  const stays = new Set(wanted);
  for (const node of [...list.children]) if (!stays.has(node)) node.remove();
  let next = list.firstChild;
  for (const node of wanted) {
    if (node === next) next = next.nextSibling;
    else list.insertBefore(node, next);
  }
}

export const reveal = (id) => nodes.get(id)?.scrollIntoView({ block: "nearest", inline: "nearest" });
