"""Problems with many niches: growing rules, reusing their parts, and keeping just the solution."""

import gc
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xcsgp
from tests.engine.test_lineage import told
from tests.trees import to_condition
from xcsgp.conditions.bits import as_words
from xcsgp.conditions.tree.lanes import as_points
from xcsgp.experiments.experiment import Experiment
from xcsgp.jit.cache import CachedFunction
from xcsgp.language import matches, parse, parse_ranges, resolve_domain, to_text
from xcsgp.learners.semantic.niche import Hypothesis, Niche
from xcsgp.learners.semantic.nodes import TRUE, as_tree
from xcsgp.learners.semantic.remainders import parity_bits
from xcsgp.learners.semantic.tree_search import conjunctions
from xcsgp.problems.optimal import optimal_share

EIGHT = [f"X{k} > 6 AND X{(k + 1) % 8} < 3" for k in range(8)]
SEMANTIC = {"representation": "tree", "mode": "semantic"}


def learned(source, steps, problem=None, seed=0, **changes):
    experiment = Experiment(xcsgp.load_settings(source, **SEMANTIC, **changes), seed, problem)
    experiment.learn_until(steps)
    return experiment


def rules_after(source, problems, folder, **changes):
    batch = xcsgp.run(
        source, out=folder, problems=problems, snapshot_every=0, **SEMANTIC, **changes
    )
    return batch.runs[0], xcsgp.extract_rules(folder)[0].rules


@pytest.mark.parametrize(("name", "address_bits"), [("mux6", 2), ("mux11", 3), ("mux20", 4)])
def test_a_multiplexer_ends_as_its_optimal_conjunctions(name, address_bits, tmp_path):
    run, rules = rules_after(name, 6000, tmp_path)
    optimal = [
        (
            " AND ".join(f"X{k} = {b}" for k, b in [*enumerate(address), (address_bits + n, bit)]),
            bit,
        )
        for bit in (1, 0)
        for n, address in enumerate(product((0, 1), repeat=address_bits))
    ]
    assert [(rule.text, rule.action) for rule in rules] == optimal
    assert (run.accuracy, run.optimal_share, run.macroclassifiers) == (1, 1, 2 * len(optimal))


def test_reuse_solves_what_the_search_alone_does_not_and_lineage_shows_it():
    guided, plain = (learned("mux70", 22_000, guidance=on, population_size=1000) for on in (1, 0))
    shares = [optimal_share(each.problem, each.learner.snapshot()) for each in (guided, plain)]
    assert shares[0] == 1 and shares[1] < 0.5
    reused = [parents for _, _, by, parents in told(guided.learner.births()) if by == "reuse"]
    assert len(reused) > 200 and sum(map(bool, reused)) > 200
    assert all(by != "reuse" for _, _, by, _ in told(plain.learner.births()))


def test_the_pool_holds_the_frequent_parts():
    experiment = learned("mux11", 3000)
    pool, vocabulary = experiment.learner.conditions.blocks, experiment.problem.vocabulary
    parts = [to_text(to_condition(t, vocabulary)) for t in pool.trees[pool.counts[0] :][:3]]
    assert sorted(parts) == ["X0 = 1", "X1 = 1", "X2 = 1"]
    assert pool.shares[:3].tolist() == [1, 1, 1] and pool.shares[3:11].sum() == pytest.approx(1)


def test_reuse_seeds_covering_and_offspring_without_the_search():
    births = told(learned("mux6", 3000, search_effort=0, theta_ga=25).learner.births())
    assert any(by == "reuse" and parents for _, _, by, parents in births)
    births = told(learned("mux6", 100, blocks=["01#1##", "X0 = 1 AND X4 = 0"]).learner.births())
    assert any(by == "reuse" and not parents for _, _, by, parents in births)


def test_a_multiplexer_beside_a_number_is_still_solved():
    class Beside(xcsgp.Problem):
        def classify(self, points):
            return points[np.arange(len(points)), 4 + points[:, :4] @ [8, 4, 2, 1]]

    names = [f"X{k}" for k in range(21)]
    domain = resolve_domain(names, parse_ranges(["0..1", "X20=0..50"]))
    assert learned("mux6", 15_000, Beside(domain), population_size=1000).measure().accuracy == 1


