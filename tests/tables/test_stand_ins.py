"""A missing cell does not cost a scorecard a column, nor a row its points."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

import xcsgp
from tests.databases import in_sqlite


def blobs(classes, seed=0):
    x, y = make_blobs(600, 8, centers=classes, cluster_std=8, random_state=seed)
    return pd.DataFrame(x.round(1)).add_prefix("v"), np.char.add("c", y.astype(str))


def with_gaps(frame, share):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < share)


@pytest.mark.parametrize("share", [0, 0.02], ids=["only in new rows", "in training too"])
@pytest.mark.parametrize("classes", [2, 5])
def test_a_scorecard_reads_a_typical_number_in_a_gap(classes, share):
    frame, labels = blobs(classes)
    training, new = with_gaps(frame, share), with_gaps(frame, 0.2)
    estimator = xcsgp.XCSGPClassifier().fit(training, labels)
    model, text = estimator.model_, estimator.to_text()
    numbers = {each.name: each.missing for each in model.used_columns if each.missing is not None}
    assert text.count(" times v") >= 4 and "A missing number counts as: v" in text
    assert numbers == pytest.approx(frame[list(numbers)].median().to_dict(), abs=1.5)
    assert model.train_accuracy == estimator.score(training, labels)

    expected, namespace = estimator.predict(new.fillna(numbers)).tolist(), {}
    exec(model.rule_set().export("python"), namespace)
    assert estimator.predict(new).tolist() == expected
    assert [namespace["predict"](*row) for row in new.itertuples(index=False)] == expected
    assert in_sqlite(model.rule_set().export("sql", "sqlite"), new) == expected
    assert estimator.score(new, labels) > estimator.score(frame, labels) - 0.12


def test_a_gap_that_tells_the_class_stays_a_gap():
    frame, labels = blobs(2)
    frame["v0"] = frame["v0"].mask((labels == "c1") & (np.arange(600) % 3 == 0))
    text = xcsgp.XCSGPClassifier().fit(frame, labels).to_text()
    assert "v0 IS" in text and "v0 = " not in text


def test_empty_rows_of_one_class_keep_their_answer_among_other_gaps():
    frame, labels = blobs(2)
    frame, empty = with_gaps(frame, 0.1), np.flatnonzero(labels == "c1")[:15]
    frame.iloc[empty] = np.nan
    estimator = xcsgp.XCSGPClassifier().fit(frame, labels)
    assert estimator.predict_proba(frame.iloc[empty])[:, 1].min() > 0.9


def test_a_list_fills_no_gap():
    frame, _ = blobs(2)
    estimator = xcsgp.XCSGPClassifier().fit(with_gaps(frame, 0.02), frame["v1"] > 3)
    assert all(each.missing is None for each in estimator.model_.columns)


def test_the_printed_card_scores_as_the_model_does(xcsgp_cli, workdir):
    frame, labels = blobs(3)
    with_gaps(frame, 0.05).assign(kind=labels).to_csv("t.csv", index=False)
    fit = xcsgp_cli("fit", "t.csv", "--folds", 2, "--jobs", 1, "--json")
    (workdir / "card.txt").write_text(printed := xcsgp_cli("rules", fit["out"]))
    assert "A missing number counts as" in printed
    scored = xcsgp_cli("score", "card.txt", "t.csv", "--json")
    assert scored["figures"]["accuracy"] == fit["train_accuracy"]
