"""Projection matrices, and brute-force tests of boxes against volumes, by other methods than the library's."""

import itertools

import numpy as np


def perspective(near, far, *, zoom=(1.0, 1.5), zero_to_one=False, reversed_depth=False):
    """Looks down -z, for `matrix @ point`. `far` may be infinite."""
    at_near, at_far = _depth_range(zero_to_one, reversed_depth)
    scale = (at_near - at_far) / (1 / near - 1 / far)
    return np.array([[zoom[0], 0, 0, 0], [0, zoom[1], 0, 0], [0, 0, scale / far - at_far, scale], [0, 0, -1, 0]])


def orthographic(near, far, *, zoom=(0.05, 0.1), zero_to_one=False, reversed_depth=False):
    at_near, at_far = _depth_range(zero_to_one, reversed_depth)
    slope = (at_far - at_near) / (far - near)
    return np.array([[zoom[0], 0, 0, 0], [0, zoom[1], 0, 0], [0, 0, -slope, at_near - slope * near], [0, 0, 0, 1]])


def _depth_range(zero_to_one, reversed_depth):
    return (0 if zero_to_one else -1, 1)[:: -1 if reversed_depth else 1]


def look(eye, forward, up=(0, 0, 1)):
    back = -np.array(forward) / np.linalg.norm(forward)
    right = np.cross(up, back) / np.linalg.norm(np.cross(up, back))
    view = np.eye(4)
    view[:3, :3] = right, np.cross(back, right), back
    view[:3, 3] = -view[:3, :3] @ eye
    return view


def corners_of(matrix):
    """Of an OpenGL view-projection, indexed by x, y and depth."""
    points = np.array([(*corner, 1) for corner in itertools.product((-1, 1), repeat=3)]) @ np.linalg.inv(matrix).T
    return (points[:, :3] / points[:, 3:]).reshape(2, 2, 2, 3)


def _inward_normals(corners):
    faces = [np.take(corners, side, axis) for axis in range(3) for side in range(2)]
    normals = [np.cross(face[1, 1] - face[0, 0], face[1, 0] - face[0, 1]) for face in faces]
    middle = corners.mean((0, 1, 2))
    return np.array([normal * np.sign(normal @ (middle - f[0, 0])) for normal, f in zip(normals, faces, strict=True)])


def _overlap(axes, corners, low, high):
    """The least, over the axes, of how far each box reaches past the frustum's lowest point."""
    axes = axes[np.linalg.norm(axes, axis=1) > 1e-9]
    axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    reach = high @ np.maximum(axes, 0).T + low @ np.minimum(axes, 0).T
    return (reach - (corners.reshape(8, 3) @ axes.T).min(0)).min(1)


def overlap_by_faces(corners, low, high):
    """Negative for each box that is wholly behind a face."""
    return _overlap(_inward_normals(corners), corners, low, high)


def overlap_exactly(corners, low, high):
    """Negative for each box that does not meet the frustum, by the separating axis theorem."""
    edges = np.concatenate([np.diff(corners, axis=axis).reshape(4, 3) for axis in range(3)])
    axes = np.concatenate([_inward_normals(corners), np.eye(3), *(np.cross(edges, unit) for unit in np.eye(3))])
    return _overlap(np.concatenate([axes, -axes]), corners, low, high)
