import base64
from datetime import date, timedelta
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote.report import charts, figures
from connote.report.axes import MOST_DATES, date_axis, number_axis
from connote.report.charts import Quantity

from .browsing import MARKUP

SVG = "{http://www.w3.org/2000/svg}"
VALENCE = Quantity("valence", "", "mean valence")
ODD_NAMES = ["W" * 80, "很长的中文名字" * 9, "مجموعة طويلة جدا من الناس " * 4, "Щедрый жюри " * 9, "😀" * 40, MARKUP]
STRAY_TEXTS = """() => {
    const frame = document.querySelector("svg").getBoundingClientRect();
    const texts = [...document.querySelectorAll("text")];
    const boxes = texts.map((text) => text.getBoundingClientRect());
    const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const isStray = (a) => a.left < frame.left || a.right > frame.right || boxes.some((b) => meet(a, b));
    return texts.filter((_, k) => isStray(boxes[k])).map((text) => text.textContent);
}"""


def source(picture):
    return base64.b64decode(picture.svg).decode()


def texts(picture):
    return [text.text for text in ElementTree.fromstring(source(picture)).iter(f"{SVG}text")]


def rows(values, names=None):
    """With the columns that any chart of findings needs."""
    valence = pl.col("valence")
    table = pl.DataFrame({"valence": pl.Series(values, dtype=pl.Float64)}).with_row_index("row")
    name = pl.Series(names or ["a"] * len(values), dtype=pl.String)
    return table.with_columns(
        **dict.fromkeys(("name", "word", "target", "positive_words", "negative_words"), name),
        **dict.fromkeys(("contribution", "feeling", "used_more", "used_differently", "first", "second"), valence),
        low=valence - 0.1,
        high=valence + 0.1,
        posts=1,
        too_small=False,
        period=date(2025, 1, 1) + pl.duration(days="row"),
    )


def each_kind(table):
    lines = {name: table.filter(name=name) for name in table["name"]}
    return [
        charts.trend(lines, [VALENCE], "trend", ""),
        charts.intervals(table, [VALENCE], "intervals", ""),
        charts.word_shift(table, *ODD_NAMES[1:3]),
        charts.ranked_targets(table),
    ]


@pytest.mark.parametrize(("values", "spots"), [([], 0), ([None], 0), ([0.0], 1), ([0.2, None, 0.2], 2)])
def test_only_known_values_are_drawn(values, spots):
    for picture in each_kind(rows(values)):
        assert len(picture.spots) == spots
        assert "nan" not in source(picture)
        assert texts(picture)


def test_spots_follow_their_values():
    trend, intervals, *_ = each_kind(rows([-0.5, 0.0, 1.0]))
    for lowest, middle, highest in ([-spot.top for spot in trend.spots], [spot.left for spot in intervals.spots]):
        assert lowest < highest
        assert (middle - lowest) / (highest - lowest) == pytest.approx(1 / 3, abs=0.001)


def test_a_line_breaks_where_a_period_has_no_posts():
    trend = ElementTree.fromstring(source(each_kind(rows([0.1, 0.2, 0.3, None, 0.1, 0.2]))[0]))
    (line,) = trend.findall(f"{SVG}g[@stroke='{charts.LINES[0].stroke}'][@fill='none']")
    assert [path.get("d").count("L") for path in line] == [2, 1]


def test_names_stay_text():
    for picture in each_kind(rows([0.1, 0.2], ['<b>&"\x01{{ 7*7 }}', "שלום!"])):
        assert {'<b>&"{{ 7*7 }}', "\u2068שלום!\u2069"} <= set(texts(picture))


def test_long_names_are_neither_cut_off_nor_overlapped(browser):
    with browser.new_page() as page:
        for picture in each_kind(rows(np.linspace(-1, 1, len(ODD_NAMES)), ODD_NAMES)):
            page.set_content(source(picture))
            assert page.evaluate(STRAY_TEXTS) == [], picture.name


def test_calibration_with_too_few_words_has_only_its_axes():
    assert "probability claimed" in texts(figures.calibration([{"words": 1, "confidence": 0.5, "accuracy": 1.0}]))


@given(st.floats(-100, 100), st.floats(-100, 100), st.integers(-6, 6), st.integers(4, 9), st.booleans())
def test_ticks_say_their_values(first, second, power, most_steps, is_share):
    values = np.round([first, second], 2) * 10.0**power
    axis = number_axis(values, most_steps=most_steps, is_share=is_share)
    assert 2 <= len(axis.ticks) <= most_steps + 1
    assert axis.start < values.min() <= values.max() < axis.end
    for tick, label in axis.ticks.items():
        said = float(label.replace("−", "-").replace(",", "").rstrip("%")) / (100 if is_share else 1)
        assert said == pytest.approx(tick)


@given(st.dates(max_value=date(9000, 1, 1)), st.integers(0, 60) | st.integers(0, 300_000))
def test_any_span_of_dates_has_a_few_ticks(first, days):
    axis = date_axis(np.array([first, first + timedelta(days)], "datetime64[D]"))
    assert min(days + 1, 2) <= len(axis.ticks) <= MOST_DATES
    assert all(axis.start < tick < axis.end and label for tick, label in axis.ticks.items())
