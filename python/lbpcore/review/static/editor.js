// The edits to one photo or video. Each goes to the server at once, and what is drawn as covered comes from there.

import { ask, byId, say } from "./common.js";
import * as stage from "./stage.js";
import { showTime, showTracks, startTimeline } from "./timeline.js";

export class Editor {
  #earlier = [];
  #mark = null;
  #track = null;
  #faces = [];
  #isUnsent = false;
  #sending = null;
  #seeking = false;
  #isFrameStale = false;
  #shownFrame = null;
  #isOpen = true;

  constructor(item, changed) {
    Object.assign(this, { item, changed });
    stage.startPicture(item.size);
    stage.onDrag(
      (index) => this.item.marks[index].box,
      (index, box) => (index < 0 ? this.add(box) : this.#change(() => (this.item.marks[index].box = box))),
      () => this.#choose(null, null),
    );
    if (item.is_video) {
      const choose = (track) => this.#choose(null, track);
      startTimeline(item, { choose, seek: (frame) => this.#seek(frame), toggle: (track) => [choose(track), this.keep()] });
      this.#seek(0);
    } else {
      stage.showPicture(`items/${item.id}/picture`);
    }
    this.#show();
  }

  close() {
    this.#isOpen = false;
  }

  get isPending() {
    return this.#sending !== null;
  }

  // It resolves to whether every edit was stored.
  stored() {
    return this.#sending ?? Promise.resolve(true);
  }

  add(box = stage.centralBox()) {
    this.#change(() => this.item.marks.push({ box, found: null, kept: false }));
    byId("marks").lastChild.focus({ preventScroll: true });
  }

  remove() {
    if (this.#mark === null) return;
    this.#change(() => {
      this.item.marks.splice(this.#mark, 1);
      this.#mark = null;
    });
    document.activeElement.closest(".cover")?.blur();
  }

  keep() {
    if (this.#mark === null && this.#track === null) return;
    this.#change(({ marks, kept_tracks: kept }) => {
      if (this.#mark !== null) marks[this.#mark].kept = !marks[this.#mark].kept;
      else if (kept.includes(this.#track)) kept.splice(kept.indexOf(this.#track), 1);
      else kept.push(this.#track);
    });
  }

  nudge(across, down, resizes) {
    if (this.#mark === null) return;
    const mark = this.item.marks[this.#mark];
    const [x, y, width, height] = mark.box;
    const [dx, dy] = [across * stage.keyStep(), down * stage.keyStep()];
    const end = [x + Math.max(1, width + dx), y + Math.max(1, height + dy)];
    this.#change(() => (mark.box = resizes ? stage.spanning([x, y], end) : stage.moved(mark.box, dx, dy)));
  }

  undo() {
    if (!this.#earlier.length) return;
    Object.assign(this.item, this.#earlier.pop());
    this.#mark = null;
    document.activeElement.closest(".cover")?.blur();
    this.#store();
  }

  #edits() {
    return { marks: this.item.marks, kept_tracks: this.item.kept_tracks };
  }

  #change(apply) {
    this.#earlier.push(structuredClone(this.#edits()));
    apply(this.item);
    this.#store();
  }

  #store() {
    this.#isUnsent = true;
    this.#sending ??= this.#send().finally(() => (this.#sending = null));
    this.#show();
  }

  // One request is under way at a time, and the next carries all the edits made meanwhile.
  async #send() {
    const path = `items/${this.item.id}`;
    try {
      while (this.#isUnsent) {
        this.#isUnsent = false;
        const { revision, painted } = await ask(path, "PUT", { revision: this.item.revision, ...this.#edits() });
        Object.assign(this.item, { revision, painted });
      }
      say("Your edits are stored. Save to write the file to share.");
      return true;
    } catch (error) {
      say(error.message, true);
      [this.item, this.#mark, this.#earlier] = [await ask(path).catch(() => this.item), null, []];
      return false;
    } finally {
      if (this.item.is_video && this.#isOpen) this.#seek(byId("frame").valueAsNumber);
      this.#show();
      this.changed();
    }
  }

  #choose(mark, track) {
    [this.#mark, this.#track] = [mark, track];
    this.#show();
  }

  // A frame and its covers are shown together, and frames that were passed over meanwhile are skipped.
  async #seek(frame) {
    byId("frame").value = frame;
    this.#isFrameStale = true;
    if (this.#seeking) return;
    this.#seeking = true;
    try {
      while (this.#isFrameStale && this.#isOpen) {
        this.#isFrameStale = false;
        const wanted = byId("frame").valueAsNumber;
        const { seconds, faces, painted } = await ask(`items/${this.item.id}/frames/${wanted}`);
        if (this.#isOpen && wanted !== this.#shownFrame) await stage.showPicture(`items/${this.item.id}/picture?frame=${wanted}`);
        if (!this.#isOpen) return;
        [this.#shownFrame, this.#faces] = [wanted, faces];
        stage.showPainted(painted);
        showTime(this.item, wanted, seconds);
        this.#show();
      }
    } finally {
      this.#seeking = false;
    }
  }

  #show() {
    if (!this.#isOpen) return;
    const { marks, doubtful, painted, tracks, kept_tracks: kept, is_video: isVideo } = this.item;
    const drawn = marks.map((mark, index) => (
      { ...mark, label: "", name: `Cover ${index + 1}`, doubtful: doubtful[mark.found], chosen: index === this.#mark }
    ));
    const followed = this.#faces.map(({ box, track }) => (
      { box, label: track, name: `Track ${track}`, kept: kept.includes(track), doubtful: tracks[track - 1].doubtful, chosen: track === this.#track }
    ));
    stage.showCovers("marks", drawn, (index) => this.#choose(index, null));
    stage.showCovers("faces", followed, (index) => this.#choose(null, this.#faces[index].track));
    if (isVideo) showTracks(this.item, this.#track);
    else stage.showPainted(painted);
    byId("keep").disabled = this.#mark === null && this.#track === null;
    byId("keep").ariaPressed = Boolean(marks[this.#mark]?.kept || kept.includes(this.#track));
    byId("remove").disabled = this.#mark === null;
    byId("undo").disabled = !this.#earlier.length;
  }
}
