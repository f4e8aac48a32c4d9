"""Record a run of genetic programming from Python.

`Recorder` and `import_estimator` take `target`, `data` and `domain`. `Recorder.fit` takes a
regressor's own rows for its data, unless it has a target. Give `run=0`, `run=1` and so on to put
several runs in one folder. `Recorder.notes` and `import_estimator(...).notes` say what was assumed.

Of a fitted gplearn estimator, each ancestor counts as its share of the last generation's ancestry:
a child passes half of its count to each of two parents. Counts are rounded, and are at least 1. Its
curves show what the last generation came from, and not what else was tried.
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from bbanalysis.importers import gp_tools
from bbanalysis.importers.importing import Imported
from bbanalysis.importers.population_file import MAX_COUNT, PopulationError
from bbanalysis.importers.program_problem import Problem, Settled, read_data
from bbanalysis.importers.program_run import ProgramRun, check_best, describe
from bbanalysis.importers.program_text import Program, Translator
from bbanalysis.programs.primitives import meaning_of, meanings_in
from xcsgp.errors import ConditionError, RunFolderError
from xcsgp.experiments.workers.collector import without_cycle_collection
from xcsgp.language.domain import GivenRanges
from xcsgp.rundir import Run, RunInfo, claim_folder
from xcsgp.rundir.schema import RUN_FILE


class Recorder:
    """Writes the generations of DEAP, gplearn or any other loop as a run folder.

    `target` is a formula, and `data` a pair (X, y); either judges the blocks. With a number as
    `run`, the run joins any others in `out`. DEAP's `pset` tells what its primitives mean, and its
    `history` gives lineage. `primitives` gives meanings by name, as in {"half": "a/2"}. `best` is
    the "lowest" or the "highest" fitness, if the individuals do not say.

    DEAP's algorithms take a recorder as their `stats`, and log the `stats` that it was given.
    """

    def __init__(
        self,
        out: Path | str,
        *,
        run: int | None = None,
        target: str | None = None,
        data: Any = None,
        domain: GivenRanges = (),
        pset: Any = None,
        history: Any = None,
        stats: Any = None,
        primitives: Mapping[str, str | None] | None = None,
        best: str | None = None,
    ) -> None:
        if run is not None and not (isinstance(run, Integral) and run >= 0):
            raise PopulationError(f"run must be a whole number from 0, not {run!r}")
        self.out, self.steps = Path(out), list[int]()
        self._stats, self.fields = stats, stats.fields if stats else []  # for DEAP's logbook
        self._seed, self._history, self._best = run, history, check_best(best)
        self._problem = Problem(target, read_data(data), domain, pset.arguments if pset else ())
        self._primitives = {**(meanings_in(pset) if pset else {}), **(primitives or {})}
        self._translator = Translator(self._primitives)
        self._origin, self._settings = "a loop of your own", dict[str, bool]()
        self._run: ProgramRun | None = None
        self._settled: Settled | None = None
        self._last: dict[int, tuple[int, str]] = {}  # by place: the id of its birth, and its text
        self._founders: dict[int, Program] = {}  # a first generation that came without parents
        self._remembered: dict[int, int] = {}  # the id of each birth in DEAP's history

    @property
    def notes(self) -> list[str]:
        """What was assumed, and where the meaning could not be kept."""
        return [*(self._settled.notes if self._settled else ()), *self._translator.notes()]

    def record(
        self,
        generation: int,
        individuals: Iterable[Any],
        fitness: Iterable[float] | None = None,
        parents: Iterable[Sequence[int]] | None = None,
    ) -> None:
        """Save a generation. An individual is DEAP's or gplearn's, or prints as a program.

        `parents` has, for each, the places of its parents in the generation recorded before.
        """
        if isinstance(individuals, str):
            raise PopulationError("record takes a list of individuals, and not one text")
        individuals = list(individuals)
        self._record(generation, dict(enumerate(individuals)), fitness, parents)

    def compile(self, population: Sequence[Any]) -> dict[str, Any]:
        """Record the next generation, as DEAP's algorithms ask of their `stats`."""
        self.record(self.steps[-1] + 1 if self.steps else 0, population)
        return dict(self._stats.compile(population)) if self._stats else {}

    def fit(self, model: Any, X: Any, y: Any, **arguments: Any) -> Any:
        """Fit a gplearn estimator a generation at a time, so that each is recorded whole."""
        if gp_tools.tool_of(model) != "gplearn":
            raise PopulationError("fit takes a gplearn estimator; import_estimator takes Operon's")
        own = model.get_params()
        if self._problem.table is None and self._problem.target is None and _is_regressor(model):
            self._problem = replace(self._problem, table=read_data((X, y)))
        try:
            for generation in range(own["generations"]):
                model.set_params(generations=generation + 1, warm_start=generation > 0)
                self.record(generation, model.fit(X, y, **arguments)._programs[-1])
                sign = 1 if model._metric.greater_is_better else -1
                if sign * model.run_details_["best_fitness"][-1] >= sign * model.stopping_criteria:
                    break
        finally:
            model.set_params(generations=own["generations"], warm_start=own["warm_start"])
        return model

    @without_cycle_collection()
    def _record(
        self,
        step: int,
        individuals: Mapping[int, Any],
        fitness: Iterable[float] | None = None,
        parents: Iterable[Sequence[int]] | None = None,
        copies: Sequence[int] | None = None,
    ) -> None:
        least = self.steps[-1] + 1 if self.steps else 0
        if not (isinstance(step, Integral) and least <= step <= MAX_COUNT):
            raise PopulationError(
                f"the generation must be a whole number from {least}, not {step!r}"
            )
        if not (members := list(individuals.values())):
            raise PopulationError(f"generation {step} has no individuals")
        if any(each is None for each in members):
            raise PopulationError(
                f"generation {step} holds None; if gplearn dropped programs, use import_estimator"
            )
        if gp_tools.tool_of(members[0]) == "gplearn":
            self._meet_gplearn(members[0])
            if parents is None and step == least:
                parents = map(gp_tools.gplearn_parents, members)
        self._origin = gp_tools.tool_of(members[0]) or self._origin
        values, bests = zip(*map(gp_tools.fitness_of, members), strict=True)
        listed = None if parents is None else list(parents)
        merits = list(values if fitness is None else fitness)
        for name, given in (("fitness", merits), ("parents", listed)):
            if given is not None and len(given) != len(members):
                raise PopulationError(
                    f"there are {len(members)} individuals, but {len(given)} {name}"
                )
        try:
            merits = [float(each[0] if isinstance(each, tuple) else each) for each in merits]
        except (TypeError, ValueError):
            raise PopulationError(f"generation {step}: each fitness must be a number") from None
        programs = [self._program(each, step, place) for place, each in individuals.items()]
        births = self._new_in_history(step)
        run = self._opened(self._best or bests[0] or (None if fitness is None else "lowest"))
        for number, program in births:
            known = self._remembered
            named = self._history.genealogy_tree[number]
            known[number] = run.born(
                step, program, [known[each] for each in named if each in known]
            )
        placed = dict(zip(individuals, programs, strict=True))
        if listed is not None:
            if self._founders:
                self._note_births(run, self.steps[0], self._founders, [()] * len(self._founders))
            self._note_births(run, step, placed, listed)
        self._founders = placed if listed is None and not self.steps else {}
        run.write(int(step), programs, merits, copies or [1] * len(programs))
        self.steps.append(int(step))

    def _program(self, individual: Any, step: int, place: int) -> Program:
        if isinstance(individual, Program):
            return individual
        if self._origin == "gplearn":
            return gp_tools.of_gplearn(individual, self._translator)
        try:
            return self._translator.of_text(str(individual))
        except ConditionError as error:
            raise PopulationError(f"generation {step}, individual {place}: {error}") from None

    def _meet_gplearn(self, program: Any) -> None:
        if self._run is None:
            meanings = {f.name: meaning_of(f.function, f.arity) for f in program.function_set}
            self._translator = Translator(meanings | self._primitives)
            names = program.feature_names
            order = [f"X{k}" for k in range(program.n_features)] if names is None else list(names)
            self._problem = replace(self._problem, order=order)

    def _new_in_history(self, step: int) -> list[tuple[int, Program]]:
        if self._history is None:
            return []
        kept = self._history.genealogy_history
        numbers = range(len(self._remembered) + 1, self._history.genealogy_index + 1)
        return [(number, self._program(kept[number], step, number)) for number in numbers]

    def _note_births(
        self, run: ProgramRun, step: int, programs: dict[int, Program], parents: list[Sequence[int]]
    ) -> None:
        last, self._last = self._last, {}
        for (place, program), places in zip(programs.items(), parents, strict=True):
            known = [last.get(each) or (run.stranger(), "") for each in places]
            is_a_copy = len(known) == 1 and known[0][1] == program.text
            ids = [number for number, _ in known]
            self._last[place] = ids[0] if is_a_copy else run.born(step, program, ids), program.text

    def _opened(self, best: str | None) -> ProgramRun:
        """Make the run's folder, or bring it up to date with new inputs and primitives."""
        translator, run = self._translator, self._run
        if run is None:
            self._settled = settled = self._problem.settle(translator, translator.are_conditions)
            info = describe(self._origin, settled, translator, best, **self._settings)
            info = info.model_copy(update={"seed": int(self._seed or 0)})
            self._run = run = ProgramRun(self._folder_for(info), info, settled, translator)
        info = run.writer.info
        if not translator.reader.inputs <= {*info.domain.names}:
            self._settled = self._problem.settle(translator, not info.settings["arithmetic"])
            run.writer.amend({"inputs": self._settled.inputs})
        if translator.opaque != info.settings["opaque"]:
            run.writer.amend({"settings": info.settings | {"opaque": translator.opaque}})
        if translator.left_out:
            warnings.warn("some programs are no conditions, and are left out", stacklevel=5)
        return run

    def _folder_for(self, info: RunInfo) -> Path:
        others = sorted(self.out.glob(f"seed-*/{RUN_FILE}"))
        if not others:
            return claim_folder(self.out, "recorded")
        if self._seed is None:
            raise RunFolderError(
                f"{self.out} already holds runs, which are never overwritten; name a new folder, "
                "or add this one to them with run=NUMBER"
            )
        if _problem_of(Run.open(others[0].parent).info) != _problem_of(info):
            raise RunFolderError(
                f"the runs in {self.out} are of another problem; name a new folder"
            )
        return self.out


