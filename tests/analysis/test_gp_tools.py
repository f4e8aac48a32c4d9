"""The real DEAP, gplearn and Operon, from the dependency group `gp`."""

import itertools
import math
import operator
import random
from functools import partial

import numpy as np
import pytest

import bbanalysis
from bbanalysis.programs.trees import Reader, values_of
from xcsgp.rundir import find_runs

gp = pytest.importorskip("deap.gp")
genetic = pytest.importorskip("gplearn.genetic")

TARGET, TERMS = "X0*X1 + X2", {"X0*X1", "X2"}
X = np.random.default_rng(0).uniform(-1, 1, (40, 3))
Y = X[:, 0] * X[:, 1] + X[:, 2]
CUBE = list(itertools.product([0, 1], repeat=3))
# Protections act at 0 and near it.
PROBES = np.vstack([X[:6], [0, 0, 0], [0.0005, 1, -0.0005], [2, 2, 0]])


def values_after_import(folder, points=PROBES):
    reader, columns = Reader(), {f"X{k}": column for k, column in enumerate(points.T)}
    texts = find_runs(folder)[0].snapshot()["condition"]
    with np.errstate(all="ignore"):
        return np.array([values_of(reader.read(t), columns, {}) + 0 * points[:, 0] for t in texts])


def analysis_of(folder):
    return bbanalysis.analyze(folder, formats=(), jobs=1)


def protected_division(a, b):
    return a / b if b else 1


def primitive_set(*more):
    pset = gp.PrimitiveSet("main", 3)
    for primitive, arity in [(operator.add, 2), (operator.sub, 2), (operator.mul, 2), *more]:
        pset.addPrimitive(primitive, arity)
    return pset


def evolve(pset, recorder, size, generations, seed=0, history=None, error=None):
    from deap import algorithms, base, tools

    class Error(base.Fitness):
        weights = (-1.0,)

    class Individual(gp.PrimitiveTree):
        def __init__(self, nodes):
            super().__init__(nodes)
            self.fitness = Error()

    def mean_error(individual):
        function = gp.compile(individual, pset)
        return np.mean([abs(function(*x) - y) for x, y in zip(X[:12].tolist(), Y, strict=False)])

    random.seed(seed)
    box = base.Toolbox()
    box.register("evaluate", lambda each: ((error or mean_error)(each),))
    box.register("select", tools.selTournament, tournsize=4)
    box.register("mate", gp.cxOnePoint)
    box.register("mutate", gp.mutUniform, expr=partial(gp.genFull, min_=0, max_=2), pset=pset)
    population = [Individual(gp.genHalfAndHalf(pset, 1, 3)) for _ in range(size)]
    if history:
        box.decorate("mate", history.decorator)
        box.decorate("mutate", history.decorator)
        history.update(population)
    return algorithms.eaSimple(population, box, 0.7, 0.2, generations, recorder, verbose=False)[0]


def test_deap_programs_keep_their_values(tmp_path):
    def share(a, b):
        return a / b if b else 0

    more = (protected_division, 2), (share, 2), (operator.neg, 1), (math.cos, 1), (max, 2)
    pset = primitive_set(*more)
    pset.addEphemeralConstant("any", partial(random.uniform, -1, 1))
    pset.addTerminal(2.5, name="k")
    recorder = bbanalysis.Recorder(tmp_path, pset=pset)
    population = evolve(pset, recorder, 1000, 2)
    functions = [gp.compile(each, pset) for each in population]
    theirs = [[function(*x) for x in PROBES.tolist()] for function in functions]
    assert len(theirs) == 1000 and recorder.steps == [0, 1, 2]
    np.testing.assert_allclose(values_after_import(tmp_path), theirs, 1e-9, 1e-12)


def test_deap_lineage_and_blocks_that_go_back(tmp_path):
    from deap import tools

    def log(a):  # which is no logarithm
        return a * a

    def div(a, b):
        return math.hypot(a, b)

    pset, history = primitive_set((log, 1), (div, 2)), tools.History()
    recorder = bbanalysis.Recorder(tmp_path, pset=pset, history=history, target=TARGET)
    evolve(pset, recorder, 200, 8, seed=1, history=history)
    assert "opaque functions: div." in recorder.notes[-1]
    analysis = analysis_of(tmp_path)
    assert set(analysis.building_blocks["block"]) == TERMS == set(analysis.lineage["block"])
    assert analysis.lineage["complete"].all()
    assert any("own_div(" in block for block in analysis.blocks["block"])
    assert not any("log(" in block for block in analysis.blocks["block"])
    for text, expression in zip(analysis.to_deap(pset), analysis.to_sympy(), strict=True):
        function = gp.compile(gp.PrimitiveTree.from_string(text, pset), pset)
        assert function(2, 3, 5) == expression.subs({"X0": 2, "X1": 3, "X2": 5})


def test_deap_can_mutate_a_constant_block(tmp_path):
    pset = primitive_set()
    bbanalysis.Recorder(tmp_path, pset=pset).record(0, ["2.5"] * 4)
    (text,) = analysis_of(tmp_path).to_deap(pset)
    tree = gp.PrimitiveTree.from_string(text, pset)
    assert gp.compile(tree, pset)(2, 3, 5) == 1
    random.seed(0)
    assert gp.mutUniform(tree, partial(gp.genFull, min_=1, max_=1), pset)[0].height >= 1


