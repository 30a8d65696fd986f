FROM ros:jazzy-ros-base-noble

SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /mirrorhead

COPY src/mirrorhead/package.xml src/mirrorhead/
COPY src/mirrorhead_bringup/package.xml src/mirrorhead_bringup/
COPY src/mirrorhead_msgs/package.xml src/mirrorhead_msgs/
COPY src/mirrorhead_nodes/package.xml src/mirrorhead_nodes/
COPY src/mirrorhead_sim/package.xml src/mirrorhead_sim/
# The ROS repository keeps only the newest version of a package, so none can be pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libegl1 libegl-mesa0 libgl1-mesa-dri xdotool xvfb \
    && rosdep update --rosdistro jazzy \
    && rosdep install --yes --from-paths src --ignore-src --rosdistro jazzy \
    && rm -rf /var/lib/apt/lists/*

COPY environment/jazzy-requirements.txt environment/
RUN pip install --no-cache-dir --break-system-packages --ignore-installed \
    --requirement environment/jazzy-requirements.txt

COPY . .
RUN /ros_entrypoint.sh colcon build \
    && install --directory --owner ubuntu --group ubuntu /out /home/ubuntu/.cache /home/ubuntu/.local/share \
    && chown --recursive ubuntu:ubuntu /mirrorhead /home/ubuntu

# The image's own user, ubuntu.
USER 1000
ENV HOME=/home/ubuntu
ENTRYPOINT ["/mirrorhead/docker/entrypoint.sh"]
CMD ["ros2", "launch", "mirrorhead_bringup", "sim.launch.py", "out:=/out"]
