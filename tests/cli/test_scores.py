import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

GENUINE, IMPOSTOR = [0.9, 0.75, 0.5, 0.25], [0.6, 0.3, 0.125, 0, -0.5, 0.01, 0.02, 0.03, 0.04, 0.05]
AUC = roc_auc_score([1] * 4 + [0] * 10, GENUINE + IMPOSTOR)
PAIRS = [(score, True) for score in GENUINE] + [(score, False) for score in IMPOSTOR]


def summary(cli, *arguments):
    result = cli("scores", *arguments, "--json")
    assert result.errors == []
    found = json.loads(result.out)
    return found["genuine"], found["impostor"], pytest.approx(found["auc"])


def save(name, *lines, end="\n", encoding="utf-8"):
    Path(name).write_bytes(end.join(lines).encode(encoding))


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ([], "{score}"),
        (["# made by my matcher", ""], "  {score:.6e}\t"),
        (["score"], '"{score}"'),
        ([",0"], "{index},{score}"),
        (["probe,reference,Score,seconds"], '"Doe, J.",b.jpg,{score},0.{index}5'),
        (["a;b;similarity"], "x;y;{comma}"),
        (["a\tb\tvalue"], "first name.jpg\tother name.jpg\t{score}"),
        ([], "a.jpg b.jpg {score}"),
        ([], "{score},{index}"),
    ],
)
@pytest.mark.parametrize(("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-8")])
def test_two_files_as_people_write_them(header, line, end, encoding, cli):
    for name, scores in (("g", GENUINE), ("i", IMPOSTOR)):
        lines = [
            line.format(score=score, index=i, comma=str(score).replace(".", ",")) for i, score in enumerate(scores)
        ]
        save(name, *header, *lines, "", "", end=end, encoding=encoding)
    assert summary(cli, "g", "i") == (4, 10, AUC)


@pytest.mark.parametrize(
    ("header", "genuine", "impostor"),
    [
        ([], "ann ann a/1.jpg {}", "ann bo b/1.jpg {}"),
        ([], "7 m1 7 a/1.jpg {}", "7 m1 8 b/1.jpg {}"),
        ([], "1 {}", "-1 {}"),
        (["score,label"], "{},1", "{},0"),
        (["a,b,same,score"], "x,y,True,{}", "x,x,False,{}"),
        (["probe_subject_id,bio_ref_subject_id,score"], "3,3,{}", "3,4,{}"),
    ],
)
def test_one_file_that_labels_its_pairs(header, genuine, impostor, cli):
    save("all", *header, *((genuine if same else impostor).format(score) for score, same in PAIRS))
    assert summary(cli, "all") == (4, 10, AUC)
    assert "give it alone" in cli("scores", "all", "all").errors[0]


def test_distances_give_the_same_rates_and_are_not_taken_for_scores(cli):
    save("g", *(str(1 - score) for score in GENUINE))
    save("i", *(str(1 - score) for score in IMPOSTOR))
    assert "give --distances" in cli("scores", "g", "i").errors[0]
    assert summary(cli, "g", "i", "--distances") == (4, 10, AUC)
    assert "| 10% | 75.00% | 25.00% | < 0.7 |" in cli("scores", "g", "i", "--distances").out
    assert "not measurable" in cli("scores", "g", "i", "--distances", "--far", 0.01).errors[0]


def test_failed_comparisons_count_as_rejected_unless_they_are_skipped(cli):
    save("g", "pair,score", "x,", "x,NaN", "x,failed", "x,-inf", *(f"x,{score}" for score in GENUINE))
    save("i", *map(str, IMPOSTOR))
    assert summary(cli, "g", "i") == (8, 10, AUC / 2)
    assert summary(cli, "g", "i", "--failed", "skip") == (8, 10, AUC)
    assert "count as rejected: 4 genuine and 0 impostor" in cli("scores", "g", "i").out


def test_the_curves_are_drawn(cli, rng):
    np.savetxt("g", rng.normal(2, 1, 500))
    np.savetxt("i", rng.normal(0, 1, 20_000))
    assert cli("scores", "g", "i", "-o", "out").status == 0
    assert {path.name for path in Path("out").iterdir()} == {
        "det.png",
        "report.md",
        "results.json",
        "roc.png",
        "scores.png",
    }
    assert json.loads(Path("out/results.json").read_text())["eer"] == pytest.approx(0.159, abs=0.02)
    assert "--force" in cli("scores", "g", "i", "-o", "out").errors[0]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "holds no scores"),
        (b"score\n", "holds no scores"),
        (b"0.5\n0.6\n\n0.7x\n", "line 4: '0.7x' is not a score"),
        (b"a 0.5\nb 0.6\n0.7\n", "line 3: it has 1 columns"),
        (b"0,53\n0,61\n", "decimal commas"),
        (b"0.5,0.1\n0.6,0.2\n", "--column"),
        ("0.5\n0.6\n".encode("utf-16"), "not UTF-8"),
        (b"0" * 100_000, "under 65,536 characters"),
    ],
)
def test_an_unclear_file_gets_one_line_that_names_the_cause(contents, cause, cli):
    Path("g").write_bytes(contents)
    save("i", *map(str, IMPOSTOR))
    (error,) = cli("scores", "g", "i").errors
    assert cause in error
    assert error.startswith("lbpcore: g")
