"""Runs as a notebook's first cell: beside each picture that is saved, write what its bars show."""


def _record_bars():
    import json
    from pathlib import Path

    from matplotlib.container import BarContainer
    from matplotlib.figure import Figure

    def bars_of(axes):
        """Each bar's label and length, from left to right or from top to bottom."""
        found = []
        for group in (c for c in axes.containers if isinstance(c, BarContainer)):
            across = int(group.orientation == "horizontal")
            axis = (axes.xaxis, axes.yaxis)[across]
            ticks = {t.get_position()[across]: t.get_text() for t in axis.get_ticklabels()}
            for bar in group:
                middle = bar.get_center()
                nearest = min(ticks, key=lambda tick: abs(tick - middle[across]), default=None)
                x, y = axes.transData.transform(middle)
                length = bar.get_width() if across else bar.get_height()
                found.append((-y if across else x, ticks.get(nearest, ""), float(length)))
        return [bar[1:] for bar in sorted(found)]

    def savefig(figure, name, *arguments, **options):
        original(figure, name, *arguments, **options)
        titles = [a.get_title(side) for a in figure.axes for side in ("left", "center", "right")]
        chart = {
            "titles": [title for title in (figure.get_suptitle(), *titles) if title],
            "bars": [bar for axes in figure.axes for bar in bars_of(axes)],
        }
        Path(f"{getattr(name, 'name', name)}.json").write_text(json.dumps(chart))

    original, Figure.savefig = Figure.savefig, savefig


_record_bars()
