"""Calendar dates, as a case or a spacecraft's table gives them."""

from datetime import UTC, datetime

from alfven.errors import InputError


def unix_time(date: str) -> float:
    """The seconds since 1970 of an ISO date. One with no time zone is in UTC."""
    try:
        moment = datetime.fromisoformat(date)
    except ValueError:
        raise InputError(f"`{date[:40]}` is not a date like 2015-10-16T12:00:00") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
