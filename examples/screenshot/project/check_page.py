"""Compares a screenshot of index.html with design.png. Needs Chromium and Pillow."""

import os
import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from PIL import Image, ImageChops

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
ACTUAL, DIFFERENCE = Path("shots/actual.png"), Path("shots/difference.png")
TOLERANCE = 8  # of 255, in any colour channel
TILE = 120  # each square of this many pixels that differs counts as one failure


def screenshot(size):
    if not (browser := next(filter(None, map(shutil.which, BROWSERS)), None)):
        print("chromium: command not found")
        sys.exit(127)
    ACTUAL.parent.mkdir(exist_ok=True)
    ACTUAL.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Some versions take the height of a toolbar off the window.
        flags = [f"--window-size={size[0]},{size[1] + 200}", "--force-device-scale-factor=1"]
        flags += ["--headless", "--hide-scrollbars", "--force-color-profile=srgb", "--no-first-run"]
        flags += ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]  # the page is local
        flags += [f"--user-data-dir={profile}", f"--screenshot={ACTUAL.resolve()}"]
        if os.geteuid() == 0:  # Chromium has no sandbox for root
            flags.append("--no-sandbox")
        page = Path("index.html").resolve().as_uri()
        done = subprocess.run([browser, *flags, page], capture_output=True, text=True)
    if not ACTUAL.exists():
        sys.exit(f"Chromium took no screenshot:\n{done.stderr}")
    actual = Image.open(ACTUAL).convert("RGB").crop((0, 0, *size))
    actual.save(ACTUAL)
    return actual


def colour(image, point):
    return "#{:02x}{:02x}{:02x}".format(*image.getpixel(point))


design = Image.open("design.png").convert("RGB")
actual = screenshot(design.size)
red, green, blue = ImageChops.difference(design, actual).split()
largest = ImageChops.lighter(red, ImageChops.lighter(green, blue))
wrong = largest.point(lambda value: 255 * (value > TOLERANCE))
marked = Image.blend(design, Image.new("RGB", design.size, "white"), 0.7)
marked.paste("red", mask=wrong)
marked.save(DIFFERENCE)

for top, left in product(range(0, design.height, TILE), range(0, design.width, TILE)):
    tile = wrong.crop((left, top, left + TILE, top + TILE))
    if count := tile.tobytes().count(255):
        down, across = divmod(tile.tobytes().index(255), TILE)
        point = left + across, top + down
        expected, got = colour(design, point), colour(actual, point)
        print(f"differs: {count} pixels from {point}, expected {expected}, got {got}")
if wrong.getbbox():
    sys.exit(f"{DIFFERENCE} shows in red where {ACTUAL} differs from design.png")
print("The page matches the design.")
