#!/usr/bin/env bash
# Installs what the live tests' rig needs: a few Debian packages, then Kubernetes and Argo CD from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/../.."
shared=${CROSSWAVE_SHARED:-../shared}
PATH=$PATH:/usr/sbin:/sbin

if [[ ! -x $shared/rig/up ]]; then
  echo "$shared/rig is missing. Set CROSSWAVE_SHARED to the folder with rig/ and crds/." >&2
  exit 1
fi

for program in git ip flock setsid unshare nsenter; do
  if command -v "$program" >/dev/null; then continue; fi
  as_root=()
  if ((EUID != 0)); then as_root=(sudo); fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends git iproute2 util-linux
  break
done

# The rig installs its own programs when it first starts. Doing that here keeps the download out of a test's time limit.
export RIG_NAME=install-$$
trap '"$shared/rig/down"' EXIT
"$shared/rig/up" >/dev/null
