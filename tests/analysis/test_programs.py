"""Programs as text: their terms, their verdicts, their patterns, and tables of them."""

import json
import random
import re

import numpy as np
import pandas as pd
import pytest
import sympy

import bbanalysis
import xcsgp
from bbanalysis.counting.programs import TermSplitter
from bbanalysis.programs.trees import Reader
from bbanalysis.spaces.term_space import TermSpace, sample
from xcsgp.language import InputRange
from xcsgp.rundir import find_runs

TARGET = "X0*X1 + X2^2 - X3"
COLUMNS = sample([InputRange.between(f"X{k}", -2.0, 2.0) for k in range(4)])


def blocks_of(program):
    return [block.text for block in TermSplitter(TermSpace(COLUMNS)).split(program)]


def random_program(rng, depth, names=("add", "sub", "mul")):
    if not depth or rng.random() < 0.15:
        return rng.choice(["X0", "X1", "X2", "X3", "0.1", "-2", "0.3"])
    name = rng.choice(names)
    operands = [random_program(rng, depth - 1, names) for _ in range(1 + (name != "sin"))]
    return f"{name}({', '.join(operands)})"


def analysis_of(folder, **options):
    return bbanalysis.analyze(folder, jobs=1, **{"formats": ()} | options)


def recorded(folder, generations, **options):
    recorder = bbanalysis.Recorder(folder, **options)
    for step, programs in enumerate(generations):
        recorder.record(step, programs)
    return folder


@pytest.mark.parametrize(
    ("program", "blocks"),
    [
        ("3*X0*X1", ["X0*X1"]),
        ("(X1 + 0)*X0", ["X0*X1"]),
        ("sub(mul(ARG0, add(x0, 1)), X0)", ["X0^2"]),
        ("0.1*X0 + 0.2*X0 - 0.3*X0 + 7", ["1"]),
        ("X0 - X0", []),
        ("pdiv(X0*X1, X1) + X2/(2*X3)", ["X0", "X2/X3"]),
        ("X0/(X1 - X1)", ["1"]),
        ("X0/(2*X2 + 2*X1)", ["X0/(X1 + X2)"]),
        ("2*sin(1.001*X0) + sin(0.998*X0)", ["sin(X0)"]),
        ("sin(X0) + sin(-X0) + X1", ["X1"]),
        ("mine(X1 + X0) + mine(X0 + X1) + yours(X0)", ["mine(X0 + X1)", "yours(X0)"]),
        ("-X0^2 + 2^-1*X1", ["X0^2", "X1"]),
    ],
)
def test_blocks(program, blocks):
    assert sorted(blocks_of(program)) == sorted(blocks)


def test_terms_are_those_of_sympys_plain_expansion():
    rng, space = random.Random(0), TermSpace(COLUMNS)
    for _ in range(150):
        program = random_program(rng, 3)
        expected = sympy.expand(bbanalysis.to_sympy(f"0 + {program}")).as_coefficients_dict()
        found = {bbanalysis.to_sympy(f"0 + {t.text}"): c for t, c in space.terms(program)}
        assert found == pytest.approx({m: float(c) for m, c in expected.items() if c}), program


def test_what_is_printed_parses_back_whatever_came_before():
    rng, splitter = random.Random(1), TermSplitter(TermSpace(COLUMNS))
    for _ in range(150):
        program = random_program(rng, 5, ("add", "sub", "mul", "pdiv", "sin"))
        text = Reader().read(program).text
        assert Reader().read(text).text == text
        assert np.array_equal(*map(splitter.space.values, (text, program)), equal_nan=True)
        blocks = [block.text for block in splitter.split(program)]
        assert sorted(blocks) == sorted(blocks_of(program))
        assert all(len(splitter.split(block)) for block in blocks)


