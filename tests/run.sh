#!/usr/bin/env bash
# Installs jaxwm with its test extra in .venv and runs the tests. Arguments go to pytest.
set -euo pipefail
. "$(dirname "$0")/install.sh"

python -m pytest --numprocesses=2 --dist=loadgroup "$@"
