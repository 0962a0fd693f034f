#!/usr/bin/env bash
# Installs what draws the output of `crosswave graph` in the tests: Debian's Chromium and Graphviz.
set -euo pipefail

packages=(chromium graphviz fonts-dejavu-core)

if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -qq -y --no-install-recommends "${packages[@]}"
fi
