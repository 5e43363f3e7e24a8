#!/bin/bash
# A sweep as one MPI job, whose ranks take trials as they fall idle. Use it for large races.
#   sbatch [--ntasks=16] mpi.sbatch study.toml --out results/study
# The arguments go to brood sweep. BROOD names the program if it is not on the PATH.
#SBATCH --job-name=brood
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# When the job is cancelled, Open MPI would kill the ranks after 1 s, in mid-generation.
export OMPI_MCA_odls_base_sigkill_timeout=28
# A rank has a thread for each CPU of its task, so it must not be bound to one core.
mpirun -n "$SLURM_NTASKS" --bind-to none "${BROOD:-brood}" sweep "$@" &
sweep=$!
# Shortly before the time limit: save checkpoints, and go back into the queue.
trap 'kill -USR1 $sweep; wait $sweep; scontrol requeue "$SLURM_JOB_ID"; exit' USR1
# When cancelled or preempted: the job must last until the checkpoints are written.
trap 'wait $sweep; exit' TERM
wait $sweep
