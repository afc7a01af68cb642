"""Makes docs/report.png from examples/shop. Needs `chromium` on the PATH, and the dev tools:

.venv/bin/python scripts/picture_report.py
"""

import shutil
import subprocess
import sys
from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

CHECKOUT = Path(__file__).resolve().parent.parent
WIDTH = 1160


def write_page(scratch: Path) -> Path:
    shop = shutil.copytree(CHECKOUT / "examples/shop", scratch / "shop")
    page = scratch / "report.html"
    check = [sys.executable, "-m", "gaze", "check", "--write", f"html={page}"]
    subprocess.run(check, cwd=shop, check=True, stdout=subprocess.DEVNULL)
    return page


def take_views(browser: Browser, file: Path) -> list[bytes]:
    """The overview, and in the dark theme, the function of its first gap."""
    page = browser.new_page(viewport={"width": WIDTH, "height": 900}, color_scheme="light")
    page.goto(file.as_uri())
    overview = page.screenshot(full_page=True)
    page.emulate_media(color_scheme="dark")
    page.locator("#ranked a.name").first.click()
    heading = page.locator(".current").locator("xpath=preceding::*[@class='heading'][1]")
    top, after = heading.bounding_box()["y"], page.locator(".current + div").bounding_box()
    clip = {"x": 0, "y": top, "width": WIDTH, "height": after["y"] + after["height"] + 2 - top}
    return [overview, page.screenshot(clip=clip)]


def stack(browser: Browser, pictures: list[bytes]) -> bytes:
    page = browser.new_page(viewport={"width": WIDTH, "height": 1})
    images = (f'<img src="data:image/png;base64,{b64encode(each).decode()}">' for each in pictures)
    page.set_content(f'<body style="margin: 0; display: grid">{"".join(images)}')
    return page.screenshot(full_page=True)


def main() -> None:
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        views = take_views(browser, write_page(Path(scratch)))
        (CHECKOUT / "docs/report.png").write_bytes(stack(browser, views))


if __name__ == "__main__":
    main()
