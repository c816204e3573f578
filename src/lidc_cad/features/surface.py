"""A mask's marching-cubes surface and its convex hull, compiled.

Vertices lie halfway between voxels. Their coordinates are doubled, so all tests are exact.
scikit-image and Qhull give the same, but take ten times as long on a nodule. The chain in
`_outermost` is also in geometry.py, as numba's cache would miss an edit to another file.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lidc_cad.runtime.compiling import compiled


class Surface(NamedTuple):
    """Measures of a surface and of its convex hull, in millimetres."""

    area: float
    volume: float
    convex_area: float
    convex_volume: float
    max_diameter: float
    box_volume: float


def surface(mask: np.ndarray, spacing: np.ndarray) -> Surface:
    """Measure a (slices, rows, columns) mask."""
    slices, rows, columns = mask.shape
    framed = np.zeros((slices, rows + 2, columns + 2), bool)
    framed[:, 1:-1, 1:-1] = mask
    return Surface(*_surface(framed, spacing / 2, *_cubes()))


@cache
def _cubes() -> tuple[np.ndarray, np.ndarray]:
    """Return scikit-image's triangles, and their number, for each way to fill a cube's corners."""
    from skimage.measure import marching_cubes

    triangles, counts = np.zeros((256, 12, 3, 3)), np.zeros(256, np.int64)
    for corners in range(1, 255):
        cube = np.unpackbits(np.uint8(corners), bitorder="little").reshape(2, 2, 2)
        vertices, faces, _, _ = marching_cubes(cube, 0.5)
        counts[corners] = len(faces)
        triangles[corners, : len(faces)] = 2 * vertices[faces]
    return triangles, counts


@compiled()
def _surface(
    mask: np.ndarray, unit: np.ndarray, triangles: np.ndarray, counts: np.ndarray
) -> tuple[float, ...]:
    # Cubes of one kind differ only in place, so each kind's triangles are measured once.
    tally, places = _tally_cubes(mask)
    area = volume = 0.0
    for kind in range(256):
        for at in range(counts[kind] if tally[kind] else 0):
            normal = _normal(triangles[kind, at], 0, 1, 2)
            area += tally[kind] * _area(normal, unit)
            for axis in range(3):
                corner = tally[kind] * triangles[kind, at, 0, axis] + places[kind, axis]
                volume += corner * normal[axis]

    points = _outermost(mask)
    faces = _hull(points)
    convex_area = convex_volume = 0.0
    is_corner = np.zeros(len(points), np.bool_)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        normal = _normal(points, a, b, c)
        convex_area += _area(normal, unit)
        convex_volume += _along(normal, points, a)
        is_corner[a] = is_corner[b] = is_corner[c] = True
    corners, longest, box = points[is_corner] * unit, 0.0, 1.0
    for one in range(len(corners)):
        for other in range(one):
            squares = 0.0
            for axis in range(3):
                squares += (corners[one, axis] - corners[other, axis]) ** 2
            longest = max(longest, squares)
    for axis in range(3):
        box *= corners[:, axis].max() - corners[:, axis].min()
    sixth = unit[0] * unit[1] * unit[2] / 6
    return area, abs(volume) * sixth, convex_area, abs(convex_volume) * sixth, longest**0.5, box


@compiled()
def _tally_cubes(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count the cubes of each kind, and add up their places. The mask has an empty border."""
    slices, rows, columns = mask.shape
    tally, places = np.zeros(256), np.zeros((256, 3))
    for z in range(-1, slices):
        for y in range(rows - 1):
            kind = 0
            for x in range(1, columns):
                kind = kind >> 1 & 0b0101_0101
                if z >= 0:
                    kind |= mask[z, y, x] << 1 | mask[z, y + 1, x] << 3
                if z + 1 < slices:
                    kind |= mask[z + 1, y, x] << 5 | mask[z + 1, y + 1, x] << 7
                if 0 < kind < 255:
                    tally[kind] += 1
                    places[kind, 0] += 2 * z
                    places[kind, 1] += 2 * y
                    places[kind, 2] += 2 * (x - 1)
    return tally, places


