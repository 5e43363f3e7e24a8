"""The GA, CMA-ES and random search on BBOB's 24 functions. It needs brood's extra `bbob`.

python 02_bbob.py writes results/bbob, and report/bbob with the share of targets reached.
"""

import brood

dimensions = 5
study = {
    "seeds": 3,
    "budget": {"evaluations": 1_000 * dimensions},
    "problem": {"name": "bbob", "function": range(1, 25), "dimensions": dimensions},
    "trainer": ["ga", "cma_es", "random_search"],
}
report = brood.sweep(study, out="results/bbob").report("report/bbob")
print(report.findings[0])
print("The figure is", report.page.parent / "figures" / f"bbob-{dimensions}d-all.pdf")
