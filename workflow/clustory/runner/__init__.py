"""All that knows Snakemake: a script's job, stored records, reruns and the last lines of a run."""
