"""The two papers' experiments, from a data set to a folder of results."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, get_args

from lbpcore._errors import UsageError
from lbpcore._extras import missing_extra
from lbpcore._parallel import FACES_PER_PROCESS
from lbpcore.experiments import inversion, inversion_faces, inversion_report, verification, verification_report
from lbpcore.experiments.lfw_faces import default_cache
from lbpcore.experiments.matchers import DlibResNet
from lbpcore.experiments.results import RESULT_FILES, new_figure, write_results
from lbpcore.faces import Detector
from lbpcore.faces.cropping import crop_face
from lbpcore.faces.detection.search import check_detector
from lbpcore.inversion.coupled import CoupledDictionary
from lbpcore.inversion.inverter import Method, load_inverter
from lbpcore.io.people import people_of
from lbpcore.verification.lbp_faces import LBPFaces
from lbpcore.workflows.batch import Batch
from lbpcore.workflows.outputs import check_writable

VERIFICATION_OUTPUTS = (*RESULT_FILES, *verification_report.PICTURES)


def run_inversion(
    output: Path,
    model: CoupledDictionary,
    batch: Batch,
    *,
    lfw: Path | None,
    people: Path | None,
    validation: bool,
    sizes: Sequence[int],
    skip: Collection[Method],
    matcher: Path | None,
    matcher_photos: int,
    force: bool,
) -> tuple[dict[str, Any], str]:
    """On LFW or on a folder of `people`. Returns the results and their report, which it has written with pictures."""
    if (lfw is None) == (people is None) or (people and validation):
        raise UsageError("give either --lfw, with or without --validation, or --people")
    for name in inversion_report.OUTPUTS:
        check_writable(output / name, force)
    resnet = DlibResNet(matcher, batch.n_threads, batch.progress) if matcher else None
    no_network = None if "neural" in skip else missing_extra(lambda: load_inverter("neural"))
    no_figure = missing_extra(new_figure)
    methods = [each for each in get_args(Method) if each not in skip and not (each == "neural" and no_network)]

    if lfw:
        faces = inversion_faces.read_lfw(lfw, validation, batch.n_threads, batch.progress)
    elif people:
        names = people_of(batch.photos([people]), people)
        faces = inversion_faces.split_people(batch.each("Cropping", crop_face, list(names), FACES_PER_PROCESS), names)
    results, sheets = inversion.run(faces, model, list(dict.fromkeys(sizes)), methods, resnet, matcher_photos)
    results["left_out"] = list(filter(None, [no_network, no_figure, None if matcher else "Table 4 needs --matcher"]))
    results["errors"] = batch.errors
    report = inversion_report.report(results)
    write_results(output, results, report)
    inversion_report.draw_sheets(sheets, output)
    if not no_figure:
        inversion_report.draw_curves(results, output)
    return results, report


def run_verification(
    output: Path,
    model: LBPFaces,
    batch: Batch,
    *,
    lfw: Path,
    detector: Detector,
    cluster_all: bool,
    cache: Path | None,
    force: bool,
) -> tuple[dict[str, Any], str]:
    """On LFW's two views. Returns the results and their report, which it has written with pictures."""
    for name in VERIFICATION_OUTPUTS:
        check_writable(output / name, force)
    new_figure()  # A missing extra should not wait for the end.
    check_detector(detector)
    folder = cache or default_cache()
    protocol = verification.read_protocol(lfw, detector, cluster_all, folder, batch.n_threads, batch.progress)
    results = verification.run(protocol, model, batch.progress)
    write_results(output, results, report := verification_report.report(results))
    verification_report.draw(results, output)
    return results, report
