"""PowerPoint files. Each slide is a layout, in points."""

_PLAIN_TYPE = "application/vnd.openxmlformats-officedocument.presentationml.{}.main+xml"
_MACRO_TYPE = "application/vnd.ms-powerpoint.{}.macroEnabled.main+xml"

# The content type of the presentation part. PowerPoint rejects a file whose suffix does not match.
CONTENT_TYPES = {
    ".pptx": _PLAIN_TYPE.format("presentation"),
    ".pptm": _MACRO_TYPE.format("presentation"),
    ".potx": _PLAIN_TYPE.format("template"),
    ".potm": _MACRO_TYPE.format("template"),
    ".ppsx": _PLAIN_TYPE.format("slideshow"),
    ".ppsm": _MACRO_TYPE.format("slideshow"),
}
DECK_SUFFIXES = tuple(CONTENT_TYPES)