def import_estimator(
    model: Any,
    out: Path | str,
    *,
    run: int | None = None,
    target: str | None = None,
    data: Any = None,
    domain: GivenRanges = (),
) -> Imported:
    """Write what a fitted gplearn or Operon estimator still holds as a run folder.

    Operon holds its last population. gplearn holds that and its ancestors; `Recorder.fit` records
    its whole generations. The options are those of `Recorder`.
    """
    tool = gp_tools.tool_of(model)
    if tool not in ("gplearn", "Operon") or not hasattr(model, "fit"):
        raise PopulationError(
            f"expected a gplearn or Operon estimator, not a {type(model).__name__}"
        )
    if not hasattr(model, "_programs" if tool == "gplearn" else "individuals_"):
        raise PopulationError("the estimator is not fitted; call its fit first")
    recorder = Recorder(out, run=run, target=target, data=data, domain=domain)
    notes = []
    if tool == "Operon":
        recorder._origin, recorder._settings = tool, {"rescaled": bool(model.add_model_scale_term)}
        order = list(gp_tools.operon_inputs(model).values())
        recorder._problem = replace(recorder._problem, order=order)
        programs, fitness = zip(*gp_tools.of_operon(model, recorder._translator), strict=True)
        recorder.record(model.stats_["generations"], programs, fitness)
        notes.append(
            "Operon keeps only its last population, so there are no trends and no lineage."
        )
    else:
        generations = [each for each in model._programs if each is not None]
        is_partial = recorder._settings["ancestors_only"] = any(None in g for g in generations)
        first = len(model._programs) - len(generations)
        shares = gp_tools.ancestry_shares(generations)
        for step, (generation, copies) in enumerate(zip(generations, shares, strict=True), first):
            kept = {place: each for place, each in enumerate(generation) if each is not None}
            recorder._record(step, kept, copies=[copies[place] for place in kept])
        if first or is_partial:
            notes.append(
                f"gplearn kept only its last generation{'' if first else ' and its ancestors'}. "
                "Recorder(out).fit(model, X, y) records every generation whole."
            )
    return Imported(Path(out), recorder.steps, notes + recorder.notes)


def _is_regressor(model: Any) -> bool:
    return hasattr(model, "predict") and not hasattr(model, "predict_proba")


def _problem_of(info: RunInfo) -> tuple[Any, ...]:
    return info.population, info.target, *map(info.settings.get, ("arithmetic", "has_data"))
