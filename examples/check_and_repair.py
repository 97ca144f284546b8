"""Validate a layout that a user has edited, and repair it with the moved element locked."""

import sdk

edited = sdk.Layout(
    sdk.Canvas(390, 844),
    [
        sdk.Element("hero", "image", 16, 60, 358, 300),
        sdk.Element("pitch", "text", 16, 376, 358, 60),
        sdk.Element("buy", "button", 16, 440, 358, 48),
    ],
)
constraints = [sdk.Above("pitch", "buy", gap=16), sdk.Margin(16), sdk.NoOverlap(gap=8)]

print(report := sdk.validate(edited, constraints))
repaired = sdk.repair(edited, constraints, locked=["buy"])
print(sdk.validate(repaired, constraints), repaired["pitch"].box)
sdk.write_layouts([edited, repaired], "repair.svg", reports=[report, sdk.Report()])
