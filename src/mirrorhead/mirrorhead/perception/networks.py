"""MediaPipe's face networks, run through LiteRT on one thread."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.files.wheel_assets import WheelAssets

MODELS = WheelAssets(
    "mediapipe==0.10.21",
    {
        "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite": (
            "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1"
        ),
        "mediapipe/modules/face_landmark/face_landmark.tflite": (
            "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814"
        ),
    },
)


class Network:
    """Takes one square RGB image, whose values it scales to ``low`` .. 1."""

    def __init__(self, file_name: str, *, low: float = 0.0) -> None:
        self._interpreter = Interpreter(str(MODELS.path(file_name)), num_threads=1)
        with _without_native_messages():
            self._interpreter.allocate_tensors()
        (given,) = self._interpreter.get_input_details()
        self.side = int(given["shape"][1])
        self._input = self._interpreter.tensor(given["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._low = np.float32(low)

    def __call__(self, rgb: Pixels) -> list[Floats]:
        np.multiply(rgb, (1 - self._low) / np.float32(255), self._input()[0], dtype=np.float32)
        if self._low:
            self._input()[0] += self._low
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index).ravel() for index in self._outputs]


@contextmanager
def _without_native_messages() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, and has no setting against it."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
