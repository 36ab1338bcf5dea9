"""The ratios as horizontal bars on a log axis, with the GPU and the CPU side by side."""

import math
import re
from collections import Counter
from html import escape

from .runs import row_order

PANEL_WIDTH, LINE_HEIGHT, BAR_HEIGHT, TOP, MARGIN = 300, 18, 12, 68, 12
NUMBER_WIDTH = 40  # at each end of an axis, for the figure beside the longest bar
LETTER_WIDTH = 6.6  # generous for 12px, since the reader's font is unknown

# The background is the chart's own: a page's theme need not be the one that the browser reports.
STYLE = """
text { font: 12px Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-weight: bold }
.page { fill: #ffffff } .band { fill: #f3f5f7 } .grid { stroke: #d1d9e0 } .level { stroke: #1f2328 }
.faster { fill: #0969da } .slower { fill: #d1600a }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .page { fill: #0d1117 } .band { fill: #161b22 } .grid { stroke: #3d444d } .level { stroke: #e6edf3 }
  .faster { fill: #4493f8 } .slower { fill: #f0883e }
}
"""


def _text(x, y, content, anchor="middle", kind="plain"):
    printable = "".join(letter if letter.isprintable() else " " for letter in content)
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" class="{kind}">{escape(printable)}</text>'


def _rect(x, y, width, height, kind):
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" class="{kind}"/>'


def _figures_by_line(figures):
    """Figures that differ only in a size such as 200^3 share a line, in the order of their tables."""
    lines = {}
    seen = Counter()
    for figure in figures:
        label = re.sub(r", \d+\^\d$", "", figure.work)
        lines.setdefault((figure.row, label, seen[figure.row, label, figure.device]), {})[figure.device] = figure
        seen[figure.row, label, figure.device] += 1
    return lines


def _label(key, figures):
    _, shared_label, _ = key
    works = list(dict.fromkeys(figure.work for figure in figures.values()))
    return works[0] + "".join(" / " + work[len(shared_label) + 2 :] for work in works[1:])


def _panel(device, hardware, lines, left, octaves):
    def x_of(ratio):
        share = (math.log2(ratio) - octaves[0]) / (octaves[-1] - octaves[0])
        return left + NUMBER_WIDTH + share * (PANEL_WIDTH - 2 * NUMBER_WIDTH)

    yield _text(left + PANEL_WIDTH / 2, TOP - 24, f"{device}: {hardware}", kind="title")
    bottom = TOP + LINE_HEIGHT * len(lines)
    tick_step = math.ceil(len(octaves) / 8)
    for octave in (each for each in octaves if each % tick_step == 0):
        x = x_of(2**octave)
        kind = "grid" if octave else "level"
        yield f'<line x1="{x:.1f}" x2="{x:.1f}" y1="{TOP}" y2="{bottom}" class="{kind}"/>'
        for y in (TOP - 6, bottom + 14):
            yield _text(x, y, f"{2**octave}" if octave >= 0 else f"1/{2**-octave}")

    for at, figures in enumerate(lines.values()):
        if device not in figures:
            continue
        ratio = figures[device].ratio
        y = TOP + at * LINE_HEIGHT + (LINE_HEIGHT - BAR_HEIGHT) // 2
        start, end = sorted([x_of(1), x_of(ratio)])
        yield _rect(start, y, end - start, BAR_HEIGHT, "faster" if ratio >= 1 else "slower")
        x, anchor = (end + 4, "start") if ratio >= 1 else (start - 4, "end")
        yield _text(x, y + BAR_HEIGHT - 2, f"{ratio:.2f}", anchor)


def svg(figures, hardware):
    """`hardware` names each device that gets a panel."""
    lines = dict(sorted(_figures_by_line(figures).items(), key=lambda line: row_order(line[0][0])))
    labels = [f"{_label(key, shown)} ({key[0]})" for key, shown in lines.items()]
    logs = [math.log2(figure.ratio) for figure in figures]
    octaves = range(min(-1, math.floor(min(logs))), max(1, math.ceil(max(logs))) + 1)

    label_width = MARGIN + math.ceil(LETTER_WIDTH * max(map(len, labels)))
    width = label_width + PANEL_WIDTH * len(hardware) + MARGIN
    height = TOP + LINE_HEIGHT * len(lines) + 26
    title = "The fastest peer's time over weft's: right of 1, weft is faster"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img">',
        f"<title>{escape(title)}</title>",
        f"<style>{STYLE}</style>",
        _rect(0, 0, width, height, "page"),
        _text(width / 2, 20, title),
    ]
    for at, label in enumerate(labels):
        y = TOP + at * LINE_HEIGHT
        if at % 2 == 0:
            parts.append(_rect(0, y, width, LINE_HEIGHT, "band"))
        parts.append(_text(label_width, y + LINE_HEIGHT - 5, label, "end"))
    for at, (device, name) in enumerate(hardware.items()):
        parts.extend(_panel(device, name, lines, label_width + at * PANEL_WIDTH, octaves))
    return "\n".join([*parts, "</svg>\n"])
