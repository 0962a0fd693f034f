#!/usr/bin/env bash
# Installs what the template oracle in test/live/oracle is built from: Go from conda-forge, and Debian's Sprig.
set -euo pipefail

tools="${CROSSWAVE_TOOLS:-$HOME/.cache/crosswave-tools}"
libraries=(golang-github-masterminds-sprig-dev golang-k8s-sigs-yaml-dev golang-k8s-sigs-json-dev golang-gopkg-yaml.v3-dev)

if ! dpkg --status "${libraries[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install -qq -y --no-install-recommends "${libraries[@]}"
fi

# function-go-templating is built with Go 1.25. Debian's Go is older, and escapes JSON differently.
if [ ! -x "$tools/go/bin/go" ]; then
  micromamba create -q -y -p "$tools/go" -c conda-forge 'go-nocgo=1.25'
fi