def test_remembered_brackets_change_no_reading(monkeypatch):
    def readings(longest):
        monkeypatch.setattr("bbanalysis.programs.trees._LONG", longest)
        reader, found = Reader(), []
        for text in texts:
            try:
                found.append(reader.read(text).text)
            except xcsgp.InputError as error:
                found.append(str(error))
        return found

    rng = random.Random(2)
    texts = [random_program(rng, 4, ("add", "sub", "mul", "pdiv", "sin")) for _ in range(100)]
    texts += [Reader().read(text).text for text in texts]
    bits = ["-", "-2", "^", "(", ")", ",", "(X0)", " AND ", "NOT ", "or(X0, X1)", "max", " ", ""]
    for text in texts * 5:
        place = rng.randrange(len(text))
        texts.append(text[:place] + rng.choice(bits) + text[place + rng.randrange(2) :])
    texts += ["NOT(X0 + 1) > 2", "X0 AND (X1 OR X2)", "and(X0, X1) OR not(X1) > 1", "(X0)(X1)"]
    assert readings(0) == readings(8) == readings(10**9)


def test_an_expansion_that_would_explode_is_known_by_its_values():
    factors = [f"(X0 + {k}*X1 + X2^{k} + sin({k}*X3) + 1)" for k in range(1, 9)]
    splitter = TermSplitter(TermSpace(COLUMNS))
    first, second = (splitter.split(f"{c}*({'*'.join(factors)}) + X1") for c in (2, -5))
    assert len(first) < 200 and {b.key for b in first} == {b.key for b in second}
    (one,), (other,) = splitter.split("sin(X0)*cos(X0)"), splitter.split("sin(2*X0)")
    assert one.key == other.key


def test_a_sum_over_named_columns():
    rng = np.random.default_rng(0)
    columns = {name: rng.uniform(1, 9, 50) for name in ("age", "body mass", "x1", "pi")}
    space = TermSpace(columns, labels=columns["age"] * columns["x1"])
    terms = space.terms("3*age*(x1 - `body mass`) + 2*[age > 5] + log(`pi`)")
    expected = {"x1*age": 3, "age*`body mass`": -3, "(age > 5)": 2, "log(`pi`)": 1}
    assert {term.text: c for term, c in terms} == expected
    assert space.explained(["x1*age"]) == 1 > space.explained(["age"])


@pytest.fixture(scope="module")
def unsolved(tmp_path_factory):
    """X0*X1 spreads, X2^2 is lost after generation 1, and X3 never appears."""
    generations = [
        ["X0", "X1 + X1", "mul(X2, X2)", "X0*X1"] * 5,
        ["3*X1*X0", "X0", "X2*X2 + X0*X1", "X1"] * 5,
        *[["(X1 + 0)*X0", "X0*X1 + 0*X3", "X0*X1 + sin(X1)", "X0*X1 + sin(X1)"] * 5] * 3,
    ]
    folder = recorded(tmp_path_factory.mktemp("programs") / "run", generations, target=TARGET)
    return analysis_of(folder, formats=("svg",))


def test_a_target_judges_terms_and_tells_why_a_run_failed(unsolved):
    blocks = unsolved.blocks.set_index("block")
    assert blocks.index[blocks["correct"]].tolist() == ["X0*X1", "X2^2"]
    assert blocks.index[blocks["building_block"]].tolist() == ["X0*X1"]
    assert set(blocks["action"]) == {0}
    assert unsolved.runs[0].total_coverage["coverage"].tolist() == pytest.approx(
        [2 / 3, 2 / 3, 1 / 3, 1 / 3, 1 / 3]
    )
    mistakes = unsolved.mistakes.set_index("term")
    assert mistakes["history"].to_dict() == {
        "X0*X1": "present",
        "X2^2": "appeared and was lost",
        "X3": "never appeared",
    }
    assert mistakes["last_seen"]["X2^2"] == 1
    assert bbanalysis.load(unsolved.folder).mistakes.equals(unsolved.mistakes)


def test_bloat(unsolved):
    last = unsolved.generations.iloc[-1]
    assert last["written_size"] == (5 + 7 + 6 + 6) / 4
    assert last["canonical_size"] == (3 + 3 + 6 + 6) / 4
    assert (last["distinct_programs"], last["distinct_meanings"]) == (3, 2)
    assert (unsolved.out / "figures/seed-000-bloat.svg").exists()


