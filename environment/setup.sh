# shellcheck shell=bash
# Builds and activates the portable environment. Sourced by ./run, which sets $root.
# A step is marked done only after it succeeds, so an interrupted set-up resumes there.

: "${root:?}"
NEEDED_DISK_GB=7

fail() {
  printf 'mirrorhead: %s\n' "$@" >&2
  exit 1
}

# conda, CMake and rosidl break on spaces and shell characters in their paths.
is_plain_path() { [[ $1 =~ ^[A-Za-z0-9._/-]+$ ]]; }

choose_home() {
  local checkout_id
  checkout_id=$(cksum <<<"$root" | cut -d' ' -f1)
  for home in "$root/.portable" "${XDG_CACHE_HOME:-$HOME/.cache}/mirrorhead/portable-$checkout_id"; do
    if is_plain_path "$home"; then return; fi
  done
  fail "the environment needs a folder whose path has only letters, digits and ._-" \
    "Set XDG_CACHE_HOME to such a folder and run this again."
}

check_system() {
  [[ $(uname -sm) == "Linux x86_64" ]] ||
    fail "the portable environment runs on Linux x86_64, and this is $(uname -sm)." \
      "Use ROS 2 Jazzy or docker/ instead: see docs/install.md."
  local glibc
  glibc=$(getconf GNU_LIBC_VERSION 2>/dev/null) || glibc="another C library"
  [[ $glibc =~ ^glibc\ 2\.([0-9]+) && ${BASH_REMATCH[1]} -ge 28 ]] ||
    fail "the portable environment needs glibc 2.28 or later, and this system has $glibc." \
      "Use docker/ instead: see docs/install.md."
  command -v flock >/dev/null || fail "flock is missing. Install the util-linux package."
}

# step NAME FINGERPRINT TITLE ADVICE: runs build_NAME unless it last succeeded on the same inputs.
step() {
  local stamp=$home/$1.done
  [[ -f $stamp && $(<"$stamp") == "$2" ]] && return
  (
    flock 9
    [[ -f $stamp && $(<"$stamp") == "$2" ]] && exit
    rm -f "$stamp"
    echo "mirrorhead: $3" >&2
    # Not `build || fail`: that would switch off errexit inside the function.
    trap '(($? == 0)) || printf "mirrorhead: set-up stopped. %s\n" "$advice" >&2' EXIT
    advice=$4
    trap 'advice="Run the same command again to go on."; exit 130' INT TERM
    "build_$1" >&2 9>&-
    echo "$2" >"$stamp"
  ) 9>"$home/lock"
}

build_conda() {
  local free_gb
  rm -rf "$prefix" "$home/workspace" "$home"/*.done
  free_gb=$(df --output=avail -BG "$home" | tr -dc 0-9)
  ((free_gb >= NEEDED_DISK_GB)) || fail "$home has $free_gb GB free and needs $NEEDED_DISK_GB GB."
  if command -v micromamba >/dev/null; then
    micromamba create --yes --no-rc --prefix "$prefix" --file "$root/environment/conda.yaml"
  else
    python3 -m venv --clear "$home/installer" >/dev/null 2>&1 ||
      fail "python3 with its venv module is needed (sudo apt install python3-venv), or micromamba."
    "$home/installer/bin/pip" install --quiet --retries 1 py-rattler pyyaml
    "$home/installer/bin/python" "$root/environment/install_conda.py" \
      "$root/environment/conda.yaml" "$prefix"
  fi
}

build_wheels() {
  "$prefix/bin/python" -m pip install --retries 1 --root-user-action ignore \
    --no-warn-script-location --requirement "$root/environment/requirements.txt" 2>&1 |
    sed -nuE 's/^Collecting ([^ ]+) \(from -r .*/  \1/p; s/^Installing .*/  unpacking/p; /^(ERROR|error)/p'
  "$prefix/bin/python" "$root/environment/repair_wheels.py" "$home/ros-libs"
}

build_workspace() {
  local workspace=$home/workspace
  mkdir -p "$workspace"
  cd "$workspace" || return
  # Links to files that have since been removed would break the install.
  find . -xtype l -delete
  # The messages are copied because rosidl cannot read them from a path with spaces.
  rm -rf msgs
  cp -a "$root/src/mirrorhead_msgs" msgs
  LD_LIBRARY_PATH=$prefix/lib:$LD_LIBRARY_PATH CMAKE_PREFIX_PATH=$prefix COLCON_LOG_LEVEL=error colcon build \
    --merge-install --symlink-install --metas "$root/colcon.meta" \
    --paths msgs "$root"/src/mirrorhead{,_nodes,_sim,_bringup} \
    --event-handlers desktop_notification- --cmake-args -GNinja --no-warn-unused-cli
}

# Otherwise the first demo or stack would stand still while numba compiles.
build_compiled() {
  python -P -c 'from mirrorhead.goals import gestures, watcher
watcher.GoalWatcher.warm_up(gestures.built_in_gestures())'
}

activate_prefix() {
  # A sourced ROS installation would mix two builds of the same libraries.
  unset PYTHONHOME COLCON_PREFIX_PATH CMAKE_PREFIX_PATH GZ_CONFIG_PATH
  export CONDA_PREFIX=$prefix AMENT_PREFIX_PATH=$prefix PATH=$prefix/bin:$PATH PYTHONPATH=
  export LD_LIBRARY_PATH=$home/ros-libs ROS_DISTRO=jazzy RMW_IMPLEMENTATION=rmw_fastrtps_cpp
  source_leniently "$prefix"/etc/conda/activate.d/*.sh
}

source_leniently() {
  set +eu
  # shellcheck disable=SC1090
  for script in "$@"; do source "$script"; done
  set -eu
}

workspace_fingerprint() (
  cd "$root" || return
  {
    echo "$root"
    cat colcon.meta src/*/package.xml src/*/setup.*
    find src/mirrorhead_msgs -type f -exec cksum {} + | LC_ALL=C sort
    find launch config src/mirrorhead_nodes/*/verbs -type f -not -name '*.pyc' | LC_ALL=C sort
  } | cksum
)

set_up_and_activate() {
  check_system
  choose_home
  prefix=$home/prefix
  mkdir -p "$home" || fail "cannot create $home. Clone into a folder that you can write to."
  touch "$home/COLCON_IGNORE"
  # Without this the ROS wheels re-execute Python at start-up, which crashes Gazebo.
  export _ROS_WHEELS_BOOTSTRAP_COMPLETE=1 PYTHONNOUSERSITE=1 MIRRORHEAD_PORTABLE=$home
  local retry="If a download failed, check the network or proxy and run the same command again."
  step conda "$(cat "$root/environment/conda.yaml" - <<<"$home" | cksum)" \
    "[1/4] installing Gazebo, Python and compilers into $home (once, a few minutes)" "$retry"
  activate_prefix
  step wheels "$(cat "$root"/environment/{requirements.txt,repair_wheels.py} | cksum)" \
    "[2/4] installing ROS 2 and the Python libraries" "$retry"
  step workspace "$(workspace_fingerprint)" "[3/4] building the workspace" \
    "The log is in $home/workspace/log. To start afresh, delete $home."
  source_leniently "$home/workspace/install/local_setup.bash"
  step compiled "$root" "[4/4] compiling the numerical code" "To start afresh, delete $home."
}
