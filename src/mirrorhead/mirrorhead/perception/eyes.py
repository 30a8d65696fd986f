"""Where the irises are, and whether the eyes are open."""

import math

import cv2
import numpy as np

from mirrorhead.arrays import Floats, Pixels
from mirrorhead.perception.mesh import Mesh

# The right eye, then the left.
CORNERS = np.array([[33, 133], [362, 263]])
UPPER_LIDS, LOWER_LIDS = [159, 386], [145, 374]

RESTING_IRIS_M = np.array([0.0, -0.002])
STEP_M = 0.002
SCLERA_STEPS = 4
# Pixels between the pupils: from where the irises begin to count, to where they count in full.
EYE_SPACING_PX = 12, 24
EYE_SPACING_M = 0.063

SHUT_APERTURE_M = 0.0056
SHUT_APERTURE_SHARE = 1.05
SURELY_SHUT_APERTURE_SHARE = 0.6
SHUT_CONTRAST_SHARE = 0.37
LEARN_S, FORGET_S = 0.3, 30.0

_OFFSETS = np.array(np.meshgrid(np.arange(-10, 11), np.arange(-7, 8))) * STEP_M
_LOGS = np.log(np.arange(256, dtype=np.float32) + 8)
_WINDOW = np.exp(-((_OFFSETS[0] / 0.013) ** 4 + ((_OFFSETS[1] + 0.001) / 0.008) ** 4) / 2)


def eye_patches(mesh: Mesh, image: Pixels) -> Floats:
    """Log brightness (2, rows, columns) around the middle of each eye."""
    middles = mesh.points[CORNERS, :2].sum(1) / 2
    places = middles[:, None] + _OFFSETS.reshape(2, -1).T * mesh.scale
    pixels = mesh.view.pixels(places.reshape(-1, 2).astype(np.float32)).reshape(2, -1, 2)
    patches = cv2.remap(image, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return _LOGS[cv2.cvtColor(patches, cv2.COLOR_BGR2GRAY)].reshape(2, *_WINDOW.shape)


def find_irises(patches: Floats) -> tuple[Floats, Floats]:
    """Each iris's offset (right, down) from the middle of its eye in metres, and its contrast."""
    smooth = np.array([cv2.GaussianBlur(patch, (7, 7), 1.3) for patch in patches])
    around = np.array([cv2.GaussianBlur(patch, (17, 11), 3.5, sigmaY=2.1) for patch in patches])
    gap = SCLERA_STEPS
    flanks = (smooth[..., : -2 * gap] + smooth[..., 2 * gap :]) / 2 - smooth[..., gap:-gap]
    # Darker than its surroundings, and most of all than the whites beside it,
    # so that the skin's tone does not matter.
    darkness = (np.maximum(around - smooth, 1e-4) * _WINDOW).reshape(2, -1)
    weights = np.square(darkness * darkness * darkness)
    weights /= weights.sum(1, keepdims=True)
    return weights @ _OFFSETS.reshape(2, -1).T, (flanks * _WINDOW[:, gap:-gap]).max((1, 2))


def aperture_m(mesh: Mesh) -> float:
    """The gap between the lids, corrected for the mesh narrowing it towards a profile."""
    gaps = mesh.points[UPPER_LIDS] - mesh.points[LOWER_LIDS]
    narrowing = np.interp(abs(mesh.rotation[1, 0]), (0.5, 0.7, 0.85), (1.0, 0.87, 0.62))
    return float(np.sqrt((gaps * gaps).sum(1)).mean() / mesh.scale / narrowing)


class Eyes:
    """One face's eyes.

    Lids that look down are nearly shut, and eyes differ between people. So the main sign of closed
    eyes is that the contrast between iris and white is gone, compared with this face's own.
    """

    def __init__(self) -> None:
        self.iris = np.zeros(2)  # (right, down) in the view, in metres
        self.trust = 0.0
        self.open = 0.5
        self.iris_gone = 0.0
        self._usual = np.zeros(2)  # aperture and contrast

    def update(self, mesh: Mesh, patches: Floats, aperture: float, elapsed_s: float) -> None:
        irises, contrasts = find_irises(patches)
        # The far eye slips behind the nose.
        right_share = min(max(0.5 - 0.5 * mesh.rotation[1, 0], 0.0), 1.0)
        shares = np.array([right_share, 1 - right_share])
        self.iris = shares @ irises - RESTING_IRIS_M
        contrast = max(float(shares @ contrasts), 0.01)

        now = np.array([aperture, contrast])
        forget_s = FORGET_S if self.open >= 0.5 else 10 * FORGET_S
        periods_s = np.where(now > self._usual, LEARN_S, forget_s)
        self._usual -= (now - self._usual) * np.expm1(-elapsed_s / periods_s)
        aperture_share, contrast_share = (now / self._usual).tolist()
        self.iris_gone = _below(contrast_share, SHUT_CONTRAST_SHARE, 0.03)
        not_widened = _below(aperture_share, SHUT_APERTURE_SHARE, 0.02)
        shut = max(
            self.iris_gone * not_widened,
            _below(aperture, SHUT_APERTURE_M, 0.0003),
            _below(aperture_share, SURELY_SHUT_APERTURE_SHARE, 0.02),
        )

        spacing_px = EYE_SPACING_M * mesh.scale * mesh.view.side_px / 2
        fewest, enough = EYE_SPACING_PX
        resolved = min(max((spacing_px - fewest) / (enough - fewest), 0.0), 1.0)
        self.open = 1 - shut * min(2 * resolved, 1.0)
        self.trust = resolved * (1 - shut)


def _below(value: float, limit: float, softness: float) -> float:
    return 0.5 + math.tanh((limit - value) / softness / 2) / 2
