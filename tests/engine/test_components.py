"""The user's own components. Most run as plain Python here, since each variant is compiled."""

import functools
import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from scipy.stats import chisquare

import xcsgp
from tests.conftest import XCSGP
from xcsgp.conditions import interface, ternary
from xcsgp.conditions.rng import new_rng, pick
from xcsgp.engine import adapters, deletion, exploration, fitness, selection
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import living_slots
from xcsgp.errors import RunFolderError, SettingsError
from xcsgp.experiments.experiment import Experiment
from xcsgp.jit import implements
from xcsgp.own_code.reach import Reach

SMALL = {"population_size": 40, "theta_ga": 5}


def learned(steps=200, source="mux6", **changes):
    experiment = Experiment(xcsgp.load_settings(source, **(SMALL | changes)), 1)
    experiment.learn_until(steps)
    return experiment.learner


def vote(parameters, classifier, mean_fitness, strength=0.0):
    usual = deletion.standard_vote(parameters, classifier, mean_fitness)
    return usual * (1 + strength * classifier.specificity)


class Usual:
    def accuracy(parameters, classifier):
        return fitness.standard_accuracy(parameters, classifier)

    def fitness(parameters, classifier, relative_accuracy):
        return classifier.fitness + parameters.beta * (relative_accuracy - classifier.fitness)


class Operators:
    def cover(parameters, conditions, slot, situation, rng):
        interface.cover(conditions, slot, situation, rng)

    def crossover(parameters, conditions, first, second, rng):
        interface.crossover(conditions, first, second, rng)

    def mutate(parameters, conditions, slot, situation, rng, times=1):
        for _ in range(times):
            interface.mutate(conditions, slot, situation, rng)


class Constants:
    ZERO = 0.0


def at_random(parameters, predictions, step, rng):
    return pick(rng, len(predictions)) + np.max(predictions * Constants.ZERO)


class Strings(ternary.TernaryRepresentation):
    def __init__(self, settings, schema, p_hash=0.5):
        super().__init__(settings.model_copy(update={"p_hash": p_hash}), schema)


ALL_OWN = {
    "selection": selection.roulette,
    "deletion": vote,
    "fitness": Usual,
    "operators": Operators,
    "exploration": at_random,
    "representation": Strings,
}
USUAL = {"selection": "roulette", "p_hash": 0.5}


