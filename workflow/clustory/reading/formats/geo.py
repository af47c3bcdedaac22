"""The `key: value` characteristics of the samples in a GEO series matrix."""

CHARACTERISTICS = "!Sample_characteristics_ch"


def split_characteristics(rows: list[list[str]]) -> tuple[dict[str, list[str]], list[list[str]]]:
    """A row of values for each key, and the rows that hold no such pairs.

    A sample that lacks one key has the next in its place, so a row of the file may hold several.
    """
    found: dict[str, list[str]] = {}
    others = []
    for row in rows:
        pairs = {place: cell.partition(":") for place, cell in enumerate(row) if place and cell}
        if not (row[0].startswith(CHARACTERISTICS) and all(pair[1] for pair in pairs.values())):
            others.append(row)
            continue
        channel = row[0].removeprefix(CHARACTERISTICS)
        for place, (key, _, value) in pairs.items():
            name = key.strip() + ("" if channel == "1" else f" (channel {channel})")
            found.setdefault(name, [""] * len(row))[place] = value.strip()
    return found, others
