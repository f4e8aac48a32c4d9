"""Does `fit` tell rules from coincidences? docs/table-results.md has the results.

uv run python -m benchmarks.coincidences [--credit credit-default.csv]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import xcsgp
from benchmarks.measuring import print_table
from benchmarks.planted import PLANTED, planted, random_labels
from xcsgp.experiments.workers.pool import Workers

FIRST_SEED = 5000  # tuning used seeds below 1000
MISS = 10  # false alarms


def gives_true_alone(seed: int) -> bool:
    return len(xcsgp.XCSGPClassifier().fit(*random_labels(seed)).rules_.rules) == 1


def recovery(name: str, seed: int) -> tuple[bool, float]:
    """Tell whether just the right columns are named, and how often new rows agree."""
    (x, y), names = planted(name, seed)
    model = xcsgp.XCSGPClassifier().fit(x, y)
    new = planted(name, seed + 10**6)[0][0]
    truth = PLANTED[name][2](*(new[each].to_numpy() for each in names))
    named = {column.name for column in model.model_.used_columns}
    return named == set(names), model.score(new, truth * 1)


def credit_rows(path: Path) -> Iterator[list[str]]:
    frame = pd.read_csv(path)
    x, y = frame.drop(columns="default"), (frame["default"] == "Yes").to_numpy(int)
    for seed in range(3):
        train, test = train_test_split(range(len(y)), test_size=0.3, random_state=seed, stratify=y)
        ours = xcsgp.XCSGPClassifier(class_weight={1: MISS})
        tree = DecisionTreeClassifier(max_leaf_nodes=4, class_weight={1: MISS}, random_state=0)
        cells = [seed]
        for model, inputs in ((ours, x), (tree, pd.get_dummies(x))):
            wrong = model.fit(inputs.iloc[train], y[train]).predict(inputs.iloc[test]) != y[test]
            area = roc_auc_score(y[test], model.predict_proba(inputs.iloc[test])[:, 1])
            cells += [f"{area:.3f}", np.where(y[test], MISS, 1)[wrong].sum()]
        yield list(map(str, cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--credit", type=Path, help="the Default set of James et al.")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers = Workers(options.jobs)
    alone = sum(workers.map(gives_true_alone, [(FIRST_SEED + k,) for k in range(100)]))
    print_table(["tables with random labels", "that give TRUE alone"], [[100, alone]])
    rows = []
    for name, (kind, *_) in PLANTED.items():
        fits = np.array(list(workers.map(recovery, [(name, FIRST_SEED + k) for k in range(10)])))
        rows.append([name, kind, f"{fits[:, 0].sum():.0f}/10", f"{fits[:, 1].min():.1%}"])
    print_table(["rule", "columns", "names just its columns", "least agreement with it"], rows)
    if options.credit:
        print_table(
            ["split", "AUC", "cost", "the tree's AUC", "its cost"], credit_rows(options.credit)
        )


if __name__ == "__main__":
    from benchmarks import coincidences  # workers must be able to import its functions

    coincidences.main()