def test_the_output_speaks_of_programs(unsolved, cli):
    page = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", unsolved.report.read_text("utf-8"))
    plot = cli("plot", unsolved.folder, "--block", "2*x1*x0", "--block", "X3", "--jobs", 1)
    assert plot.exit_code == 0 and "X3 is absent" in plot.output
    for text in (page, plot.output, str(unsolved)):
        assert not re.search(r"(?i)classifier|payoff|\baction|\bsteps?\b", text)
    assert "X2^2 appeared in generation 0, and was lost after generation 1" in page
    with pytest.raises(xcsgp.InputError, match="holds programs"):
        xcsgp.extract_rules(unsolved.folder)


def test_the_report_finds_a_term_and_shows_its_curve(unsolved, visit):
    page = visit(unsolved.report)
    page.evaluate("() => { query.value = 'x0 * x1'; search(); }")
    assert page.locator("#results tr.flagged code").all_text_contents() == ["X0*X1"]
    page.click("#results tr.flagged a")
    detail = page.inner_text("#detail")
    assert "generations" in detail and "contain" not in detail


def test_patterns_in_programs(unsolved):
    parts = {"X0 * _": [5, 10, 20], "sin(_)": [0, 0, 10], "_^2": [5, 5, 0], "ARG1": [10, 15, 20]}
    rows = bbanalysis.plot(unsolved.folder, parts=list(parts), jobs=1).rows
    assert {part: own["frequency"].tolist()[:3] for part, own in rows.groupby("block")} == parts
    with pytest.raises(xcsgp.InputError, match="unknown input 'Y'"):
        bbanalysis.plot(unsolved.folder, parts="Y * _", jobs=1)


def test_patterns_in_conditions(tmp_path, write_run):
    rules = [("X1*X0 > 4", 1), ("X1 > 2 OR (X1 + 1)*X0 < 9", 10), ("X0 + X1 > 4", 100)]
    folder = write_run(tmp_path / "run", [rules])
    rows = bbanalysis.plot(folder, parts=["X0 * _", "_ + _ > 4", "2 < _"], jobs=1).rows
    assert rows.groupby("block", sort=False)["frequency"].sum().tolist() == [11, 100, 10]


def test_data_judges_a_term_by_what_it_explains(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 3)), columns=["a", "b", "c"])
    y = 2 * X.a * X.b + X.c + 5 + rng.normal(0, 0.1, 300)
    programs = ["a*b + c + a + 1", "b*a + c + b^2 + a*sin(b) + 2"] * 5
    analysis = analysis_of(recorded(tmp_path / "run", [programs] * 3, data=(X, y)))
    blocks = analysis.building_blocks.set_index("block")
    assert sorted(blocks.index) == ["1", "a*b", "c"]
    assert set(blocks["certainty"]) == {"estimated"}
    assert blocks["coverage"]["a*b"] == pytest.approx(0.8, abs=0.07)
    assert analysis.runs[0].final_coverage["coverage"] > 0.99


def test_with_neither_a_block_must_spread_and_recur(tmp_path, cli):
    for run in range(3):
        own = f"sin(X{run})"
        later = [f"X0*X1 + {own}"] * 9 + ["X2"]
        recorded(tmp_path / "runs", [["X2"] + ["X3"] * 9, later, later], run=run)
    result = json.loads(cli("analyze", tmp_path / "runs", "--json", "--jobs", 1).stdout)
    assert {row["block"] for row in result["building_blocks"]} == {"X0*X1"}
    assert {row["correct"] for row in result["building_blocks"]} == {None}
    assert "trend and recurrence alone" in result["basis"]
    assert result["deap"] == ["mul(ARG0, ARG1)"]
    assert bbanalysis.load(tmp_path / "runs").to_sympy() == [sympy.prod(sympy.symbols("X0 X1"))]


def test_parts_stand_under_a_division_or_a_function(tmp_path):
    programs = ["X0/(X1 + X2) + sin(X2 + X1)"] * 4
    parts = analysis_of(recorded(tmp_path / "run", [programs])).parts
    assert parts[["part", "blocks"]].values.tolist() == [["X1 + X2", 2]]


