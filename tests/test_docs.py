"""The code in the docs, docstrings and examples runs."""

import doctest
import importlib
import pkgutil
import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import lbpcore
from lbpcore.images.reading import read_grey

ROOT = Path(__file__).parents[1]
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```python" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_code_runs_and_its_assertions_hold(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)), {})


def test_the_api_page_is_current(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "api.md")])
    runpy.run_path(str(ROOT / "tools/write_api.py"), run_name="__main__")
    assert (tmp_path / "api.md").read_text("utf-8") == (ROOT / "docs/api.md").read_text("utf-8"), "run make format"


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_docstring_examples_hold():
    names = [module.name for module in pkgutil.walk_packages(lbpcore.__path__, "lbpcore.") if "._" not in module.name]
    names = [name for name in names if not re.search("neural.(muon|network|training)", name)]  # They need PyTorch.
    results = [doctest.testmod(importlib.import_module(name), extraglobs={"np": np}) for name in names]
    assert sum(result.attempted for result in results) > 15
    assert sum(result.failed for result in results) == 0


@pytest.fixture
def example(tmp_path, monkeypatch, capsys):
    """Runs one, checks that it draws a picture like the manual's, and returns the percentages that it prints."""

    def run(name):
        monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "drawn.png")])
        runpy.run_path(str(ROOT / f"examples/python/{name}.py"))
        assert read_grey(tmp_path / "drawn.png").shape == read_grey(ROOT / f"docs/images/{name}.png").shape
        return list(map(float, re.findall(r"([\d.]+)%", capsys.readouterr().out)))

    return run


def test_the_texture_example_gains_from_rotation_invariance(example):
    plain, invariant, completed = example("textures")
    assert min(invariant, completed) > 98 > plain + 2


def test_the_mosaic_example_finds_the_textures(example):
    assert example("mosaic")[0] > 90


def test_the_volume_example_tells_the_directions_of_fibres_apart(example):
    assert example("volume")[0] > 95


def test_the_picture_of_patterns_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "patterns.png")])
    runpy.run_path(str(ROOT / "examples/python/draw_patterns.py"))
    assert read_grey(tmp_path / "patterns.png").shape == read_grey(ROOT / "docs/images/patterns.png").shape
