"""Synthetic article pages as images with COCO annotations, to train a detector on."""

import sdk

CATEGORIES = ["text", "title", "list", "table", "figure"]  # PubLayNet's ids, from 1

specs = [
    sdk.LayoutSpec(
        sdk.Canvas(612, 792), [], [sdk.NoOverlap()], sdk.Extra(4, 14), name=f"page-{k}.png"
    )
    for k in range(20)
]
pages = sdk.generate_many(specs, config=sdk.Config(model="document"), seed=0)
sdk.write_layouts(
    pages, "pages/annotations.json", format="coco", categories=CATEGORIES, images=True
)
print("Wrote pages/annotations.json and pages/images")
