"""Time columns, in their usual spellings, to seconds since 1970 in UTC."""

import polars as pl

from connote.errors import ConnoteError

ZONES = {"UTC": 0, "GMT": 0, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
ZONES |= {"BST": 1, "CET": 1, "CEST": 2, "MSK": 3}
# polars reads a layout without a zone or a fraction several times faster.
USUAL = ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d", "%a %b %d %H:%M:%S %z %Y"]
USUAL += [f"%Y-%m-%d{gap}%H:%M:%S%.f{zone}" for gap in "T " for zone in ("%#z", "")]
DAYS = ("%Y %m %d", "%b %d %Y", "%d %b %Y")
NUMERIC_DAY = r"^(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d{2})\b"
CLOCK = r"(\d{1,2}):(\d{2})(?::(\d{2})(?:[.,]\d+)?)?\s*(?:([AaPp])\.?[Mm]\b)?\s*"
CLOCK += r"(?:(?:GMT|UTC)?([+-])(\d{1,2}):?(\d{2})?\b|([A-Z]{3,4}|Z)\b)?"
PERIODS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}  # as polars names them
YEAR_1900 = -2_208_988_800
EXCEL_DAYS_TO_1970 = 25569


def _from_number(number: pl.Expr) -> pl.Expr:
    """A spreadsheet's serial day, 20240301 with or without a time, or a Unix time in any usual unit."""
    digits = number.cast(pl.Int64, strict=False).cast(pl.String)
    return (
        pl.when(number.is_between(1900, 2100))
        .then((digits + "0101").str.to_date("%Y%m%d", strict=False).dt.epoch("s"))
        .when(number.is_between(20_000, 80_000))
        .then(((number - EXCEL_DAYS_TO_1970) * 86400).round())
        .when(number.is_between(19_000_000, 21_000_000))
        .then(digits.str.to_date("%Y%m%d", strict=False).dt.epoch("s"))
        .when(number.is_between(2e11, 2.1e11) | number.is_between(2e13, 2.1e13))
        .then(digits.str.pad_end(14, "0").str.to_datetime("%Y%m%d%H%M%S", strict=False).dt.epoch("s"))
        .when(number.is_between(1e8, 1e19))
        .then(number / 1000 ** ((number.log10() - 8) / 3).floor())
        .cast(pl.Int64, strict=False)
    )


def _possible_orders(cells: pl.Series) -> list[str]:
    """The ways to read dates such as 01/02/24 that all the cells allow. None are needed for 01/01/2024."""
    first, middle, last = cells.str.extract_groups(NUMERIC_DAY).struct.unnest().cast(pl.Int32)
    if (first > 12).any() != (middle > 12).any():
        orders = ["day-first" if (first > 12).any() else "month-first"]
    elif cells.str.contains(r"^\d+\.").all():  # nobody puts the month first with dots
        orders = ["day-first"]
    else:
        orders = ["day-first", "month-first"] if (first != middle).any() else []
    if cells.str.contains(r"^\d\d[./-](0\d|1[0-2])[./-]([0-2]\d|3[01])\b").all() and (first != last).any():
        # Days vary more than years. Dashes often go with the year first, and so need more proof against it.
        proof = 3 if "-" in cells[0][:8] else 1
        if first.n_unique() < proof * last.n_unique():
            orders = [*(orders or ["day-first"]), "year-first"]
    return orders


class Dates:
    """Reads one file's dates, and remembers the order of their parts."""

    def __init__(self, order: str | None, source: str) -> None:
        self.order, self.source = order, source

    def parse(self, column: pl.Series) -> pl.Series:
        if column.dtype in (pl.Datetime, pl.Date):
            return column.dt.epoch("s")
        if column.dtype.is_numeric():
            return pl.select(_from_number(pl.lit(column).cast(pl.Float64))).to_series()
        cells = column.cast(pl.String)
        for layout in USUAL:
            if cells.head(1).str.to_datetime(layout, strict=False).null_count() == 0:
                seconds = cells.str.to_datetime(layout, strict=False, cache=False).dt.epoch("s")
                if seconds.null_count() == cells.null_count() and not (seconds < YEAR_1900).any():  # as 13-03-24 is
                    return seconds
        return self._any_spelling(cells.str.strip_chars())

    def _settle_order(self, cells: pl.Series) -> None:
        cells = cells.filter(cells.str.contains(NUMERIC_DAY))
        if self.order or cells.is_empty():
            return
        orders = _possible_orders(cells)
        if len(orders) == 1:
            self.order = orders[0]
        elif orders:
            raise ConnoteError(
                f"{self.source}: dates such as {cells[0]!r} could be {' or '.join(orders)}; choose with --date-order"
            )

    def _any_spelling(self, cells: pl.Series) -> pl.Series:
        self._settle_order(cells)
        swapped = {"month-first": "$3 $1 $2", "year-first": "$1 $2 $3"}.get(self.order or "", "$3 $2 $1")
        day = (
            pl.col("cell")
            .str.replace(f"T?{CLOCK}", " ")
            .str.replace(NUMERIC_DAY, swapped)
            .str.replace_all(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\bat\b|\(.*\)", "")
            .str.replace(r"(\d)(st|nd|rd|th)\b", "$1")
            .str.replace_all(r"[\s,./·-]+", " ")
            .str.strip_chars()
            .str.replace(r"([A-Za-z]{3})[A-Za-z]+", "$1")
            .str.replace(r"^([A-Za-z]+) (\d{4})$", "$1 1 $2")
            .str.replace(r"^\d{4} \d\d?$", "$0 1")
            .str.replace(r"^(\d+ [A-Za-z]+|[A-Za-z]+ \d+) (\d\d)$", "$1 20$2")
            .str.replace(r"^\d\d \d+ \d+$", "20$0")
            .str.replace(r"\b20([7-9]\d)\b", "19$1")
        )
        parts = cells.to_frame("cell").select(
            "cell", day.alias("day"), pl.col("cell").str.extract_groups(CLOCK).alias("c")
        )
        hour, minute, second, _, _, zone_hours, zone_minutes = (
            pl.col("c").struct[k].cast(pl.Int64, strict=False).fill_null(0) for k in range(7)
        )
        half, sign, zone = (pl.col("c").struct[k] for k in (3, 4, 7))
        hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half.str.to_lowercase() == "p"))
        offset = pl.when(sign == "-").then(-1).otherwise(1) * (zone_hours * 3600 + zone_minutes * 60)
        offset += zone.replace_strict(ZONES, default=0, return_dtype=pl.Int64) * 3600
        midnight = pl.coalesce(pl.col("day").str.to_date(layout, strict=False) for layout in DAYS).dt.epoch("s")
        number = pl.col("cell").str.replace(",", ".").cast(pl.Float64, strict=False)
        written = midnight + hour * 3600 + minute * 60 + second - offset
        written = pl.when(written >= YEAR_1900).then(written)
        return parts.select(pl.when(number.is_null()).then(written).otherwise(_from_number(number))).to_series()
