"""Taking the perspective out of a photograph."""

from dataclasses import replace

import cv2
import numpy as np

from engine.model import Fragment


def on_photograph(fragment: Fragment, view: np.ndarray) -> Fragment:
    """A fragment that was cut from the picture which `view` makes of its source, in terms of the source."""
    outline = cv2.perspectiveTransform(fragment.outline[None], np.linalg.inv(view))[0]
    centre = np.append((outline.min(0) + outline.max(0)) / 2, 1)
    image = view @ centre
    tangent = np.eye(3)
    tangent[:2, :2] = (view[:2, :2] - np.outer(image[:2] / image[2], view[2, :2])) / image[2]
    tangent[:2, 2] = image[:2] / image[2] - tangent[:2, :2] @ centre[:2]
    keystone = np.linalg.inv(tangent) @ view / image[2]
    return replace(fragment, outline=outline, to_picture=fragment.to_picture @ tangent, keystone=keystone)
