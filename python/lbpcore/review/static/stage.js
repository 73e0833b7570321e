// The picture with its covers, and dragging on it. Boxes are [x, y, width, height] in the photo's own pixels.

import { byId, element } from "./common.js";

const stage = byId("stage");
const LEAST_DRAG = 4;
let size = [1, 1];
let zoom = 1;

function place(node, [x, y, width, height]) {
  const share = (length, axis) => `${(100 * length) / size[axis]}%`;
  Object.assign(node.style, { left: share(x, 0), top: share(y, 1), width: share(width, 0), height: share(height, 1) });
  return node;
}

const clamp = (value, least, most) => Math.round(Math.min(Math.max(value, least), most));

export const moved = ([x, y, width, height], dx, dy) =>
  [clamp(x + dx, 0, size[0] - width), clamp(y + dy, 0, size[1] - height), width, height];

export function spanning(first, second) {
  const low = [0, 1].map((axis) => clamp(Math.min(first[axis], second[axis]), 0, size[axis] - 1));
  const high = [0, 1].map((axis) => clamp(Math.max(first[axis], second[axis]), low[axis] + 1, size[axis]));
  return [...low, high[0] - low[0], high[1] - low[1]];
}

function pointAt(clientX, clientY) {
  const shown = stage.getBoundingClientRect();
  return [((clientX - shown.left) / shown.width) * size[0], ((clientY - shown.top) / shown.height) * size[1]];
}

export function centralBox() {
  const view = byId("viewport").getBoundingClientRect();
  const [x, y] = pointAt(view.left + view.width / 2, view.top + view.height / 2);
  const half = Math.min(...size) / 12 / zoom;
  return spanning([x - half, y - half], [x + half, y + half]);
}

export const keyStep = () => Math.max(1, Math.round(Math.max(...size) / 150 / zoom));

export function zoomBy(factor) {
  const view = byId("viewport");
  const middle = [(view.scrollLeft + view.clientWidth / 2) / view.scrollWidth, (view.scrollTop + view.clientHeight / 2) / view.scrollHeight];
  zoom = Math.min(Math.max(zoom * factor, 1), 16);
  stage.style.setProperty("--zoom", zoom);
  view.scrollTo(middle[0] * view.scrollWidth - view.clientWidth / 2, middle[1] * view.scrollHeight - view.clientHeight / 2);
  stage.querySelector(".chosen")?.scrollIntoView({ block: "center", inline: "center" });
}

export function startPicture(newSize) {
  size = newSize;
  stage.style.setProperty("--ratio", size[0] / size[1]);
  stage.classList.add("loading"); // The earlier picture must not show under the new covers.
  zoomBy(0);
}

// It resolves when the picture shows, and never if another takes its place first.
export function showPicture(src) {
  return new Promise((resolve, reject) => {
    const onload = () => resolve(stage.classList.remove("loading"));
    Object.assign(byId("picture"), { onload, onerror: () => reject(new Error("The picture could not be loaded.")), src });
  });
}

export function showPainted(boxes) {
  byId("painted").replaceChildren(...boxes.map((box) => place(element("div", { className: "box" }), box)));
}

// A layer's nodes are used again, so that the one with the focus keeps it.
export function showCovers(layerId, covers, choose) {
  const layer = byId(layerId);
  while (layer.children.length > covers.length) layer.lastChild.remove();
  covers.forEach(({ box, label, name, kept, doubtful, chosen }, index) => {
    const corners = layerId === "marks" ? ["nw", "ne", "sw", "se"] : [];
    const handles = () => corners.map((corner) => element("div", { className: `handle ${corner}` }));
    const node = layer.children[index] ?? layer.appendChild(element("div", { tabIndex: 0, role: "button" }, ...handles()));
    node.className = "box cover";
    for (const [state, holds] of Object.entries({ kept, doubtful, chosen })) node.classList.toggle(state, Boolean(holds));
    node.dataset.label = [label, kept ? "visible" : doubtful ? "?" : ""].join(" ").trim();
    node.ariaLabel = `${name}, ${kept ? "visible" : "covered"}${doubtful ? ", doubtful" : ""}`;
    node.onfocus = () => choose(index);
    node.style.zIndex = size[0] + size[1] - box[2] - box[3]; // A small cover can be chosen within a large one.
    place(node, box);
  });
}

// `dropped` gets the place of the mark that was dragged, or -1 for a new one, and its box.
export function onDrag(boxOf, dropped, cleared) {
  stage.onpointerdown = (down) => {
    if (down.button || down.target.closest("#faces")) return;
    const existing = down.target.closest(".cover");
    const index = [...byId("marks").children].indexOf(existing);
    const node = existing ?? element("div", { className: "box cover chosen" });
    const start = pointAt(down.clientX, down.clientY);
    const before = existing && boxOf(index);
    const corner = down.target.matches(".handle") && down.target.classList[1];
    const fixed = corner ? [before[0] + before[2] * (corner[1] === "w"), before[1] + before[3] * (corner[0] === "n")] : start;
    let box = null;
    if (existing) existing.focus({ preventScroll: true });
    else cleared();
    stage.setPointerCapture(down.pointerId);
    stage.onpointermove = (move) => {
      if (!box && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < LEAST_DRAG) return;
      const point = pointAt(move.clientX, move.clientY);
      box = existing && !corner ? moved(before, point[0] - start[0], point[1] - start[1]) : spanning(fixed, point);
      stage.classList.add("dragging");
      if (!node.isConnected) stage.append(node);
      place(node, box);
    };
    stage.onlostpointercapture = () => {
      stage.onpointermove = null;
      stage.classList.remove("dragging");
      if (!existing) node.remove();
      if (box) dropped(index, box);
    };
  };
}
