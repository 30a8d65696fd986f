"""Images and camera descriptions as messages, and back.

The portable environment's ``cv_bridge`` ignores row padding and lacks YUYV, so it is not used.
"""

import array
import io
import math

import cv2
import numpy as np
import PIL.Image
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from mirrorhead.arrays import Pixels
from mirrorhead.errors import MirrorheadError
from mirrorhead.geometry.camera import CameraModel
from mirrorhead.geometry.kinematics import Pose
from mirrorhead.perception.sources import eight_bit

MIN_SIDE, MAX_SIDE = 2, 8192
OPTICAL_TO_BODY = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])

# Channels, bytes per channel, and the conversion to BGR. OpenCV names a Bayer pattern by its
# second row, and ROS by its first.
ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    "bgr8": (3, 1, None),
    "8uc3": (3, 1, None),
    "rgb8": (3, 1, cv2.COLOR_RGB2BGR),
    "bgra8": (4, 1, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, 1, cv2.COLOR_RGBA2BGR),
    "mono8": (1, 1, cv2.COLOR_GRAY2BGR),
    "8uc1": (1, 1, cv2.COLOR_GRAY2BGR),
    "mono16": (1, 2, cv2.COLOR_GRAY2BGR),
    "bgr16": (3, 2, None),
    "rgb16": (3, 2, cv2.COLOR_RGB2BGR),
    "bgra16": (4, 2, cv2.COLOR_BGRA2BGR),
    "rgba16": (4, 2, cv2.COLOR_RGBA2BGR),
    "yuv422": (2, 1, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (2, 1, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, 1, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (2, 1, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb8": (1, 1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, 1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, 1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, 1, cv2.COLOR_BayerGB2BGR),
}


def image_message(bgr_or_mono: Pixels, header: Header) -> Image:
    height, width = bgr_or_mono.shape[:2]
    message = Image(
        header=header,
        height=height,
        width=width,
        encoding="mono8" if bgr_or_mono.ndim == 2 else "bgr8",
        step=bgr_or_mono[0].size,
    )
    # Any other type is checked byte by byte, which takes 50 ms a frame.
    data = array.array("B")
    data.frombytes(np.ascontiguousarray(bgr_or_mono).reshape(-1).data)
    message.data = data
    return message


def pixels_from_message(message: Image | CompressedImage) -> Pixels:
    """BGR pixels, which may share the message's memory. Raises MirrorheadError if malformed."""
    data = np.frombuffer(message.data, np.uint8)
    if isinstance(message, CompressedImage):
        return _decoded(data, message.format)
    _check_size(message.width, message.height)
    if message.encoding.lower() not in ENCODINGS:
        known = ", ".join(ENCODINGS)
        raise MirrorheadError(f"cannot read the image encoding {message.encoding!r}; use {known}")
    channels, depth, conversion = ENCODINGS[message.encoding.lower()]
    height, width, step = message.height, message.width, message.step
    row = width * channels * depth
    half_a_pair = channels == 2 and width % 2
    if not (height and 0 < row <= step and data.size >= height * step) or half_a_pair:
        raise MirrorheadError(
            f"a {width}x{height} {message.encoding} image with rows of {step} bytes "
            f"does not fit its {data.size} bytes of data"
        )
    samples = data[: height * step].reshape(height, step)[:, :row]
    if depth == 2:
        samples = eight_bit(samples.view(">u2" if message.is_bigendian else "<u2"))
    pixels = samples.reshape(height, width, channels)
    return np.ascontiguousarray(pixels) if conversion is None else cv2.cvtColor(pixels, conversion)


def _decoded(data: Pixels, described: str) -> Pixels:
    # Pillow reads the size from the header alone, before anything large is unpacked.
    try:
        with PIL.Image.open(io.BytesIO(data.data), formats=("JPEG", "PNG", "TIFF")) as header:
            _check_size(*header.size)
        pixels = cv2.imdecode(data, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    except (OSError, ValueError, PIL.Image.DecompressionBombError):
        pixels = None
    if pixels is None:
        raise MirrorheadError(f"cannot decode a compressed image of format {described!r:.60}")
    return pixels


def _check_size(width: int, height: int) -> None:
    if not MIN_SIDE <= min(width, height) <= max(width, height) <= MAX_SIDE:
        raise MirrorheadError(
            f"an image is {width}x{height}; each side must have {MIN_SIDE} to {MAX_SIDE} pixels"
        )


def camera_info_message(camera: CameraModel, header: Header) -> CameraInfo:
    model = "rational_polynomial" if len(camera.distortion) > 5 else "plumb_bob"
    return CameraInfo(
        header=header,
        width=camera.width,
        height=camera.height,
        distortion_model="equidistant" if camera.fisheye else model,
        d=[float(term) for term in camera.distortion] or [0.0] * 5,
        k=camera.matrix.ravel(),
        r=np.eye(3).ravel(),
        p=np.column_stack([camera.matrix, np.zeros(3)]).ravel(),
    )


def camera_from_message(message: CameraInfo) -> CameraModel | None:
    """The raw image's model, or None for an uncalibrated camera, whose matrices are zero."""
    fx, _, cx, _, fy, cy = message.k[:6].tolist()
    if not (1 < fx < 1e6 and 1 < fy < 1e6 and message.width and message.height):
        return None
    if not all(map(math.isfinite, (fx, fy, cx, cy, *message.d))):
        return None
    roi = message.roi
    return CameraModel(
        width=roi.width or message.width,
        height=roi.height or message.height,
        fx=fx,
        fy=fy,
        cx=cx - roi.x_offset,
        cy=cy - roi.y_offset,
        distortion=tuple(message.d),
        fisheye=message.distortion_model in ("equidistant", "fisheye"),
    )


def right_camera_pose(left: CameraInfo, right: CameraInfo) -> Pose | None:
    """The right camera's body frame in the left one's, if the two were calibrated as a pair."""
    if not (right.p[0] > 0 and right.p[3] < 0 and np.isfinite([*left.r, *right.r]).all()):
        return None
    # Each R turns its camera's optical frame into a frame whose x axis is the baseline.
    from_rectified = OPTICAL_TO_BODY @ left.r.reshape(3, 3).T
    rotation = from_rectified @ right.r.reshape(3, 3) @ OPTICAL_TO_BODY.T
    return Pose(from_rectified[:, 0] * -right.p[3] / right.p[0], rotation)
