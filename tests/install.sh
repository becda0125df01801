# shellcheck shell=bash
# Sourced: installs all that the tests and the linters need in .venv.
. "$(dirname "${BASH_SOURCE[0]}")/../launch/environment.sh"

# First and by pip, which honours a local wheel or index for a build without CUDA.
pip install --quiet --no-compile --no-deps torch==2.13.0
install --editable '.[test]'
