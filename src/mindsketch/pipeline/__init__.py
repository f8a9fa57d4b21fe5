"""What joins the library to Snakemake: rerun keys and the job runner."""
