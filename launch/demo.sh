#!/usr/bin/env bash
# Installs jaxwm in .venv, trains configs/demo.py, attacks it, and prints a sample and the results.
set -euo pipefail
. "$(dirname "$0")/environment.sh"

install --editable .
python launch/train.py --config=configs/demo.py --workdir=runs/demo
python launch/attack.py --workdir=runs/demo --attacker=dae,adaptive --lengths=80,40,20 --sbert=
