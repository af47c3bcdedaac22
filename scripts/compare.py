from clustory.runner.job import run

run("associations", "agreement", "permanova", "quality_links")