def test_boolean_programs(tmp_path):
    programs = ["or_(and_(A, B), gt(5, sub(1, X0)))", "if_then_else(A, B, False)"] * 3
    folder = recorded(tmp_path / "run", [programs] * 2, target="A AND B", domain={"X0": (-9, 9)})
    analysis = analysis_of(folder)
    assert analysis.blocks.set_index("block")["correct"].to_dict() == {
        "A = 1 AND B = 1": True,
        "X0 > -4": False,
    }
    assert analysis.generations["solutions"].tolist() == [3, 3]
    assert analysis.to_deap() == ["and_(A, B)"]
    assert analysis.runs[0].final_coverage["coverage"] == 1 and analysis.runs[0].missed().empty


def test_the_constants_of_boolean_programs_hint_at_their_domain(tmp_path):
    recorded(tmp_path, [["gt(X0, 0.5)", "lt(50, X1)"]], run=0)
    recorded(tmp_path, [["gt(X0, -0.25)", "lt(70, X1)"]], run=1)
    assert str(find_runs(tmp_path)[0].info.domain) == "X0=0.0..1.0, X1=0..100"
    assert {"X0 > 0.5", "X1 > 50", "X1 > 70"} <= set(analysis_of(tmp_path).blocks["block"])


def test_runs_may_use_different_inputs(tmp_path):
    for run, program in enumerate(["X0*X1", "X0*X1 + X2"]):
        recorded(tmp_path, [[program]], run=run)
    assert analysis_of(tmp_path).recurrence[["block", "runs"]].values.tolist() == [["X0*X1", 2]]


def test_a_huge_program_never_stops_the_rest(tmp_path, cli):
    def wide(n):
        return "X0" if n == 1 else f"add({wide(n // 2)}, {wide(n - n // 2)})"

    deep = ["sin(" * n + "X1" + ")" * n for n in (1000, 199)]
    tower = "(" * 30 + "X0 + 0.3" + ")^8" * 30
    programs = [wide(5001), *deep, "(" * 1000 + "X2" + ")" * 1000, tower, "1e999*X0", "X0*X1"]
    pd.DataFrame({"program": programs}).to_csv(tmp_path / "pop.csv", index=False)
    result = cli("import", tmp_path / "pop.csv", "--out", tmp_path / "run", "--target", TARGET)
    assert result.exit_code == 0 and "Kept whole, since it has more than 5,000" in result.output
    analysis = analysis_of(tmp_path / "run")
    assert {programs[0], programs[1]} <= set(analysis.kept_whole["block"])
    assert {"X0*X1", "X2", programs[2]} <= set(analysis.blocks["block"])


TABLE = """\
run,generation,id,parents,fitness,individual
1,0,0,,"(3.0,)","mul(ARG0, ARG0)"
1,0,1,,"(2.0,)","add(ARG1, half(ARG0))"
1,1,2,0 1,"(0.5,)","mul(ARG0, ARG1)"
1,1,1,,"(2.0,)","add(ARG1, half(ARG0))"
1,2,3,[2],"(0.0,)","add(mul(ARG0, ARG1), mine(ARG1))"
"""


def test_a_table_with_parents(tmp_path, cli):
    (tmp_path / "pop.csv").write_text(TABLE)
    result = cli("import", tmp_path / "pop.csv", "--out", tmp_path / "r", "--primitive", "half=a/2")
    assert "opaque functions: mine." in result.output and "The lowest fitness" in result.output
    (run,) = find_runs(tmp_path / "r")
    assert run.snapshot(1)["condition"].tolist() == ["X0*X1", "X1 + X0/2"]
    (traced,) = bbanalysis.lineage(tmp_path / "r", "x1*x0", jobs=1).runs
    assert (traced.first.born_at, traced.first.made_by, traced.complete) == (1, "crossover", True)
    assert [each.made_by for each in traced.ancestors] == ["initialization"] * 2
    assert bbanalysis.lineage(tmp_path / "r", part="mine(_)", jobs=1).runs[0].found == {
        "mutation": 1
    }


@pytest.mark.parametrize(
    ("program", "ours"),
    [("div(X0, log(X1))", "pdiv(X0, plog(X1))"), ("div(ARG0, log(ARG1))", "X0/log(X1)")],
)
def test_gplearn_is_known_by_its_names(tmp_path, program, ours):
    (tmp_path / "pop.csv").write_text(f'Expression\n"{program}"\n')
    bbanalysis.import_populations(tmp_path / "pop.csv", tmp_path / "run")
    assert find_runs(tmp_path / "run")[0].snapshot()["condition"].tolist() == [ours]