@pytest.mark.parametrize("debug", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_components_that_do_as_the_built_in_ones_learn_the_same(debug):
    steps = 200 if debug else 5000
    usual = learned(steps, **USUAL).snapshot()
    assert learned(steps, **ALL_OWN, debug=debug).snapshot() == usual
    for change in (
        {"deletion.strength": 9},
        {"operators.times": 3},
        {"representation.p_hash": 0.2},
    ):
        assert learned(steps, **ALL_OWN, **change, debug=debug).snapshot() != usual


def test_a_vote_that_reads_specificity_follows_a_new_table():
    own = {"deletion": vote, "deletion.strength": 9, "mode": "classic", "debug": True}
    learner = learned(30, "X0 + X1 > 400", domain="0..999", population_size=12, **own)
    deletion.choose_victim(learner.population, learner.conditions, learner.parameters, learner.rng)
    before = learner.population.vote_bounds.copy()
    learner.observe(np.array([[0, 0], [999, 999]]))
    deletion.choose_victim(learner.population, learner.conditions, learner.parameters, learner.rng)
    slots = living_slots(learner.population)
    arguments = learner.parameters, learner.population, learner.conditions
    bounds = [deletion.bound_of(*arguments, slot) for slot in slots]
    assert learner.population.vote_bounds[slots].tolist() == bounds != before[slots].tolist()


def oldest(parameters, classifier, mean_fitness, scale=1.0):
    return scale * classifier.numerosity * (400 - classifier.time_stamp) / (1 + 9 * mean_fitness)


@pytest.mark.parametrize("scale", [1.0, 1e-9, 0.0])
def test_deletion_is_roulette_by_the_users_vote_on_any_scale(scale, monkeypatch):
    monkeypatch.setattr(deletion, "MOST_DRAWS", 5)
    own = functools.partial(oldest, scale=scale)
    learner = learned(300, deletion=own, population_size=12, debug=True)
    slots = living_slots(learner.population)
    living = learner.population.classifiers[slots]
    votes = living["numerosity"] * (400.0 - living["time_stamp"] * bool(scale))
    arguments = learner.population, learner.conditions, learner.parameters, learner.rng
    victims = [deletion.choose_victim(*arguments) for _ in range(600)]
    counts = [victims.count(slot) for slot in slots]
    assert chisquare(counts, 600 * votes / votes.sum()).pvalue > 0.001


@pytest.mark.parametrize(
    ("how", "predictions", "shares"),
    [
        (exploration.epsilon_greedy, [5, 9, 9, 1], [0.05, 0.45, 0.45, 0.05]),
        (exploration.roulette, [1, 3, 4], [1 / 8, 3 / 8, 4 / 8]),
        (exploration.roulette, [-2, -1, 1], [0, 1 / 4, 3 / 4]),
        (exploration.roulette, [0, 0], [0.5, 0.5]),
    ],
)
def test_exploration_draws_actions_by_their_predictions(how, predictions, shares):
    settings = xcsgp.load_settings("mux6", exploration="epsilon", exploration_rate=0.2)
    parameters, rng = Parameters.of(settings), new_rng(0)
    actions = [how(parameters, np.array(predictions, float), 1, rng) for _ in range(4000)]
    assert np.bincount(actions) / 4000 == pytest.approx(shares, abs=0.025)


def test_an_agent_that_follows_its_predictions_reaches_food_in_fewer_steps(workdir):
    plain = {"representation": "ternary", "problems": 300, "population_size": 800}
    greedy = plain | {"exploration": "epsilon", "exploration_rate": 0.3}
    wandering, (following,) = (
        xcsgp.run("woods1", **plain).runs[0],
        xcsgp.run("woods1", **greedy).runs,
    )
    assert following.steps < wandering.steps / 3 and following.mean_steps < 2
    whole, resumed = last_snapshots("woods1", 100, representation="ternary", exploration="roulette")
    assert whole == resumed


MISTAKES = {
    "deletion": [
        ("def own(p, classifier, mean):\n    return classifier.fitnes", "line 2: own raised Attr"),
        ("def own(p, classifier, mean):\n    return -1.0", "line 1: the deletion .* not below 0"),
        ("def own(p, c, mean):\n    return 9 + 9e4 * (mean * 1e4 % 1)", "only rise, or only fall"),
        (
            "def own(classifier):\n    return 1",
            r"line 1: own must take \(parameters, classifier, m",
        ),
        ("def own(p, c, mean, name='x'):\n    return 1", "a number, True or False"),
        ("def other(p, c, mean):\n    return 1", "has no own"),
        ("def own(p, c, mean):\n    c.error", "line 1: own returned nothing"),
        (
            "def own(p, c, mean):\n    return 1 / c.experience",
            "must let a covering classifier live",
        ),
        ("own = 3", "neither a function nor a class"),
        ("def own(:", "line 1: importing .* SyntaxError"),
    ],
    "selection": [("def own(p, classifiers, slots, rng):\n    return 999", "one of the slots")],
    "exploration": [("def own(p, predictions, step, rng):\n    return 2", "must return an action")],
    "fitness": [
        ("def own(p, classifier):\n    return 1", "must say in its name which it is"),
        ("class own:\n    def acuracy(p, c):\n        return 1", "Did you mean 'accuracy'"),
        ("class own:\n    def accuracy(p, c):\n        return c.error / 0", "a finite number"),
        ("class own:\n    accuracy = classmethod(max)", "accuracy must be a plain function"),
    ],
    "operators": [
        (
            "class own:\n    def cover(p, strings, slot, situation, rng):\n"
            "        strings.specified[slot] = strings.ones[slot] = 63",
            "the cover of .* matches the situation",
        )
    ],
    "representation": [("class own:\n    pass", "must be a subclass")],
}


@pytest.mark.parametrize(
    ("setting", "code", "message"), [(key, *each) for key in MISTAKES for each in MISTAKES[key]]
)
def test_a_mistake_is_named_with_its_line(setting, code, message, workdir, monkeypatch):
    monkeypatch.delitem(sys.modules, "mistaken", raising=False)
    monkeypatch.syspath_prepend(workdir)
    monkeypatch.setattr(adapters, "MOST_COVERS", 20)
    (workdir / "mistaken.py").write_text(code)
    with pytest.raises(SettingsError, match=message):
        learned(**{setting: "mistaken:own"}, debug=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"deletion": vote, "deletion.strenght": 1}, "no parameter strenght; it has strength"),
        ({"deletion": vote, "deletion.strength": "much"}, "must be a number"),
        ({"deletion.strength": 1}, "none is given"),
        ({"deletion": "nowhere:vote"}, "no module nowhere"),
        ({"deletion": "a/b.py:vote"}, "write it as MODULE:NAME"),
        ({"deletion": "voet"}, "Did you mean 'vote'"),
        ({"fitness": Usual()}, "not an instance"),
        ({"exploration_rate": 0.1}, "read only by XCS with exploration=epsilon"),
    ],
)
def test_a_setting_that_cannot_be_meant_is_refused(changes, message):
    with pytest.raises(SettingsError, match=message):
        learned(1, **changes, debug=True)


