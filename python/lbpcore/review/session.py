"""A review of some files, and the search that goes through them while the page is in use."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lbpcore._parallel import map_parallel
from lbpcore.faces.detection.search import check_detector
from lbpcore.images.video import is_video
from lbpcore.review.item import Item
from lbpcore.review.records import RecordFile
from lbpcore.storage.files import FilePath
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.hiding import Selection, Sharing, plan_hiding
from lbpcore.workflows.outputs import Destination, check_writable


class Review:
    """Making one opens no photo, so that it is ready at once however many there are."""

    def __init__(
        self,
        inputs: Sequence[Path],
        key_file: FilePath | None,
        output: Destination,
        batch: Batch,
        selection: Selection,
        sharing: Sharing,
    ) -> None:
        tasks, _ = plan_hiding(inputs, key_file, [output], sharing, batch)
        for detector in selection.detectors:
            check_detector(detector)
        self.output, self.batch, self.sharing = output.path, batch, sharing
        self._stopping, self._lock = threading.Event(), threading.Lock()
        folder = output.path.parent if output.is_file else output.path
        names = [task.target.relative_to(folder) for task in tasks]
        self.items = [
            Item(
                name.with_name(task.source.name).as_posix(),
                task,
                RecordFile.of(folder, name.as_posix()),
                selection,
                sharing,
                self._stopping,
            )
            for task, name in zip(tasks, names, strict=True)
        ]
        check_writable(self.items[0].file.path, force=True)
        self._videos = {item for item in self.items if is_video(item.task.source)}
        self._waiting = sorted(self.items, key=self._videos.__contains__)

    def hasten(self, item: Item) -> None:
        """It is searched next, unless that has begun."""
        with self._lock:
            self._waiting.sort(key=lambda other: other is not item)

    @contextmanager
    def searching(self) -> Iterator[None]:
        thread = threading.Thread(target=map_parallel, args=(self._prepare_next, self.items, self.batch.n_threads))
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            thread.join()

    def _prepare_next(self, _: Item) -> None:
        with self._lock:
            item = self._waiting.pop(0)
        if not self._stopping.is_set():
            item.prepare(self.batch.n_threads if item in self._videos else self.batch.threads_for_each(self.items))