def test_one_column_needs_no_quotes_and_data_may_have_gaps(tmp_path):
    (tmp_path / "pop.csv").write_text(" program \nX0 + X1\n\nmul(ARG0, ARG1)\n")
    rows = [f"n{k};{k * (k % 3)};{k},0;{k % 3}" for k in range(20)]
    (tmp_path / "data.csv").write_text("\n".join(["name;out;a;b", "gap;7;;1", *rows]))
    imported = bbanalysis.import_populations(
        tmp_path / "pop.csv", tmp_path / "run", data=tmp_path / "data.csv", label="out"
    )
    assert "X0 is a, X1 is b." in imported.notes[1] and "20 of the data's 21" in imported.notes[2]
    assert analysis_of(tmp_path / "run").building_blocks["block"].tolist() == ["X0*X1"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("program,fitness\nX0,1\nX0 +,2\n", [], "line 3: cannot read the program"),
        ("program,fitness\nX0,1\nprint('X0'),2\n", [], "line 3: cannot read the program"),
        ("program,fitness\nX0,1\nX1,good\n", [], "good"),
        ("program,fitness\nX0 + X1,1\n", ["--target", "X0 > 1"], "the target is Boolean"),
        ("program,fitness\nX0 > X1,1\n", ["--target", "X0 + 1"], "the target is arithmetic"),
        ("program,fitness\nspeed*2,1\n", ["--target", "sped"], "Did you mean 'speed'"),
        ("program,fitness\nX0*2,1\n", ["--target", "sine(X0)"], "which no program has"),
        ("program,fitness\nX0*2,1\n", ["--target", "X0 - X0"], "has no terms"),
        ("program,fitness\nX0*2,1\n", ["--best", "max"], "'lowest' or the 'highest'"),
        ("program,parents\nX0*2,1\n", [], "no column 'id'"),
        ("condition,action,numerosity\nX0 > 2,1,1\n", ["--best", "lowest"], "are for programs"),
    ],
)
def test_bad_tables(tmp_path, cli, text, options, message):
    (tmp_path / "pop.csv").write_text(text)
    result = cli("import", tmp_path / "pop.csv", "--out", tmp_path / "run", *options)
    assert result.exit_code == 2 and message in result.output
    assert not (tmp_path / "run").exists()


def test_any_loop_may_give_fitness_and_parents(tmp_path):
    recorder = bbanalysis.Recorder(tmp_path, best="highest", primitives={"k": "2"})
    recorder.record(0, ["X0 + 1", "X1", "sin(" * 300 + "k" + ")" * 300], [1, 2, 0])
    recorder.record(1, ["X1", "k*X0*X1", "X0 - X0"], [2, 9, 0], parents=[[1], [0, 1], [0]])
    (traced,) = bbanalysis.lineage(tmp_path, "X0*X1", jobs=1).runs
    assert traced.complete and [each.condition for each in traced.ancestors] == ["X0 + 1", "X1"]
    analysis = analysis_of(tmp_path, identity="form")
    assert analysis.generations["best_fitness"].tolist() == [2, 9]
    assert len(analysis.kept_whole) == 1


def test_a_recorder_never_overwrites_or_mixes(tmp_path):
    folder = recorded(tmp_path / "runs", [["X0*X1"]], target="X0")
    for options, message in [
        ({"target": "X0"}, "run=NUMBER"),
        ({"target": "X0", "run": 0}, "already exists"),
        ({"target": "X1", "run": 1}, "another problem"),
    ]:
        with pytest.raises(xcsgp.InputError, match=message):
            recorded(folder, [["X0*X1"]], **options)
    recorder = bbanalysis.Recorder(tmp_path / "more")
    recorder.record(3, ["X0 + 1"])
    recorder.record(4, ["X0*late"])
    with pytest.raises(xcsgp.InputError, match="from 5"):
        recorder.record(4, ["X0"])
    with pytest.raises(xcsgp.InputError, match="holds None"):
        recorder.record(5, ["X0", None])
    assert "X0*late" in set(analysis_of(tmp_path / "more").blocks["block"])
