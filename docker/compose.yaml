# From the repository's root: docker compose -f docker/compose.yaml run --rm SERVICE
name: mirrorhead

x-mirrorhead: &mirrorhead
  image: mirrorhead
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  # Each node's shared-memory segment takes 18 MB, and Docker's default is 64 MB in all.
  shm_size: 512mb

x-volumes:
  - &models models:/home/ubuntu/.cache
  - &learned learned:/home/ubuntu/.local/share
  - &reports ../demo:/out

services:
  demo:
    <<: *mirrorhead
    volumes: [*models, *reports]

  test:
    <<: *mirrorhead
    profiles: [test]
    volumes: [*models]
    command: colcon test --executor sequential --event-handlers console_direct+ --return-code-on-test-failure

  display:
    <<: *mirrorhead
    profiles: [display]
    environment: [DISPLAY]
    volumes: [*models, *reports, "/tmp/.X11-unix:/tmp/.X11-unix:ro"]
    command: ros2 launch mirrorhead_bringup sim.launch.py out:=/out gui:=true

  camera:
    <<: *mirrorhead
    profiles: [camera]
    devices: ["${CAMERA:-/dev/video0}:/dev/video0"]
    group_add: ["${VIDEO_GID:-video}"]
    volumes: [*models, *learned]
    command: ros2 launch mirrorhead_bringup replay.launch.py

  serial:
    <<: *mirrorhead
    profiles: [serial]
    devices: ["${CAMERA:-/dev/video0}:/dev/video0", "${PORT:-/dev/ttyUSB0}:/dev/ttyUSB0"]
    group_add: ["${VIDEO_GID:-video}", "${SERIAL_GID:-dialout}"]
    volumes: [*models, *learned, "../config:/config:ro"]
    command: ros2 launch mirrorhead_bringup head.launch.py head:=/config/heads/${HEAD:-biclops.yaml}

volumes:
  models:
  learned:
