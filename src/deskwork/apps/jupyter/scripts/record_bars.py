"""Runs as a notebook's first cell: note what each saved figure shows, and at which pixels.

The notebook can write these notes too. `see_bars.py` holds them against the picture.
"""


def _record_bars():
    import json
    import re
    from pathlib import Path

    from matplotlib import rcParams
    from matplotlib.container import BarContainer
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    def note_text(text):
        x, y = text.get_transform().transform(text.get_unitless_position())
        font = ("name", "size", "style", "weight")
        setting = ("horizontalalignment", "verticalalignment", "rotation", "rotation_mode")
        style = {f"font{name}": getattr(text, f"get_font{name}")() for name in font}
        style |= {name: getattr(text, f"get_{name}")() for name in (*setting, "linespacing")}
        return {"text": text.get_text(), "at": [float(x), float(y)], "style": style}

    def unit(axis):
        """An axis may show the share 0.25 as 25%."""
        return 100 if re.fullmatch(r"100(\.0*)? ?%", str(axis.get_major_formatter()(1, 0))) else 1

    def nearest(notes, across, middle):
        return min(notes, key=lambda each: abs(each["at"][across] - middle), default=None)

    def note_bars(axes):
        for group in (c for c in axes.containers if isinstance(c, BarContainer)):
            across = int(group.orientation == "horizontal")
            ticks = (axes.xaxis, axes.yaxis)[across].get_ticklabels() if axes.axison else []
            words = [text for text in axes.texts if any(map(str.isalpha, text.get_text()))]
            named = [tick for tick in ticks if tick.get_text()] or words
            labels = [note_text(label) for label in named]
            # Where the axis only numbers the bars, these may name them.
            captions = [note_text(text) for text in words]
            scale = unit((axes.yaxis, axes.xaxis)[across])
            for bar in group:
                (x, y), width, height = bar.get_xy(), bar.get_width(), bar.get_height()
                corners = axes.transData.transform([(x, y), (x + width, y + height)])
                middle = corners.mean(axis=0)[across]
                yield {
                    "length": float(width if across else height) * scale,
                    "across": across,
                    "corners": corners.tolist(),
                    "place": float(-middle if across else middle),
                    "label": nearest(labels, across, middle),
                    "caption": nearest(captions, across, middle),
                }

    def note_headlines(figure):
        """Free text serves as a title too, if it is above the bars' axes or in their top tenth."""
        tops = [a.bbox.y1 - a.bbox.height / 10 for a in figure.axes if a.containers]
        free = [text for each in (figure, *figure.axes) for text in each.texts if text.get_text()]
        return [note for note in map(note_text, free) if any(note["at"][1] >= y for y in tops)]

    def note_figure(figure):
        titles = {a.get_title(side) for a in figure.axes for side in ("left", "center", "right")}
        titles = {*titles, figure.get_suptitle()} - {""}
        headings = [note_text(t) for t in figure.findobj(Text) if t.get_text() in titles]
        headings += [note for note in note_headlines(figure) if note not in headings]
        bars = [bar for axes in figure.axes for bar in note_bars(axes)]
        return {
            "dpi": figure.dpi,
            "hinting": rcParams["text.hinting"],
            "titles": headings,
            "bars": sorted(bars, key=lambda bar: bar["place"]),
        }

    def savefig(figure, fname, *arguments, **options):
        # Only while it is drawn does a figure have the resolution and the margins of its file.
        drawn = {}
        listener = figure.canvas.mpl_connect(
            "draw_event", lambda _: drawn.update(note_figure(figure))
        )
        original(figure, fname, *arguments, **options)
        figure.canvas.mpl_disconnect(listener)
        figures.append(drawn | {"file": Path(str(getattr(fname, "name", fname))).name})
        notes.write_text(json.dumps(figures))

    figures, notes = [], Path("saved_figures.json").absolute()
    original, Figure.savefig = Figure.savefig, savefig


_record_bars()
