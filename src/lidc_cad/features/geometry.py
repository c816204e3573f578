"""Compiled measurements of a mask that has at least one empty pixel on every side."""

from math import hypot, sqrt

import numpy as np

from lidc_cad.runtime.compiling import compiled


@compiled()
def boundary(mask: np.ndarray) -> np.ndarray:
    """Mark the mask's pixels that share a side with a pixel outside it."""
    edge = np.zeros(mask.shape, np.bool_)
    for y in range(1, mask.shape[0] - 1):
        for x in range(1, mask.shape[1] - 1):
            enclosed = mask[y - 1, x] & mask[y + 1, x] & mask[y, x - 1] & mask[y, x + 1]
            edge[y, x] = mask[y, x] and not enclosed
    return edge


@compiled()
def perimeter(edge: np.ndarray) -> float:
    """Weigh each boundary pixel by how the boundary passes through it, as scikit-image does."""
    straight = diagonal = bent = 0
    for y in range(1, edge.shape[0] - 1):
        for x in range(1, edge.shape[1] - 1):
            if edge[y, x]:
                sides = corners = 0
                for step in (-1, 1):
                    sides += edge[y + step, x] + edge[y, x + step]
                    corners += edge[y + step, x - 1] + edge[y + step, x + 1]
                straight += (sides == 2 or sides == 3) and corners <= 2
                diagonal += (sides == 0 and corners == 2) or (sides == 1 and corners == 3)
                bent += sides == 1 and (corners == 1 or corners == 2)
    return straight + diagonal * sqrt(2) + bent * (1 + sqrt(2)) / 2


@compiled()
def convex_hull(mask: np.ndarray) -> np.ndarray:
    """Mark the pixels whose centres lie in the hull of the midpoints of the mask's pixel sides."""
    height, width = mask.shape
    # Coordinates are doubled to keep them whole. The right side is the left side of the mirror.
    leftmost = np.full((2, 2 * height), 4 * width)
    for y in range(height):
        for x in range(width):
            if mask[y, x]:
                for side, doubled in enumerate((2 * x, 2 * (width - 1 - x))):
                    for level in range(2 * y - 1, 2 * y + 2):
                        reach = doubled - (level == 2 * y)
                        leftmost[side, level] = min(leftmost[side, level], reach)
    from_left = _first_columns(leftmost[0], 4 * width)
    from_right = _first_columns(leftmost[1], 4 * width)
    hull = np.zeros(mask.shape, np.bool_)
    for y in range(height):
        for x in range(from_left[y], width - from_right[y]):
            hull[y, x] = True
    return hull


@compiled()
def _first_columns(leftmost: np.ndarray, empty: int) -> np.ndarray:
    """Trace the hull's left side as a monotone chain, and give each row's first column in it."""
    chain = np.empty(len(leftmost), np.int64)
    length = 0
    for level in range(len(leftmost)):
        if leftmost[level] == empty:
            continue
        while length >= 2:
            a, b = chain[length - 2], chain[length - 1]
            if (leftmost[b] - leftmost[a]) * (level - a) < (leftmost[level] - leftmost[a]) * (
                b - a
            ):
                break
            length -= 1
        chain[length] = level
        length += 1
    columns = np.full(len(leftmost) // 2, empty)
    for link in range(length - 1):
        a, b = chain[link], chain[link + 1]
        for y in range((a + 1) // 2, b // 2 + 1):
            scaled = leftmost[a] * (b - a) + (leftmost[b] - leftmost[a]) * (2 * y - a)
            columns[y] = -(-scaled // (2 * (b - a)))
    return columns


@compiled()
def ellipse(mask: np.ndarray) -> tuple[float, float, float, float]:
    """Return the centre and axes of the ellipse with the mask's second moments."""
    n = sum_y = sum_x = sum_yy = sum_xx = sum_xy = 0.0
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            if mask[y, x]:
                n, sum_y, sum_x = n + 1, sum_y + y, sum_x + x
                sum_yy, sum_xx, sum_xy = sum_yy + y * y, sum_xx + x * x, sum_xy + x * y
    yy, xx = (n * sum_yy - sum_y**2) / n**2, (n * sum_xx - sum_x**2) / n**2
    xy = (n * sum_xy - sum_x * sum_y) / n**2
    # A pixel is a unit square, whose own second moment is 1/12.
    middle, spread = (yy + xx) / 2 + 1 / 12, hypot((yy - xx) / 2, xy)
    return sum_y / n, sum_x / n, 4 * sqrt(middle + spread), 4 * sqrt(middle - spread)
