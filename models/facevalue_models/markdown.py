"""Results as Markdown tables, which read well in a terminal too."""

from collections.abc import Iterable, Sequence


def table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], note: str = ""
) -> str:
    cells = [
        list(header),
        *(
            [f"{each:.3f}" if isinstance(each, float) else str(each) for each in row]
            for row in rows
        ),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells]
    return "\n".join([f"## {title}", "", *lines, *(["", note] if note else []), ""])
