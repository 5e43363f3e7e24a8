"""Writes reference.json: seeded samples, and what SciPy computes from them."""

import json
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import scipy
from scipy import stats

Array: TypeAlias = npt.NDArray[np.float64]
random = np.random.default_rng(1)


def draw(shape: int | tuple[int, int], tied: bool, shift: Any = 0.0) -> Array:
    """Halves tie often, and subtract exactly."""
    values: Array = np.asarray(random.normal(size=shape) + shift)
    return np.round(2 * values) / 2 if tied else np.round(values, 6)


def summary(values: Array) -> dict[str, Any]:
    return {
        "values": values.tolist(),
        "median": np.median(values),
        "lower_quartile": np.quantile(values, 0.25),
        "iqm": stats.trim_mean(values, 0.25),
        "deviation": np.std(values, ddof=1),
        "ranks": stats.rankdata(values).tolist(),
    }


def has_ties(values: Array) -> bool:
    return len(set(values)) < len(values)


def exact_signed_rank(differences: Array) -> float:
    """Counts the sign patterns by multiplying out (1 + x^rank) over the doubled ranks."""
    ranks = (2 * stats.rankdata(abs(differences))).astype(int)
    ways = np.ones(1)
    for rank in ranks:
        ways = np.convolve(ways, np.r_[1, np.zeros(rank - 1), 1]) / 2
    observed = ranks[differences > 0].sum()
    return float(min(1, 2 * ways[: observed + 1].sum(), 2 * ways[observed:].sum()))


def two_samples(a: Array, b: Array) -> dict[str, Any]:
    unpaired = stats.mannwhitneyu(a, b)
    case = {"a": a.tolist(), "b": b.tolist(), "a12": unpaired.statistic / (len(a) * len(b))}
    both = np.r_[a, b]
    if not has_ties(both) or len(both) > 60:
        case["mann_whitney"] = unpaired.pvalue
    elif len(both) <= 18:
        case["mann_whitney"] = stats.permutation_test(
            (stats.rankdata(both)[: len(a)], stats.rankdata(both)[len(a) :]),
            lambda x, _, axis: x.sum(axis),
            n_resamples=np.inf,
            vectorized=True,
        ).pvalue
    if len(a) == len(b):
        unequal = (a - b)[a != b]
        if has_ties(abs(unequal)):
            case["wilcoxon"] = exact_signed_rank(unequal)
        else:
            method = "exact" if len(unequal) <= 50 else "approx"
            case["wilcoxon"] = stats.wilcoxon(unequal, method=method).pvalue
        t = stats.ttest_rel(a, b).statistic / np.sqrt(1 + 0.25 * len(a))
        case["corrected_t"] = 2 * stats.t.sf(abs(t), len(a) - 1)
    return case


def blocks(values: Array) -> dict[str, Any]:
    n, k = values.shape
    test = stats.friedmanchisquare(*values.T)
    anova = stats.f_oneway(*values.T).statistic * (k - 1)
    shuffled = stats.permutation_test(
        stats.rankdata(values, axis=1).T,
        lambda *columns, axis: sum(column.sum(axis) ** 2 for column in columns),
        permutation_type="samples",
        alternative="greater",
        n_resamples=50_000,
        vectorized=True,
        random_state=random,
    )
    return {
        "values": values.tolist(),
        "statistic": test.statistic,
        "p_value": shuffled.pvalue if n * k <= 400 else test.pvalue,
        "sampled": bool(n * k <= 400 and k > 3),
        "eta_squared": anova / (anova + n * k - k),
    }


def main() -> None:
    both = (False, True)
    sizes = [(n, n) for n in (3, 6, 8, 9, 13, 14, 20, 50, 51)] + [(2, 9), (8, 60), (30, 12)]
    pairs = [(draw(m, tied), draw(n, tied, 0.7)) for m, n in sizes for tied in both]
    for size in (10, 20):  # Zero differences, but no ties.
        a = draw(size, False)
        pairs.append((a, np.concatenate([a[:3], draw(size - 3, False, 0.7)])))
    pairs.append((draw(40, False), draw(40, False, 9)))
    shapes = [(2, 3), (5, 3), (5, 4), (12, 6), (4, 15), (110, 4)]
    cases = {
        "summaries": [summary(draw(n, tied)) for n in (2, 7, 20, 41) for tied in both],
        "two_samples": [two_samples(a, b) for a, b in pairs],
        "blocks": [
            blocks(draw(s, t, np.linspace(0, 3 / np.sqrt(s[0]), s[1])))
            for s in shapes
            for t in both
        ],
        "successes": [
            {
                "solved": k,
                "runs": n,
                "interval": stats.binomtest(k, n).proportion_ci(method="exact"),
            }
            for k, n in ((0, 5), (3, 20), (20, 20))
        ],
    }
    parts = [f'"scipy": "{scipy.__version__}"']
    for name, rows in cases.items():
        parts.append(f'"{name}": [\n' + ",\n".join(json.dumps(row) for row in rows) + "\n]")
    Path(__file__).with_name("reference.json").write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    main()
