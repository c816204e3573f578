"""Colours that colour-blind readers can tell apart, and the greys of CT."""

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, PINK, RED, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#D55E00",
    "#56B4E9",
)
GREY = "#777777"
PALETTE = (BLUE, ORANGE, GREEN, PINK, RED, SKY)
ON_BLACK = (ORANGE, SKY, "#00C08B", PINK, "#F0E442", RED)  # for outlines over an image
READERS, MODEL = ORANGE, BLUE

LUNG_WINDOW = (-1350, 150)  # HU
