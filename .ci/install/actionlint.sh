#!/usr/bin/env bash
# Installs actionlint from conda-forge, and ShellCheck, which it runs on a workflow's scripts.
set -euo pipefail

prefix="${CROSSWAVE_TOOLS:-$HOME/.cache/crosswave-tools}/actionlint"

if [ ! -x "$prefix/bin/actionlint" ] || [ ! -x "$prefix/bin/shellcheck" ]; then
  micromamba create -q -y -p "$prefix" -c conda-forge 'actionlint=1.7' shellcheck
fi
