#!/usr/bin/env bash
# Runs a suite as a Slurm job array, one shard a task, and merges the shards when all tasks have ended.
#
#   examples/ci/slurm.sbatch SUITE.toml RESULTS_FOLDER SHARDS [SBATCH_OPTION...]
#
# Start it on a login node, from a folder that the compute nodes share. It submits itself, waits, and exits as
# `bitexact merge` does. bitexact must be on PATH, or named by BITEXACT.
#SBATCH --job-name=bitexact
#SBATCH --cpus-per-task=2
#SBATCH --time=60
set -euo pipefail
suite=${1:?name the suite} results=${2:?name the results folder} shards=${3:?give the number of shards}
bitexact=${BITEXACT:-bitexact}

if [[ -n ${BITEXACT_SHARD_OF_ARRAY:-} ]]; then
  exec "$bitexact" regress "$suite" --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --out "$results/$SLURM_ARRAY_JOB_ID/shard-$SLURM_ARRAY_TASK_ID"
fi

# Each submission has a folder of its own, so that an old shard can never stand in for one that was lost.
mkdir -p "$results"
job=$(BITEXACT_SHARD_OF_ARRAY=1 sbatch --parsable --wait --export=ALL --array="1-$shards" \
  --output="$results/slurm-%A-%a.log" "${@:4}" "$0" "$suite" "$results" "$shards") || true # The merge judges.
job=${job%%;*}
[[ -n $job ]] || exit 2
exec "$bitexact" merge "$results/$job"/shard-* --out "$results/$job/merged"
