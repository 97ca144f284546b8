"""JSON Schemas of the domain classes. `python -m sdk.schemas DIR` writes them."""

import json
import sys
from pathlib import Path

from .domain.layout import Layout
from .domain.spec import LayoutSpec
from .domain.value import Nested

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def build_schema_files() -> dict[str, str]:
    files = {}
    for name, cls in (("spec", LayoutSpec), ("layout", Layout)):
        schema = {"$schema": _DIALECT} | Nested(cls).schema()
        files[f"{name}.schema.json"] = json.dumps(schema, indent=1) + "\n"
    return files


if __name__ == "__main__":
    for file_name, text in build_schema_files().items():
        Path(sys.argv[1], file_name).write_text(text, encoding="utf-8")
