// A video's tracks along its frames, each with a thumbnail and a button to keep it.

import { byId, element } from "./common.js";

export function startTimeline(item, { choose, seek, toggle }) {
  const share = (frames) => `${(100 * frames) / Math.max(1, item.frames - 1)}%`;
  const rows = item.tracks.map(({ track, frames: [first, last], start, end, clearest }) => {
    const image = element("img", { alt: "", loading: "lazy", src: `items/${item.id}/thumbnail?track=${track}` });
    const bar = element("div", { title: `From ${start.toFixed(1)} to ${end.toFixed(1)} s` });
    Object.assign(bar.style, { left: share(first), width: share(last - first) });
    const lane = element("div", { className: "lane" }, bar);
    const button = element("button", { ariaLabel: `Keep track ${track}`, onclick: () => toggle(track) });
    const show = (frame) => [choose(track), seek(frame)];
    image.onclick = button.onfocus = () => show(clearest);
    lane.onclick = (click) => show(Math.round(((click.clientX - lane.getBoundingClientRect().left) / lane.clientWidth) * (item.frames - 1)));
    return element("div", { className: "track" }, image, element("span", {}, `Track ${track}`), button, lane);
  });
  byId("tracks").replaceChildren(...rows);
  Object.assign(byId("frame"), { max: item.frames - 1, value: 0, oninput: (input) => seek(input.target.valueAsNumber) });
}

export function showTracks(item, chosenTrack) {
  item.tracks.forEach(({ track, doubtful }, index) => {
    const row = byId("tracks").children[index];
    const kept = item.kept_tracks.includes(track);
    for (const [state, holds] of Object.entries({ kept, doubtful, chosen: track === chosenTrack })) row.classList.toggle(state, holds);
    Object.assign(row.querySelector("button"), { textContent: kept ? "Visible" : "Covered", ariaPressed: kept });
  });
}

export function showTime(item, frame, seconds) {
  byId("time").textContent = `${seconds.toFixed(2)} of ${item.seconds.toFixed(2)} s`;
  byId("tracks").style.setProperty("--now", `${(100 * frame) / Math.max(1, item.frames - 1)}%`);
}