def test_an_idle_number_leaves_a_multiplexers_rules_as_conjunctions(tmp_path):
    target = "a = 0 AND b = 1 OR a = 1 AND c = 1"
    _, rules = rules_after(target, 3000, tmp_path, inputs="a,b,c,n", domain="0..1,n=0..50")
    assert " OR ".join(rule.text for rule in rules if rule.action == 1) == target
    assert [rule.text for rule in rules[2:]] == ["a = 0 AND b = 0", "a = 1 AND c = 0"]


def test_eight_clauses_are_eight_rules(tmp_path):
    run, rules = rules_after(" OR ".join(EIGHT), 25_000, tmp_path)
    names = [f"X{k}" for k in range(8)]
    points = resolve_domain(names, {}).sample(2000, np.random.default_rng(0))
    columns = dict(zip(names, points.T, strict=True))
    found = {matches(r.condition, columns).tobytes() for r in rules if r.action == 1}
    assert found == {matches(parse(clause), columns).tobytes() for clause in EIGHT}
    assert (run.accuracy, run.exact, run.macroclassifiers, len(rules)) == (1, True, 4, 9)


def test_the_opposite_of_many_clauses_of_bits_is_one_negation(tmp_path):
    clauses = [f"X{k} = 1 AND X{k + 1} = 0 AND X{k + 2} = 1" for k in range(0, 30, 3)]
    run, rules = rules_after(" OR ".join(clauses), 15_000, tmp_path, domain="0..1")
    assert [rule.text for rule in rules if rule.action == 1] == clauses
    assert (run.accuracy, run.exact, len(rules)) == (1, True, 11)


@pytest.mark.parametrize("size", [4, 5, 40])
def test_a_population_too_small_for_the_rules_says_so(size):
    learner = learned("mux20", 4000, population_size=size).learner
    assert "Raise population_size" in learner.warning


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        ("mux20", {"population_size": 100}),
        ("mux11", {"reward": "layered"}),
        ("X0*X1 > 30 AND X2 < 7 OR X3 + X4 < 3 AND X5 = 1", {"domain": "0..9,X5=0..1"}),
    ],
)
def test_rules_are_accurate_on_memory_none_is_needless_and_the_population_has_them(source, changes):
    experiment = learned(source, 0, **changes)
    learner, problem = experiment.learner, experiment.problem
    while learner.step < 6000:
        experiment.learn_until(learner.pace.next_pause)
        held = set(zip(*map(learner.snapshot().get, ("condition", "action")), strict=True))
        for solution in learner.solutions:
            memory = solution.memory
            points = as_points(memory.lanes, np.arange(memory.count), memory.stack.homes)
            for niche in solution.niches:
                conditions = [
                    to_condition(as_tree(rule.nodes, 199), problem.vocabulary)
                    for rule in niche.rules
                ]
                rows = np.array([matches(c, problem.domain.columns(points)) for c in conditions])
                for condition, matched in zip(conditions, rows, strict=True):
                    earned = memory.rewards[matched & ~np.isnan(memory.rewards)]
                    assert set(earned) == {solution.levels.means[niche.level]}
                    assert (rows[:, matched].sum(axis=0) == 1).any()
                    assert (to_text(condition), solution.action) in held
    assert all(solution.rules for solution in learner.solutions)


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(0, 6), st.booleans())
def test_a_grown_conjunction_is_accurate_and_maximally_general(seed, size, swapping):
    rng = np.random.default_rng(seed)
    truths = rng.random((300, 12)) < 0.5
    wanted = truths[:, :3].all(axis=1) | (truths[:, 3] & ~truths[:, 4] & truths[:, 5])
    words = np.ascontiguousarray(np.array(list(map(as_words, truths.T))).T)
    growth = conjunctions.new_growth(words, np.zeros(1, int))
    growth = growth._replace(wanted=as_words(wanted), unwanted=as_words(~wanted))
    row = int(rng.choice(np.flatnonzero(wanted)))
    growth.chosen[:size] = rng.permutation(12)[:size]
    terms = conjunctions.Terms(wanted.mean(), rng.random(), 0.0, 0.0)
    size = conjunctions.grow(growth, row, size, 12, terms)
    fails = (truths != truths[row])[:, growth.chosen[:size]]
    groups = [fails[:, k] & (fails.sum(axis=1) == 1) for k in range(size)] + [~fails.any(axis=1)]
    assert [(group & ~wanted).any() for group in groups] == [True] * size + [False]

    conjunctions._survey(growth, size, swapping, True)
    for place, group in list(enumerate(groups))[0 if swapping else size :]:
        sides = [group & wanted, group & ~wanted]
        assert growth.totals[place].tolist() == [side.sum() for side in sides]
        assert growth.counts[place].tolist() == [truths[s].sum(axis=0).tolist() for s in sides]


