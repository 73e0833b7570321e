// Which file is open, saving, and the buttons and keys.

import { ask, byId, counted, Refusal, say } from "./common.js";
import { Editor } from "./editor.js";
import { reveal, showList } from "./list.js";
import { zoomBy } from "./stage.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const BUTTONS = {
  a: "add", k: "keep", delete: "remove", backspace: "remove", z: "undo", v: "see-through", s: "save",
  n: "next", p: "previous", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", "?": "help",
};
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let rows = [];
let currentId = null;
let editor = null;
let opening = 0;
let saving = 0;
let isSavingAll = false;

async function refresh() {
  const { items, output, has_key: hasKey } = await ask("items");
  rows = items;
  showList(rows, currentId, open);
  const waiting = rows.filter((row) => row.group === "waiting").length;
  const saved = `${rows.filter((row) => row.saved).length} of ${rows.length} saved to ${output}`;
  byId("summary").textContent = [saved, waiting && `${waiting} to search`, !hasKey && "no key: hidden for good"].filter(Boolean).join(" · ");
}

function showNotice(text) {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
  byId("stage").hidden = byId("save").disabled = Boolean(text);
  for (const button of byId("tools").querySelectorAll("button")) button.disabled = Boolean(text);
}

function advice(item) {
  if (item.saved) return `Saved as ${item.target}`;
  if (!item.count) return "No face was found. Drag to cover any that you see.";
  if (item.is_video) return "Click a track's button to leave that face visible. Drag the slider to look for faces that still show.";
  return `Drag to cover any face that still shows.${item.group === "doubtful" ? " A yellow cover may hold no face." : ""}`;
}

async function open(id) {
  const turn = ++opening;
  const isStored = (await editor?.stored()) ?? true;
  if (!isStored || turn !== opening) return;
  editor?.close();
  [editor, currentId] = [null, id];
  history.replaceState(null, "", `#${id}`);
  showList(rows, id, open);
  reveal(id);
  for (;;) {
    const item = await ask(`items/${id}`);
    if (turn !== opening) return;
    byId("name").textContent = item.name;
    byId("timeline").hidden = !item.is_video;
    const progress = item.progress ? ` ${Math.round(100 * item.progress)}%` : "";
    showNotice(item.error ?? (item.group === "waiting" ? `Looking for faces…${progress}` : ""));
    say(item.size ? advice(item) : "");
    if (item.size) editor = new Editor(item, refresh);
    if (item.group !== "waiting") return refresh().then(() => reveal(id));
    await pause(250);
  }
}

function step(direction) {
  const place = rows.findIndex((row) => row.id === currentId);
  return open(rows.at((place + direction) % rows.length).id);
}

async function write(id, revision) {
  saving++;
  try {
    return await ask(`items/${id}/save`, "POST", { revision });
  } finally {
    saving--;
    await refresh();
  }
}

async function save() {
  const saved = editor;
  if (!saved || saving || !(await saved.stored())) return;
  if (!saved.item.marks.length && !saved.item.is_video && !confirm("Nothing is covered in this photo. Save it as it is?")) return;
  say("Saving…");
  const { target } = await write(saved.item.id, saved.item.revision);
  const next = rows.find((row) => !row.saved && row.group !== "failed");
  if (next && editor === saved) await open(next.id);
  say(`Saved ${target}.${next ? "" : " That was the last one. Ctrl-C in the terminal ends the review."}`);
}

// A photo with no cover is left out, as the search may have missed its faces.
async function saveAll() {
  isSavingAll = !isSavingAll;
  byId("save-all").textContent = "Stop saving";
  if (!isSavingAll) return;
  const [tried, errors] = [new Set(), []];
  try {
    if ((await editor?.stored()) === false) return;
    await refresh();
    while (isSavingAll) {
      const row = rows.find((each) => each.count && !each.saved && !tried.has(each.id));
      if (row) {
        tried.add(row.id);
        say(`Saving ${row.name}…`);
        await write(row.id).catch((error) => errors.push(error.message));
      } else if (rows.some((each) => each.group === "waiting")) await pause(300);
      else break;
    }
    const left = rows.filter((row) => !row.saved).length;
    const reason = errors[0] ?? (isSavingAll ? "Those with no cover are saved only one by one." : "");
    say(left ? `${counted(left, "file")} not saved. ${reason}` : "All are saved.", left > 0);
  } finally {
    isSavingAll = false;
    byId("save-all").textContent = "Save all";
  }
}

const actions = {
  add: () => editor?.add(),
  keep: () => editor?.keep(),
  remove: () => editor?.remove(),
  undo: () => editor?.undo(),
  "see-through": () => (byId("see-through").ariaPressed = byId("stage").classList.toggle("see-through")),
  "zoom-in": () => zoomBy(2),
  "zoom-out": () => zoomBy(0.5),
  next: () => step(1),
  previous: () => step(-1),
  "save-all": saveAll,
  save,
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "s")) return;
  if (event.key in ARROWS && event.target.closest("#marks")) editor?.nudge(...ARROWS[event.key], event.shiftKey);
  else if (key in BUTTONS && !(event.repeat && key === "s")) byId(BUTTONS[key]).click();
  else return;
  event.preventDefault();
});
addEventListener("beforeunload", (event) => editor?.isPending && event.preventDefault());
addEventListener("unhandledrejection", (event) => {
  say(event.reason.message, true);
  if (event.reason instanceof Refusal) event.preventDefault();
});

await refresh();
open((rows.find((row) => `#${row.id}` === location.hash) ?? rows[0]).id);
for (;;) {
  await pause(700);
  if (saving || rows.some((row) => row.group === "waiting")) await refresh();
}
