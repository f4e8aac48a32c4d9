"""The record of births, against one that is kept by watching the engine run as plain Python."""

import numpy as np
import pytest

import xcsgp
from xcsgp.conditions import interface
from xcsgp.engine import discovery, loop, matching, register
from xcsgp.engine.population import living_slots
from xcsgp.experiments import checkpoint
from xcsgp.experiments.experiment import Experiment
from xcsgp.rundir.lineage import MAKERS, NOBODY, split_texts

SOURCES = ["mux11", "lanzi2007", "X0 * X1 > 12"]


def learned(source, steps, **changes):
    experiment = Experiment(xcsgp.load_settings(source, **changes), seed=2)
    experiment.learn_until(steps)
    return experiment.learner


def told(births):
    """List each birth's step, condition, maker, and its parents' conditions."""
    texts, places = split_texts(births.text), births.places()
    conditions = {
        each.id: texts[place] for each, place in zip(births.records, places, strict=False)
    }
    return [
        (
            each.step,
            conditions[each.id],
            MAKERS[each.made_by],
            {conditions.get(p) for p in (each.parent, each.mate) if p != NOBODY},
        )
        for each in births.records
    ]


@pytest.mark.parametrize(("source", "size"), [("mux11", 200), ("lanzi2007", 40)])
def test_the_record_is_what_an_onlooker_sees(source, size, monkeypatch):
    changes = {"population_size": size, "theta_ga": 4}
    compiled = told(learned(source, 350, **changes).births())

    experiment = Experiment(xcsgp.load_settings(source, lineage=False, **changes), seed=2)
    learner, seen, parents, before = experiment.learner, [], [], {}

    def text(slot):
        return learner.representation.texts(learner.conditions, np.array([slot]))[0]

    def watch(module, name, look):
        original = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: look(original, *arguments))

    def selected(select, *arguments):
        slot = select(*arguments)
        parents.append((slot, text(slot)))
        return slot

    def mutated(mutate, conditions, slot, *arguments):
        before[slot] = text(slot)
        mutate(conditions, slot, *arguments)

    def bred(insert, population, conditions, child):
        slot, joined = insert(population, conditions, child)
        pair = parents[-2:][:: 1 if child == min(before) else -1]
        # An offspring that crossover left like one parent owes nothing to the other.
        sources = [parent for parent in pair if parent[1] == before[child]][:1] or pair
        crossed = sources is pair and text(child) == before[child]
        if not (joined and slot in dict(sources)):
            maker = "crossover" if crossed else "mutation"
            seen.append((learner.step + 1, text(child), maker, {each for _, each in sources}))
        return slot, joined

    def covered(insert, population, conditions, child):
        seen.append((learner.step + 1, text(child), "covering", set()))
        return insert(population, conditions, child)

    watch(discovery, "select_parent", selected)
    watch(interface, "mutate", mutated)
    watch(discovery, "insert", bred)
    watch(matching, "insert", covered)
    monkeypatch.setattr(loop, "learn", loop.learn.__wrapped__)
    for step in range(1, 351):
        experiment.learn_until(step)
    assert compiled == seen
    assert {maker for _, _, maker, _ in seen} == {"covering", "crossover", "mutation"}


@pytest.mark.parametrize("source", SOURCES)
def test_recording_changes_no_run_and_knows_every_living_classifier(source):
    learner, plain = (learned(source, 12_000, lineage=on) for on in (True, False))
    assert learner.snapshot() == plain.snapshot() and plain.births().born == 0
    slots, births = living_slots(learner.population), learner.births()
    conditions = [condition for _, condition, *_ in told(births)]
    assert births.is_complete
    assert [conditions[row] for row in births.rows(learner.population.links["id"][slots])] == (
        learner.representation.texts(learner.conditions, slots)
    )


def test_the_search_names_the_tree_that_it_started_from():
    runs = (learned(f"X0*X1 > X2 + {k} OR X2 = 0", 3000) for k in range(5, 45, 5))
    births = [birth for learner in runs for birth in told(learner.births())]
    searched = [parents for _, _, maker, parents in births if maker == "search"]
    assert set() in searched and any(searched) and not any(None in each for each in searched)


def test_a_long_record_is_thinned_to_its_limit_and_stays_true(monkeypatch):
    whole = learned("mux20", 30_000).births()
    monkeypatch.setattr(register, "MAX_BYTES", 200_000)
    learner = learned("mux20", 30_000)
    thin, living = (
        learner.births(),
        learner.population.links["id"][living_slots(learner.population)],
    )
    assert thin.born == whole.born and 0 < len(thin.records) < len(whole.records) / 4
    assert thin.records.nbytes + thin.text.nbytes < 300_000
    assert (thin.rows(living) != NOBODY).all()
    everything = told(whole)
    assert [each[:3] for each in told(thin)] == [everything[k][:3] for k in thin.records["id"]]


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("killed", [False, True])
def test_it_survives_resuming(source, killed, tmp_path, monkeypatch):
    monkeypatch.setattr(register, "MAX_BYTES", 100_000)
    options = {"runs": 1, "jobs": 1, "snapshot_every": 0, "theta_ga": 10}
    xcsgp.run(source, out=tmp_path / "whole", problems=9000, **options)
    xcsgp.run(source, out=tmp_path / "parts", problems=5555, **options)
    if killed:  # between a checkpoint and the renaming of its lineage
        with monkeypatch.context() as patched, pytest.raises(xcsgp.errors.RunsFailedError):
            patched.setattr(checkpoint, "put_in_place", None)
            xcsgp.resume(tmp_path / "parts", problems=7000, jobs=1)
    assert xcsgp.resume(tmp_path / "parts", problems=9000, jobs=1).runs[0].warning is None
    whole, parts = (xcsgp.find_runs(tmp_path / name)[0].births() for name in ("whole", "parts"))
    assert told(whole) == told(parts) and whole.offspring.tolist() == parts.offspring.tolist()