def test_a_digest_follows_what_the_code_does_and_uses():
    def digest(text):
        scope = {"__name__": "__main__"}
        exec(dedent(text), scope)
        return Reach(scope["own"]).digest

    text = """
        import numpy as np
        RATE, TABLE, UNUSED = 2, np.arange(3), 7
        def helper(x):
            return x * RATE + TABLE[0]
        def own(x, power=3):
            return helper(x) ** power
    """
    edits = [
        ("= 2,", "= 4,"),
        ("(3)", "(4)"),
        ("x * RATE", "x / RATE"),
        ("r=3", "r=5"),
        ("**", "*"),
    ]
    assert len({digest(text), *(digest(text.replace(*edit)) for edit in edits)}) == 6
    for harmless in [
        (", 7", ", 8"),
        ("** power", "** power  # why"),
        ("import", "\n        import"),
    ]:
        assert digest(text.replace(*harmless)) == digest(text)


@pytest.mark.parametrize(
    "text",
    [
        "import numba\n@numba.vectorize\ndef used(x):\n    return x * 7",
        "import enum\nclass Mode(enum.Enum):\n    A, B = 7, 1\nused = Mode.A",
        "used = {'k': [7]}\nused['self'] = used",
        "import types\nused = types.SimpleNamespace(k=7)",
        "class Own:\n    pass\nused = Own()\nused.k = 7",
        "import functools\nused = functools.partial(max, 7)",
        "def used(*, k=7):\n    return k",
    ],
)
def test_a_digest_looks_into_containers_and_wrappers(text):
    def digest(text):
        exec(f"{text}\ndef own():\n    return used", scope := {"__name__": "__main__"})
        return Reach(scope["own"]).digest

    assert digest(text) == digest(text) != digest(text.replace("7", "8"))


def test_a_built_in_type_takes_no_kernel_of_the_users():
    with pytest.raises(TypeError, match="subclass"):
        implements(interface.mutate, ternary.Ternary)(lambda *arguments: None)


