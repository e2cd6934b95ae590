#!/usr/bin/env bash
# One part of a survey for each task of a job array:
#
#     sbatch --array=1-100 survey.sbatch --largest 40 --outcomes --longest
#
# The arguments go to `mexwave survey`. Part I is written to survey/I.csv, or in $MEXWAVE_DIR. To carry on after a time
# limit, submit the same command again: finished parts are left alone, and the others resume.
#
#SBATCH --job-name=mexwave-survey
#SBATCH --cpus-per-task=8
#SBATCH --requeue
set -euo pipefail

if [[ ${SLURM_ARRAY_TASK_MIN:-} != 1 || $SLURM_ARRAY_TASK_MAX != "$SLURM_ARRAY_TASK_COUNT" ]]; then
    echo "submit this with --array=1-N" >&2
    exit 2
fi
directory=${MEXWAVE_DIR:-survey}
rows=$directory/$SLURM_ARRAY_TASK_ID.csv
mkdir -p "$directory"
# A finished part of another survey must not pass for one of this.
asked="$SLURM_ARRAY_TASK_COUNT parts of $*"
if [[ -e $rows ]]; then
    [[ $(<"$rows.asked") != "$asked" ]] || exit 0
    echo "$rows is part of another survey; set MEXWAVE_DIR" >&2
    exit 2
fi
echo "$asked" >"$rows.asked"
exec "${MEXWAVE:-mexwave}" survey "$@" --part "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --threads "$SLURM_CPUS_ON_NODE" --dir "$directory" --output "$rows"
