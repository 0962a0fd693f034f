#!/usr/bin/env bash
# Takes promtool out of Debian's prometheus package. Installing the package would start a server.
set -euo pipefail

prefix="${CROSSWAVE_TOOLS:-$HOME/.cache/crosswave-tools}/prometheus"

if [ ! -x "$prefix/usr/bin/promtool" ]; then
  apt-get update -qq
  mkdir -p "$prefix"
  cd "$prefix"
  apt-get download -qq prometheus
  dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x ./usr/bin/promtool
  rm prometheus_*.deb
fi
