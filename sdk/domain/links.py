"""Which links may be written into a page, a picture or a deck."""

from urllib.parse import quote, urlsplit

_SAFE_SCHEMES = ("", "http", "https", "mailto", "tel")


def is_safe_link(link: str) -> bool:
    """Whether `link` is relative, or has a scheme that cannot run a script or a program."""
    try:
        return link.isprintable() and urlsplit(link.strip()).scheme in _SAFE_SCHEMES
    except ValueError:
        return False


def get_safe_link(link: str | None) -> str | None:
    return link.strip() if link and is_safe_link(link) else None


def encode_link(link: str | None) -> str | None:
    """The percent-encoded `link`. None if it is empty or unsafe."""
    return quote(get_safe_link(link) or "", safe="%/:?#[]@!$&'()*+,;=") or None
