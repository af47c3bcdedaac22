"""What a reader does with the page, in either browser."""

import csv
import io

import numpy as np

MARKUP = "</script><b id=typed>"
IDS = [MARKUP, "r1", "r2", "=1+1", "Zoe\u0308", "r5", "'=1+1", "r7", "Łódź", '"é"', "r10", "r11"]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

# Goes into the tested pages. It notes the circles of the latest drawing, one for each row in turn.
SPY = """<script>
const pen = CanvasRenderingContext2D.prototype, {arc, scale} = pen;
pen.scale = function (...factors) { window.drawn = []; scale.apply(this, factors); };
pen.arc = function (x, y, ...rest) {
    drawn.push({x, y, colour: this.fillStyle, isFaded: this.globalAlpha < 0.5});
    arc.call(this, x, y, ...rest);
};
</script>"""


def settle(page):
    """Wait for what the last action has queued."""
    page.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20)))")


def texts(page, selector):
    script = "(selector) => [...document.querySelectorAll(selector)].map((each) => each.innerText)"
    return page.evaluate(script, selector)


def boxes(page, selector):
    """Left, top, right and bottom of each element, in the window."""
    script = """(selector) => [...document.querySelectorAll(selector)].map((each) => {
        const {left, top, right, bottom} = each.getBoundingClientRect();
        return [left, top, right, bottom];
    })"""
    return np.array(page.evaluate(script, selector))


def colours(page):
    return page.evaluate("() => drawn.map((point) => point.colour)")


def bright_rows(page):
    return page.evaluate("() => drawn.flatMap((point, row) => (point.isFaded ? [] : row))")


def places(page):
    """Where each point is in the window."""
    on_canvas = page.evaluate("() => drawn.map((point) => [point.x, point.y])")
    return np.array(on_canvas) + boxes(page, "#plot")[0, :2]


def shows(page, points):
    """Whether these are the drawn points, on one scale in both directions, and with y upwards."""
    shapes = [each - each.mean(axis=0) for each in (places(page) * [1, -1], points)]
    return np.allclose(*(each / np.abs(each).max() for each in shapes), atol=1e-4)


def drag(page, corners):
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner)
    page.mouse.up()
    settle(page)


def lasso(page, points, room=6):
    around = places(page)[points]
    (left, top), (right, bottom) = around.min(axis=0) - room, around.max(axis=0) + room
    corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top + 3)]
    drag(page, corners)


def zoom_in(page):
    """On a part near the top left."""
    page.click("#zoom")
    corner = boxes(page, "#plot")[0, :2]
    drag(page, [corner + 60, corner + 120, corner + 180])


def point_at(page, x, y):
    """The tooltip's lines."""
    page.mouse.move(x, y)
    settle(page)
    return texts(page, "#tooltip:not([hidden]) div")


def download(page, button="#download"):
    """The saved file's bytes."""
    with page.expect_download() as saved:
        page.click(button)
    return saved.value.path().read_bytes()


def downloaded_rows(page, button="#download"):
    text = download(page, button).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))[1:]
