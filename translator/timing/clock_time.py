"""Clock times and durations as exact numbers of minutes.

A time with a date counts from the start of the calendar, and one without counts from midnight of the plan's first day.
"""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from fractions import Fraction

from translator.task import Number, Window
from translator.values import show

DAY = 24 * 60
#: The years that a date may have. No plan without dates lasts long enough to reach them.
_FIRST, _LAST = date(1000, 1, 1).toordinal() * DAY, date(9000, 1, 1).toordinal() * DAY
LONGEST = 100 * 366 * DAY
WEEK = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_TIME = re.compile(
    r"(?:(?P<date>\d{4}-\d\d-\d\d)(?:t| +))?(?P<hour>\d\d?)"
    r"(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?|(?= ?[ap]m))(?: ?(?P<half>[ap]m))?",
    re.ASCII,
)
_DAY = re.compile(r"day (?P<number>[1-9]\d{0,3}),? +(?P<time>.+)", re.ASCII)
_UNITS: dict[str, Number] = {
    "w(?:eeks?)?": 7 * DAY,
    "d(?:ays?)?": DAY,
    "h(?:ours?|rs?)?": 60,
    "m(?:inutes?|ins?)?": 1,
    "s(?:econds?|ecs?)?": Fraction(1, 60),
}
_DURATION = re.compile("".join([rf"(?:(\d{{1,9}}(?:\.\d{{1,4}})?) ?{unit} ?)?" for unit in _UNITS]), re.ASCII)


def read_time(text: str) -> Number | None:
    """`09:30`, `9:30 pm`, `noon`, `24:00`, `day 2 09:30` or `2026-05-04 09:30`."""
    text = text.strip().lower().replace("noon", "12:00").replace("midnight", "12 am")
    day = _DAY.fullmatch(text)
    match = _TIME.fullmatch(day["time"] if day else text)
    if match is None or (day and match["date"]):
        return None
    hour = int(match["hour"])
    if match["half"]:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + 12 * (match["half"] == "pm")
    minutes = 60 * hour + int(match["minute"] or 0) + Fraction(int(match["second"] or 0), 60)
    try:
        midnight = date.fromisoformat(match["date"]).toordinal() * DAY if match["date"] else 0
    except ValueError:
        return None
    if minutes > DAY or (midnight and not _FIRST <= midnight < _LAST):
        return None
    return minutes + ((int(day["number"]) - 1) * DAY if day else midnight)


def read_duration(text: str) -> Number | None:
    """`90 min`, `1.5 hours`, `1h 30m`, `1:30` or ISO's `PT1H30M`."""
    text = text.strip().lower()
    if iso := re.fullmatch(r"p(\d+d)?(?:t(\S+))?", text):
        text = "".join(filter(None, iso.groups()))
    elif clock := re.fullmatch(r"(?:(\d+) days?, )?(\d+):([0-5]\d)(?::([0-5]\d))?", text):
        text = "{}d{}h{}m{}s".format(*clock.groups("0"))
    match = _DURATION.fullmatch(text) if text else None
    if match is None:
        return None
    minutes = sum([Fraction(count or 0) * unit for count, unit in zip(match.groups(), _UNITS.values(), strict=True)])
    return minutes if minutes <= LONGEST else None


def has_date(minutes: Number) -> bool:
    return minutes >= _FIRST


def as_duration(minutes: Number) -> timedelta:
    return timedelta(microseconds=int(minutes * 60_000_000))


def as_minutes(duration: timedelta) -> Number:
    return Fraction(duration // timedelta.resolution, 60_000_000)


def as_moment(minutes: Number) -> datetime | time | None:
    """None for a time with no date that is past the first day, which would otherwise pass for an early one."""
    if has_date(minutes):
        return datetime.min + as_duration(minutes - DAY)
    return (datetime.min + as_duration(minutes)).time() if minutes < DAY else None


def time_words(minutes: Number) -> str:
    day, rest = divmod(minutes, DAY)
    clock = (datetime.min + as_duration(rest)).time().isoformat("seconds" if rest % 1 else "minutes")
    if has_date(minutes):
        return f"{date.fromordinal(day)} {clock}"
    return f"{clock} on day {day + 1}" if day else clock


def duration_text(minutes: Number) -> str:
    """As `read_duration` reads it."""
    hours, rest = divmod(minutes, 60)
    parts = [(hours, "h"), (rest // 1, "min"), (rest % 1 * 60, "s")]
    return " ".join([f"{show(count)} {unit}" for count, unit in parts if count]) or "0 min"


def time_text(minutes: Number) -> str:
    """As a task file gives it. After the first day, a time with no date is a duration from the start."""
    return time_words(minutes) if has_date(minutes) or minutes < DAY else duration_text(minutes)


def window_text(window: Window) -> str:
    _, start, end, days = window
    if days is None:
        return f"{time_words(start)} to {time_words(end)}"
    listed = ", ".join([WEEK[day][:3] for day in sorted(days)]) if len(days) < len(WEEK) else ""
    return f"{listed} {time_words(start)}-{'24:00' if end == DAY else time_words(end % DAY)}".lstrip()
