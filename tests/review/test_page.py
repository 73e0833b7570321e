import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import lbpcore
from reference.video import is_covered, read_clip, scene, write_clip

STYLE_OF_PLACE = "node => ['left', 'top', 'width', 'height'].map(name => `${name}: ${node.style[name]};`).join(' ')"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """No test may raise an error in it, or make it ask another server."""
    page, faults = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


def drag(page, start, end):
    """Between two places in the photo's pixels."""
    shown = page.locator("#stage").bounding_box()
    first, last = (np.array([shown["x"], shown["y"]]) + np.array(each) * shown["width"] / 256 for each in (start, end))
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*last, steps=3)
    page.mouse.up()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def opened(page, served, covers):
    page.goto(served.address)
    expect(page.locator(".cover:visible")).to_have_count(covers)


def saved(page, name):
    expect(page.locator("#message")).to_contain_text(f"Saved {Path('out', name)}")
    return Path("out", name)


def grey_box(path):
    with Image.open(path) as image:
        pixels = np.asarray(image)
    rows, columns = np.nonzero((pixels != scene((10, 20), (160, 30))).any(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_from_opening_to_a_restored_photo_with_the_mouse(page, serve):
    opened(page, serve(), 2)
    page.get_by_role("button", name="Cover 1,").click()
    page.get_by_role("button", name="Keep face").click()
    page.get_by_role("button", name="Cover 2,").click()
    page.get_by_role("button", name="Remove").click()
    drag(page, (120, 10), (150, 40))
    drag(page, (135, 25), (175, 55))
    drag(page, (190, 70), (230, 100))
    page.get_by_role("button", name="Save and next").click()
    result = saved(page, "pair.png")
    assert_allclose(grey_box(result), (160, 40, 230, 100), atol=1)
    assert_array_equal(lbpcore.reappear(result, "key"), scene((10, 20), (160, 30)))


def test_the_keyboard_alone_is_enough_and_edits_survive_a_reload_and_a_crash(page, serve):
    opened(page, served := serve(), 2)
    while not page.evaluate("document.activeElement.matches('.cover')"):
        press(page, "Tab")
    press(page, "k", "Tab", "Delete", "z")
    expect(page.locator(".cover")).to_have_count(2)
    page.get_by_role("button", name="Cover 2,").press("Delete")
    press(page, "a", *["ArrowRight"] * 5, "ArrowUp", *["Shift+ArrowDown"] * 3)
    expect(page.locator("#painted .box")).to_have_attribute("style", page.locator(".chosen").evaluate(STYLE_OF_PLACE))
    page.reload()
    expect(page.get_by_role("button", name="Cover 1, visible")).to_be_visible()
    served.kill()
    press(page, "a")
    expect(page.locator("#message")).to_contain_text("has stopped")
    opened(page, serve(), 2)
    press(page, "s")
    assert_allclose(grey_box(saved(page, "pair.png")), (127, 51, 149, 79), atol=1)


def test_doubtful_files_come_first_names_stay_text_and_save_all_leaves_out_what_has_no_cover(page, serve):
    name = "z & '${1}' <img src=x onerror=alert(1)>.png"
    Image.fromarray(scene()).save(f"in/{name}")
    Path("in/broken.png").write_text("no")
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto(serve("--format", "jpeg").address)
    expect(page.locator(".entry.waiting, #stage.loading")).to_have_count(0)
    expect(page.locator(".entry b")).to_have_text([name, "pair.png", "broken.png"])
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    page.get_by_role("button", name="Save all").click()
    expect(page.locator("#message")).to_contain_text("2 files not saved")
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == ["pair.jpg", "pair.jpg.sealed"]
    page.locator(".entry").first.click()
    expect(page.locator("#message")).to_contain_text("No face was found")
    expect(page.locator("#name")).to_have_text(name)
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "s")
    assert saved(page, name.replace(".png", ".jpg")).exists()


def test_a_track_is_kept_from_the_timeline_and_stays_so_after_a_crash(page, serve):
    Path("in/pair.png").unlink()
    write_clip(Path("in/clip.mp4"), [scene((10 + step, 20), (160, 30)) for step in range(6)])
    opened(page, served := serve(), 2)
    page.get_by_role("button", name="Keep track 2").click()
    expect(page.locator("#painted .box")).to_have_count(1)
    page.get_by_role("slider").press("End")
    expect(page.locator("#time")).to_have_text("0.20 of 0.20 s")
    for thumbnail in page.locator("#tracks img").all():
        assert thumbnail.evaluate("image => image.decode().then(() => image.naturalWidth)") > 20
    served.kill()
    opened(page, serve(), 2)
    expect(page.locator("#tracks button")).to_have_text(["Covered", "Visible"])
    press(page, "s")
    frames, _ = read_clip(saved(page, "clip.mp4"))
    assert (is_covered(frames[5], 15, 20), is_covered(frames[5], 160, 30)) == (True, False)