def last_snapshots(source, problems, **settings):
    """Return that of an unbroken run, and that of one that was resumed halfway."""
    (whole,) = xcsgp.run(source, problems=problems, **settings).runs
    half = xcsgp.run(source, problems=problems // 2, **settings)
    own = [each.code for each in half.settings.components.values()]
    (resumed,) = xcsgp.resume(half.out, own, problems=problems).runs
    return [
        (run.path / f"snapshots/{problems:09d}.csv.gz").read_bytes() for run in (whole, resumed)
    ]


def test_an_exploring_agent_resumes_exactly_in_an_environment(workdir):
    settings = {"representation": "interval", "exploration": "epsilon", "test_episodes": 2}
    settings |= {"snapshot_every": 3, "measure_every": 3, "population_size": 60}
    whole, resumed = last_snapshots("gym:CartPole-v1", 6, **settings)
    assert whole == resumed


def test_the_documented_representation_resumes_exactly_whatever_its_fields_are_called(workdir):
    code = (Path(__file__).parents[2] / "docs/examples/representation.py").read_text("utf-8")
    code = code.partition("batch = ")[0].replace("genes", "rewards")
    exec(code, scope := {"__name__": "example"})
    own = {"representation": scope["ThresholdRepresentation"], "debug": True}
    whole, resumed = last_snapshots("X0 > 6", 60, **SMALL, **own)
    assert whole == resumed


def test_a_folder_names_the_code_and_resumes_only_with_it(workdir):
    given = SMALL | {"deletion": functools.partial(vote, strength=3), "debug": True}
    (whole,) = xcsgp.run("mux6", problems=120, **given).runs
    xcsgp.run("mux6", problems=50, out="halves", **given)
    info = json.loads((whole.path / "run.json").read_text())
    assert info["settings"]["deletion"] == f"{__name__}:vote(strength=3)"
    assert info["components"] == {
        "deletion": {"name": f"{__name__}:vote", "digest": Reach(vote).digest}
    }
    files = [path for path in whole.path.parent.rglob("*") if path.is_file()]
    assert not any(b"standard_vote" in path.read_bytes() for path in files)

    def changed(parameters, classifier, mean_fitness, strength=0.0):
        return 1.0

    changed.__name__ = "vote"
    with pytest.raises(SettingsError, match="name it yourself"):
        xcsgp.resume("halves", problems=120)
    with pytest.raises(SettingsError, match=r"vote\(strength=3\)"):
        xcsgp.resume("halves", functools.partial(vote, strength=4), problems=120)
    with pytest.raises(RunFolderError, match="not the code that the runs"):
        xcsgp.resume("halves", changed, problems=120)
    (resumed,) = xcsgp.resume("halves", vote, problems=120).runs
    last = "snapshots/000000120.csv.gz"
    assert (resumed.path / last).read_bytes() == (whole.path / last).read_bytes()


def test_a_settings_file_imports_nothing(workdir, xcsgp_cli):
    (workdir / "strangers.py").write_text("open('ran', 'w')\ndef own(p, c, mean):\n    return 1")
    (workdir / "their.toml").write_text('preset = "mux6"\ndeletion = "strangers:own"')
    assert "--set deletion=strangers:own" in xcsgp_cli("run", "their.toml", status=2)
    assert sorted(path.name for path in workdir.iterdir()) == ["strangers.py", "their.toml"]


@pytest.mark.slow
def test_code_is_compiled_until_it_changes_and_a_late_error_has_its_line(workdir):
    def command(*more):
        words = [
            "sweep",
            "mux6",
            "--problems",
            "2000",
            "--jobs",
            "2",
            "--set",
            "selection=mine:last",
            "--json",
        ]
        return subprocess.run([*XCSGP, *words, *more], capture_output=True, text=True)

    unique = int(np.random.default_rng().integers(10**9))  # so that no cache has it yet
    (workdir / "helpers.py").write_text(
        f"def past(step, end):\n    return end < step < {unique} + 9999"
    )
    (workdir / "mine.py").write_text(
        "import helpers\n"
        "def last(parameters, classifiers, slots, rng, end=9999):\n"
        "    is_late = helpers.past(classifiers[slots[0]].time_stamp, end)\n"
        "    return slots[len(slots) - 1 + is_late]\n"
    )
    first, second = (
        command("--vary", "selection.end=5000,6000"),
        command("--vary", "selection.end=1500"),
    )
    assert "Compiling" in first.stderr and "Compiling" not in second.stderr
    assert [run["selection.end"] for run in json.loads(first.stdout)["runs"]] == [5000, 6000]
    assert "mine.py, line 4: last raised IndexError" in second.stderr
    resuming = [*XCSGP, "resume", "runs/mux6-sweep", "mine:last", "--problems", "2100"]
    assert subprocess.run(resuming, capture_output=True).returncode == 0
