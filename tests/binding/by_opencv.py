"""OpenCV, which opens the loader itself. It forgets no flush."""
import cv2
import numpy

assert cv2.ocl.useOpenCL()
numbers = numpy.arange(4096, dtype=numpy.float32).reshape(64, 64)
image = cv2.UMat(numbers)
print("right" if (cv2.add(image, image).get() == numbers * 2).all() else "wrong")