@given(st.lists(st.integers(1, 255), min_size=1, max_size=12))
def test_dropping_needless_rules_keeps_the_cover(sets):
    niche = Niche(0, 0, wanted=255)
    for rows in sets:
        niche.add(Hypothesis(TRUE, 0, rows))
    niche.drop_needless()
    kept = [rule.rows for rule in niche.rules]
    assert niche.covered == np.bitwise_or.reduce(kept) == np.bitwise_or.reduce(sets)
    for k, rows in enumerate(kept):
        assert rows & ~np.bitwise_or.reduce([0, *kept[:k], *kept[k + 1 :]])


def test_yes_no_inputs_take_nothing_else():
    with pytest.raises(xcsgp.InputError, match="must be 0 or 1"):
        learned("mux6", 0).learner.predict([[0, 1, 2, 0, 0, 0]])


def test_warming_up_compiles_all_that_runs_need_and_all_is_cached():
    def signatures():
        functions = [each for each in gc.get_objects() if isinstance(each, CachedFunction)]
        return {each.name: (each.signatures, each.folder) for each in functions}

    Experiment.warm_up(xcsgp.load_settings("X0 > 1"))
    before = signatures()
    for source in ("mux20", "X0*X1*X2 > X3*X4*X5 + 7 OR X6 < X1"):
        learned(source, 5000).measure()
    assert signatures() == before
    assert all(folder for name, (_, folder) in before.items() if "_ndarray_" in name)


@pytest.mark.parametrize(
    ("source", "changes", "text"),
    [
        ("parity11", {}, "(" + " + ".join(f"X{k}" for k in range(11)) + ") % 2 = "),
        ("hidden-parity-7-40", {}, "(" + " + ".join(f"X{k}" for k in range(7)) + ") % 2 = "),
        ("(a + b + c + d + e + f) % 3 = 1", {"domain": "0..1"}, "(a + b + c + d + e + f) % 3 = 1"),
    ],
)
def test_with_mod_a_remainder_of_bits_is_two_rules(source, changes, text, tmp_path):
    run, rules = rules_after(source, 3000, tmp_path, functions="mod", **changes)
    assert run.accuracy == 1 and run.exact and len(rules) == 2
    assert any(rule.text.startswith(text) for rule in rules)


@given(st.integers(0, 10**6))
@settings(max_examples=30)
def test_elimination_finds_the_bits_of_a_parity_and_of_nothing_else(seed):
    rng = np.random.default_rng(seed)
    points, bits = rng.integers(2, size=(100, 30)), np.flatnonzero(rng.random(30) < 0.3)
    wanted = points[:, bits].sum(axis=1) % 2 == seed % 2
    assert parity_bits(points, wanted) == bits.tolist()
    assert parity_bits(points, wanted ^ (np.arange(100) == seed % 100)) == []


def test_forty_bands_are_exact_since_each_action_is_tried_at_each_point(tmp_path):
    batch = xcsgp.run(
        lambda x: x * 40 // 400,
        domain={"x": (0, 399)},
        problems=30_000,
        out=tmp_path,
        snapshot_every=0,
    )
    assert batch.runs[0].accuracy == 1 and batch.runs[0].macroclassifiers == 80
