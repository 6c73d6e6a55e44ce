"""Numbers with their units, for people."""


def scaled(value: float, unit: str) -> str:
    """Three significant digits and a decimal prefix: `1.28 Gb/s`."""
    for prefix in ("", "k", "M", "G", "T", "P"):
        if abs(value) < 999.5:
            return f"{value:.3g} {prefix}{unit}".rstrip()
        value /= 1000
    return f"{value:.3g} E{unit}"


def per_second(rate: float) -> str:
    return f"{rate:,.0f}/s" if rate >= 10 else f"{rate:.2g}/s"


def counted(count: int, singular: str, plural: str = "") -> str:
    """`1 link`, `3 switches`."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
