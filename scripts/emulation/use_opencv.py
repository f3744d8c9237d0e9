"""OpenCV's OpenCL path, checked against its CPU path. It falls back to that when a launch fails."""

import cv2
import numpy as np

assert cv2.ocl.useOpenCL(), "OpenCV found no GPU"
picture = np.random.default_rng(1).integers(0, 256, (240, 320, 3), dtype=np.uint8)
for step in (
    lambda it: cv2.cvtColor(it, cv2.COLOR_BGR2GRAY),
    lambda it: cv2.GaussianBlur(it, (7, 7), 1.5),
    lambda it: cv2.transpose(it),
    lambda it: cv2.medianBlur(it, 3),
):
    difference = step(cv2.UMat(picture)).get().astype(int) - step(picture)
    assert np.abs(difference).max() <= 1
print(f"OpenCV is right on {cv2.ocl.Device.getDefault().name()}")
