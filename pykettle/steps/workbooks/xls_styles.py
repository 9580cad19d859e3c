"""openpyxl's names for what an .xls file knows by number."""

HORIZONTAL = (None, "left", "center", "right", "fill", "justify", "centerContinuous", "distributed")
VERTICAL = ("top", "center", None, "justify", "distributed")
UNDERLINES = {0: None, 1: "single", 2: "double", 0x21: "singleAccounting", 0x22: "doubleAccounting"}
SIDES = ("left", "right", "top", "bottom")
BORDERS = (
    *(None, "thin", "medium", "dashed", "dotted", "thick", "double", "hair", "mediumDashed", "dashDot"),
    *("mediumDashDot", "dashDotDot", "mediumDashDotDot", "slantDashDot"),
)