def test_deap_still_logs_its_own_statistics(tmp_path):
    from deap import algorithms, base, tools

    class Individual(gp.PrimitiveTree):
        fitness = type("Error", (base.Fitness,), {"weights": (-1.0,)})((1.0,))

    pset, stats = primitive_set(), tools.MultiStatistics(size=tools.Statistics(len))
    stats.register("most", max)
    box, recorder = base.Toolbox(), bbanalysis.Recorder(tmp_path, stats=stats)
    box.register("evaluate", len)
    population = [Individual.from_string("mul(ARG0, ARG1)", pset)]
    _, log = algorithms.eaSimple(population, box, 0, 0, 0, recorder, verbose=False)
    assert log.header[-1] == "size" and log.chapters["size"].select("most") == [3]
    assert recorder.steps == [0]


def test_a_boolean_deap_run(tmp_path):
    def if_then_else(test, then, otherwise):
        return then if test else otherwise

    def mistakes(individual):
        function = gp.compile(individual, pset)
        return sum(bool(function(*bits)) != bits[2 - bits[0]] for bits in CUBE)

    pset = gp.PrimitiveSet("mux", 3, "IN")
    for each in [(operator.and_, 2), (operator.or_, 2), (operator.not_, 1), (if_then_else, 3)]:
        pset.addPrimitive(*each)
    pset.addTerminal(1)
    recorder = bbanalysis.Recorder(tmp_path, pset=pset, target="if_then_else(IN0, IN1, IN2)")
    population = evolve(pset, recorder, 200, 6, error=mistakes)
    analysis = analysis_of(tmp_path)
    solutions = sum(each.fitness.values[0] == 0 for each in population)
    assert analysis.generations["solutions"].iloc[-1] == solutions > 0
    assert {"and_(IN0, IN1)", "and_(not_(IN0), IN2)"} <= set(analysis.to_deap(pset))


def test_random_fitness_makes_no_building_block(tmp_path):
    pset = primitive_set()
    for seed in range(3):
        recorder = bbanalysis.Recorder(tmp_path, run=seed, pset=pset, target=TARGET)
        evolve(pset, recorder, 120, 8, seed, error=lambda each: random.random())
    blocks = analysis_of(tmp_path).blocks
    assert (blocks["correct"] & (blocks["final_frequency"] > 12)).any()
    assert not blocks["building_block"].any()


def test_gplearn_programs_keep_their_values(tmp_path):
    names = [
        "add",
        "sub",
        "mul",
        "div",
        "sqrt",
        "log",
        "abs",
        "neg",
        "inv",
        "max",
        "min",
        "sin",
        "cos",
        "tan",
    ]
    model = genetic.SymbolicRegressor(
        generations=2, function_set=names, init_depth=(2, 4), random_state=0
    ).fit(X, Y)
    imported = bbanalysis.import_estimator(model, tmp_path)
    theirs = [each.execute(PROBES) for each in model._programs[-1]]
    assert len(theirs) == 1000 and "its ancestors" in imported.notes[0]
    np.testing.assert_allclose(values_after_import(tmp_path), theirs, 1e-9, 1e-12)
    assert find_runs(tmp_path)[0].snapshot(0)["numerosity"].sum() == pytest.approx(1000, abs=60)


def test_gplearn_is_recorded_whole_and_learns_the_same(tmp_path):
    options = {"population_size": 200, "generations": 6, "const_range": None, "random_state": 1}
    options["init_depth"] = 2, 3
    plain = genetic.SymbolicRegressor(stopping_criteria=1e-9, **options).fit(X, Y)
    model = genetic.SymbolicRegressor(stopping_criteria=1e-9, **options)
    bbanalysis.Recorder(tmp_path / "whole").fit(model, X, Y)
    assert list(map(str, model._programs[-1])) == list(map(str, plain._programs[-1]))
    assert model.get_params() == plain.get_params()
    bbanalysis.import_estimator(plain, tmp_path / "kept")
    whole, kept = analysis_of(tmp_path / "whole"), analysis_of(tmp_path / "kept")
    assert set(whole.generations["programs"]) == {200}
    assert set(whole.building_blocks["block"]) == TERMS == set(kept.building_blocks["block"])
    assert set(whole.building_blocks["correct_by"]) == {"data"}
    assert whole.lineage["complete"].all() and not kept.lineage["complete"].any()


def test_operon_programs_keep_their_values(tmp_path):
    operon = pytest.importorskip("pyoperon.sklearn")
    symbols = "add,sub,mul,div,aq,square,sin,tanh,abs,sqrtabs,logabs,fmin,fmax,constant,variable"
    model = operon.SymbolicRegressor(
        allowed_symbols=symbols, generations=3, population_size=1000, max_length=15, random_state=0
    ).fit(X, Y)
    bbanalysis.import_estimator(model, tmp_path, target=TARGET)
    points = X[:8].astype(np.float32)
    theirs = [model.evaluate_model(each.Genotype, points) for each in model.individuals_[:1000]]
    # Operon computes in single precision.
    np.testing.assert_allclose(values_after_import(tmp_path, points * 1.0), theirs, 2e-3, 1e-4)
    assert set(analysis_of(tmp_path).building_blocks["block"]) == TERMS
