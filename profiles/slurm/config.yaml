# snakemake --profile profiles/slurm
# Every rule states its own threads, memory and time. profiles/default applies as well.
executor: slurm
jobs: 50
latency-wait: 60
retries: 1  # a job that was killed runs again, with twice the memory and time
slurm-init-seconds-before-status-checks: 5
# These two also work where Slurm keeps no accounts.
slurm-no-account: true
slurm-status-command: squeue
# If your cluster needs an account or a partition, delete slurm-no-account and set them here.
# default-resources:
#   slurm_account: my-lab
#   slurm_partition: short
