#!/usr/bin/env bash
set -e
# shellcheck source=/dev/null
source /mirrorhead/install/setup.bash
exec "$@"
