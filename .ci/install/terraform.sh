#!/usr/bin/env bash
# Installs what the Terraform tests need from conda-forge: OpenTofu, the three clouds' providers, and moto.
set -euo pipefail

prefix="${CROSSWAVE_TOOLS:-$HOME/.cache/crosswave-tools}/terraform"
packages=(opentofu=1.11.5 terraform-provider-aws=6.46.0 terraform-provider-google=7.33.0 terraform-provider-azurerm=4.74.0 moto=5.1.22)

if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "${packages[*]}" ]; then
  micromamba create -q -y -p "$prefix" -c conda-forge "${packages[@]}"
  echo "${packages[*]}" >"$prefix/.packages"
fi
