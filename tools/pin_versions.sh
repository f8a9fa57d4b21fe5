#!/usr/bin/env bash
# Write the exact versions in envs/ from pyproject.toml. Run it after changing a dependency.
set -euo pipefail
cd "$(dirname "$0")/.."
uv pip compile --quiet --python-version 3.11 --no-header --no-annotate pyproject.toml >envs/requirements.txt
{
  printf '# Written by tools/pin_versions.sh.\nname: mindsketch\n'
  printf 'channels:\n  - conda-forge\ndependencies:\n  - python=3.11\n  - pip\n  - pip:\n'
  sed 's/^/      - /' envs/requirements.txt
} >envs/environment.yaml
