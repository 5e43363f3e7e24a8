from pathlib import Path

import pandas as pd

EXAMPLES = Path(__file__).parents[2] / "experiments" / "python"


def test_an_operator_goes_from_idea_to_report(shell):
    assert "FAIL" not in shell(f"python '{EXAMPLES}/01_operator.py'").stdout
    assert "heavy tail" in Path("report/heavy_tail/report.md").read_text()


def test_cma_es_leads_random_search_on_bbob(shell):
    shell(f"python '{EXAMPLES}/02_bbob.py'")
    figure = pd.read_csv("report/bbob/figures/bbob-5d-all.csv")
    final = figure.groupby("label")["share_of_targets"].last()
    assert final["cma_es"] > 0.5 and final["ga"] > 0.3 and final["random_search"] < 0.2
    assert Path("report/bbob/figures/bbob-5d-separable.pdf").is_file()


def test_a_pytorch_module_learns_by_ask_and_tell(shell):
    assert float(shell(f"python '{EXAMPLES}/03_pytorch.py'").stdout.split()[-1]) > 0.9
