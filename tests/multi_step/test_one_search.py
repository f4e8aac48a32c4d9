"""The settings of the search work in every learner, and its lists are the run's population."""

import gymnasium
import numpy as np
import pandas as pd
import pytest

import xcsgp
from xcsgp.language import count_nodes
from xcsgp.rundir.lineage import NOBODY, THEN, split_texts

DEFAULT = {"representation": "tree", "mode": "semantic"}


class Thirds(gymnasium.Env):
    """One step in one of 30 states. Action 1 pays in the multiples of 3, and action 0 elsewhere."""

    observation_space, action_space = gymnasium.spaces.Discrete(30), gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = int(self.np_random.integers(30))
        return self.state, {}

    def step(self, action):
        return self.state, float(action == (self.state % 3 == 0)), True, False, {}


def rules_of(out, **settings):
    batch = xcsgp.run(Thirds(), out=out, problems=600, test_episodes=300, jobs=1, **settings)
    assert batch.runs[0].mean_return == 1
    return xcsgp.extract_rules(out)[0].rules


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("settings", [{"functions": "mod"}, {"blocks": ["X0 % 3 = 0"]}], ids=str)
def test_a_policy_uses_functions_and_blocks(tmp_path, settings, seed):
    rules = rules_of(tmp_path, seed=seed, **settings)
    assert [(rule.text, rule.action) for rule in rules] == [("X0 % 3 = 0", 1), ("TRUE", 0)]


def test_a_policy_keeps_to_max_nodes(tmp_path):
    free, short = rules_of(tmp_path / "free"), rules_of(tmp_path / "short", max_nodes=3)
    longest = [max(count_nodes(rule.condition) for rule in rules) for rules in (free, short)]
    assert longest[0] > longest[1] == 3


def test_a_bred_policy_keeps_to_max_nodes(tmp_path):
    lengths = {"problems": 5000, "max_steps": 30, "test_episodes": 2}
    xcsgp.run("gym:Pendulum-v1", out=tmp_path, max_nodes=3, jobs=1, **lengths)
    (run,) = xcsgp.find_runs(tmp_path)
    texts = [text.split(THEN)[0] for text in split_texts(run.births().text)]
    assert len(texts) > 20 and max(count_nodes(xcsgp.language.parse(t)) for t in texts) == 3


def test_more_effort_searches_more(tmp_path):
    births = []
    for effort in (0.01, 2):
        settings = DEFAULT | {"search_effort": effort}
        batch = xcsgp.run("maze6", out=tmp_path / str(effort), problems=60, **settings)
        births.append(xcsgp.find_runs(batch.out)[0].births().born)
    assert births[1] > 1.5 * births[0]


def fitted(out):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 50, (600, 4)), columns=list("abcd"))
    label = np.select([table["a"] > 35, (table["b"] < 20) & (table["c"] > 12)], ["p", "q"], "r")
    return xcsgp.fit(table.assign(y=label), out=out, folds=2, report=False, jobs=1)


def test_a_fit_saves_the_rules_of_the_lists_that_it_kept(tmp_path):
    fit = fitted(tmp_path)
    (run,) = xcsgp.find_runs(tmp_path)
    assert run.steps() == list(range(5, 101, 5)) and run.info.population == "lists"
    last = run.snapshot().set_index(["condition", "action"])
    for rule in fit.model.rules:  # a scorecard's TRUE has its points beside it
        row = last[last["formula"] == ""].loc[rule.condition, rule.action]
        assert row["experience"] == sum(rule.counts) and row["prediction"] == 1000
    for smaller in fit.model.front:
        assert all((rule.condition, rule.action) in last.index for rule in smaller.rules)
    # Every list ends in one TRUE, but a scorecard of three classes has one for each.
    ends = last.loc["TRUE"]
    thirds = ends["numerosity"] * np.where(ends["formula"] == "", 3, 1)
    assert thirds.sum() / 3 == last["action_set_size"].max() > 2
    assert list(fit.record.recurring.values()) == [2, 2, 2]


def test_every_rule_is_born_before_it_is_seen_and_after_its_parent(tmp_path):
    xcsgp.run("maze5", out=tmp_path, problems=100, snapshot_every=5, **DEFAULT)
    (run,) = xcsgp.find_runs(tmp_path)
    births = run.births()
    keys = zip(split_texts(births.text), births.records["action"].tolist(), strict=True)
    born = dict(zip(keys, births.records["step"].tolist(), strict=True))
    for step in run.steps():
        for row in run.snapshot(step).itertuples():
            assert born[row.condition, row.action] == row.time_stamp <= step
    parents = births.records["parent"]
    assert (parents != NOBODY).sum() > 10 and (parents < births.records["id"]).all()
