"""The peer: MediaPipe FaceMesh. Arguments: `photos` or `video`, an output file, and the inputs."""

import json
import os
import sys
import time

import cv2
import mediapipe as mp
import numpy as np

os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # MediaPipe logs several lines for each graph.
mode, out, *sources = sys.argv[1:]
cv2.setNumThreads(1)
meshes, seconds = [], []


def process(face_mesh, bgr):
    started = time.process_time()
    faces = face_mesh.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)).multi_face_landmarks
    seconds.append(time.process_time() - started)
    height, width = bgr.shape[:2]
    points = [(p.x, p.y, p.z) for p in faces[0].landmark] if faces else np.full((468, 3), np.nan)
    meshes.append((np.array(points) - (0.5, 0.5, 0)) * (width, height, width))


if mode == "photos":
    with mp.solutions.face_mesh.FaceMesh(static_image_mode=True) as face_mesh:
        for source in sources:
            process(face_mesh, cv2.imread(source))
else:
    for source in sources:
        capture, frames = cv2.VideoCapture(source), []
        while (frame := capture.read()[1]) is not None:
            frames.append(frame)
        with mp.solutions.face_mesh.FaceMesh() as face_mesh:
            for frame in frames:
                process(face_mesh, frame)
np.save(out, meshes)
print(json.dumps(seconds))