@compiled()
def _outermost(mask: np.ndarray) -> np.ndarray:
    """Return the vertices that can be corners of the hull, and few others.

    A corner is the middle of a face of a voxel that is a corner of its slice's own hull.
    """
    slices, rows, columns = mask.shape
    points, count = np.empty((12 * slices * rows, 3)), 0
    chain = np.empty((rows, 2), np.int64)
    for z in range(slices):
        for side in (1, -1):
            length = 0
            for y in range(rows):
                x = 0 if side == 1 else columns - 1
                while 0 <= x < columns and not mask[z, y, x]:
                    x += side
                if not 0 <= x < columns:
                    continue
                while length >= 2:
                    y0, x0, y1, x1 = (
                        chain[length - 2, 0],
                        chain[length - 2, 1],
                        chain[length - 1, 0],
                        chain[length - 1, 1],
                    )
                    if side * ((x1 - x0) * (y - y0) - (x - x0) * (y1 - y0)) < 0:
                        break
                    length -= 1
                chain[length, 0], chain[length, 1], length = y, x, length + 1
            for link in range(length):
                y, x = chain[link, 0], chain[link, 1]
                for up, down, out in ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, -side)):
                    if not (0 <= z + up < slices and mask[z + up, y + down, x + out]):
                        points[count, 0], points[count, 1], points[count, 2] = (
                            2 * z + up,
                            2 * y + down,
                            2 * x + out,
                        )
                        count += 1
    return points[:count]


@compiled()
def _hull(points: np.ndarray) -> np.ndarray:
    """Return the hull's triangles as (faces, 3) indices, by adding one point after another."""
    n = len(points)
    faces, planes = np.empty((2 * n, 3), np.int64), np.empty((2 * n, 4))
    edges = np.empty((6 * n, 2), np.int64)
    a, b, c, d = _tetrahedron(points)
    count = 0
    for corners in ((a, b, c), (a, d, b), (b, d, c), (c, d, a)):
        count = _add_face(faces, planes, count, points, *corners)
    # A stride near the golden section scatters the points, so most fall inside an early hull.
    stride = int(0.618 * n)
    while np.gcd(stride, n) > 1:
        stride += 1
    for turn in range(n):
        point, open_edges, face = turn * stride % n, 0, 0
        z, y, x = points[point, 0], points[point, 1], points[point, 2]
        while face < count:
            if planes[face, 0] * z + planes[face, 1] * y + planes[face, 2] * x <= planes[face, 3]:
                face += 1
                continue
            # The point sees this face, so it goes. An edge between two such faces goes too.
            for side in range(3):
                start, end, twin = faces[face, side], faces[face, (side + 1) % 3], 0
                while twin < open_edges and (edges[twin, 0] != end or edges[twin, 1] != start):
                    twin += 1
                if twin < open_edges:
                    open_edges -= 1
                    start, end = edges[open_edges, 0], edges[open_edges, 1]
                else:
                    open_edges += 1
                edges[twin, 0], edges[twin, 1] = start, end
            count -= 1
            for axis in range(3):
                faces[face, axis], planes[face, axis] = faces[count, axis], planes[count, axis]
            planes[face, 3] = planes[count, 3]
        for edge in range(open_edges):
            count = _add_face(faces, planes, count, points, edges[edge, 0], edges[edge, 1], point)
    return faces[:count]


@compiled()
def _tetrahedron(points: np.ndarray) -> tuple[int, int, int, int]:
    """Find four points that enclose a volume, with the last behind the first three's face."""
    for c in range(2, len(points)):
        normal = _normal(points, 0, 1, c)
        for d in range(2, len(points)):
            height = _along(normal, points, d) - _along(normal, points, 0)
            if height != 0:
                return int(height > 0), int(height < 0), c, d
    raise ValueError("the mask is empty")


@compiled()
def _add_face(
    faces: np.ndarray, planes: np.ndarray, count: int, points: np.ndarray, a: int, b: int, c: int
) -> int:
    faces[count, 0], faces[count, 1], faces[count, 2] = a, b, c
    planes[count, 0], planes[count, 1], planes[count, 2] = normal = _normal(points, a, b, c)
    planes[count, 3] = _along(normal, points, a)
    return count + 1


@compiled()
def _normal(points: np.ndarray, a: int, b: int, c: int) -> tuple[float, float, float]:
    u0, u1, u2 = (
        points[b, 0] - points[a, 0],
        points[b, 1] - points[a, 1],
        points[b, 2] - points[a, 2],
    )
    v0, v1, v2 = (
        points[c, 0] - points[a, 0],
        points[c, 1] - points[a, 1],
        points[c, 2] - points[a, 2],
    )
    return u1 * v2 - u2 * v1, u2 * v0 - u0 * v2, u0 * v1 - u1 * v0


@compiled()
def _along(normal: tuple[float, float, float], points: np.ndarray, at: int) -> float:
    return normal[0] * points[at, 0] + normal[1] * points[at, 1] + normal[2] * points[at, 2]


@compiled()
def _area(normal: tuple[float, float, float], unit: np.ndarray) -> float:
    z, y, x = unit[0], unit[1], unit[2]
    return (
        (normal[0] * y * x) ** 2 + (normal[1] * z * x) ** 2 + (normal[2] * z * y) ** 2
    ) ** 0.5 / 2
