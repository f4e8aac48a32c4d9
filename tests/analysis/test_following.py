"""`plot`, `lineage` and `load`."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bbanalysis
import xcsgp
from bbanalysis.choosing import plotting, tracing
from bbanalysis.counting.of_a_folder import splitter_of
from bbanalysis.explaining import origins
from bbanalysis.following.ancestry import trace, traced_before
from bbanalysis.following.frequencies import count_chosen, wanted_in
from bbanalysis.output.contents import births_path
from xcsgp.language import matches, parse, to_text
from xcsgp.language.syntax import comparisons_in
from xcsgp.rundir import Run

GROUP = ["seed", "step", "action", "payoff"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    return bbanalysis.study(out=folder, runs=2, problems=1500, snapshot_every=500, jobs=1)


def totals(plot):
    return plot.rows.groupby("block", sort=False)["frequency"].sum().tolist()


def test_plot_agrees_with_a_count_straight_from_the_snapshots(study, cli):
    runs = xcsgp.find_runs(study.folder)
    columns = runs[0].info.domain.columns(runs[0].info.domain.points())
    typed = ["NOT(3 >= X1)", "0 < 1", "X0*X0 > 30"]
    wanted, expected = {matches(parse(t), columns, 100).tobytes(): t for t in typed}, Counter()
    for run in runs:
        for step in run.steps():
            for rule in run.snapshot(step).itertuples():
                blocks = (
                    bbanalysis.canonical.Canonicalizer(run.info.inputs).form(rule.condition).blocks
                )
                payoff = "high" if rule.prediction > 500 else "low"
                for points in {matches(parse(b), columns, 100).tobytes() for b in blocks} & set(
                    wanted
                ):
                    expected[wanted[points], run.seed, step, rule.action, payoff] += rule.numerosity
    printed = json.loads(cli("plot", study.folder, "--block", *typed, "--jobs=1", "--json").stdout)
    found = {tuple(row[k] for k in ["block", *GROUP]): row["frequency"] for row in printed["rows"]}
    assert len(found) == 3 * 2 * 3 * 4 and {key[0] for key in expected} == set(typed)
    assert found == {key: expected[key] for key in found}
    assert (
        pd.read_csv(printed["figure"].replace(".svg", ".csv")).to_dict("records") == printed["rows"]
    )


def test_plot_takes_its_counts_from_an_analysis_only_while_that_is_current(
    study, tmp_path, monkeypatch
):
    folder, read = shutil.copytree(study.folder, tmp_path / "copy"), []
    real = Run.snapshot_arrays
    monkeypatch.setattr(Run, "snapshot_arrays", lambda *both: read.append(1) or real(*both))

    def plotted(*blocks):
        read.clear()
        return bbanalysis.plot(folder, ["X1 > 3", "3 < X1", *blocks], jobs=1).rows, bool(read)

    rows, is_counted = plotted()
    assert rows["frequency"].any() and not is_counted
    assert plotted("X0 = 3 AND X1 != 2 AND X1 != 7")[1]  # an absent block needs its neighbours
    whole = (table := folder / "analysis/frequencies.csv").read_text()
    table.write_text(whole.replace("X1 > 3", "X1 > 2"))
    afresh, is_counted = plotted()
    assert is_counted and afresh.equals(rows)
    table.write_text(whole)
    assert not plotted()[1]
    first, second = (run.snapshot_path(500) for run in xcsgp.find_runs(folder))
    shutil.copy(second, first)
    assert plotted()[1]
    bbanalysis.analyze(folder, identity="form", formats=(), jobs=1)
    assert plotted()[1]


PARTS = ["X0 + X1", "X1", "X0*X1", "3*X0", "X0 - 1", "X0*X0 - 2*X1"]


def test_plot_takes_parts_from_an_analysis_only_while_that_is_current(study, tmp_path, monkeypatch):
    folder, afresh = shutil.copytree(study.folder, tmp_path / "copy"), []
    monkeypatch.setattr(plotting, "count_chosen", lambda *a: afresh.append(1) or count_chosen(*a))

    def plotted(*parts):
        afresh.clear()
        return bbanalysis.plot(folder, "X1 > 3", parts=parts, jobs=1).rows, bool(afresh)

    parts = [*PARTS, "X0 > 4", "NOT(X0*X0 > 20)", "X0 < 20", "X0 + X1 != 3"]
    rows, is_counted = plotted(*parts)
    assert set(rows["block"][rows["frequency"] > 0]) >= set(parts[:-1]) and not is_counted
    assert plotted("X0/X1")[1] and plotted("X0 * _")[1]
    saved = folder / "analysis/saved/seed-001-comparisons.npz"
    saved.write_bytes(saved.read_bytes()[:-9])
    counted, is_counted = plotted(*parts)
    assert is_counted and counted.equals(rows)


@pytest.mark.parametrize(
    ("other", "is_saved"),
    [
        ("TRUE", True),
        ("NOT(X0 + X1 > 4 AND X1 > 1)", True),
        ("abs(X0 + X1) > 4", False),
        (f"{10**15}*{10**15}*(X0 + X1) > 4", False),
    ],
)
def test_parts_are_saved_only_if_every_condition_can_be(other, is_saved, tmp_path, write_run):
    write_run(tmp_path, [[], [("X0 + X1 <= 4", 1), (other, 2)]])
    before = bbanalysis.plot(tmp_path, parts=["X0 + X1", "X0 + X1 < 5"], jobs=1)
    out = bbanalysis.analyze(tmp_path, formats=(), jobs=1).out
    assert (out / "saved/seed-000-comparisons.npz").exists() == is_saved
    after = bbanalysis.plot(tmp_path, parts=["X0 + X1", "X0 + X1 < 5"], jobs=1)
    assert after.rows.equals(before.rows) and totals(after)[0] == 1 + 2 * (other != "TRUE")


def test_lineage_takes_the_births_blocks_from_an_analysis_only_while_that_is_current(
    study, tmp_path, monkeypatch
):
    folder, afresh = shutil.copytree(study.folder, tmp_path / "copy"), []
    monkeypatch.setattr(tracing, "trace", lambda run, *a: afresh.append(run.seed) or trace(run, *a))

    def seeds_split_again(block="X1 > 3"):
        afresh.clear()
        found = bbanalysis.lineage(folder, block, jobs=1).runs
        assert found == [trace(run, [block], [], 3) for run in xcsgp.find_runs(folder)]
        return afresh

    absent, several = "X0 = 3 AND X1 != 2 AND X1 != 7", "X0 < 2 OR X1 > 7"
    for block in *study.lineage["block"][:3], "0 < 1", "X0 > 20", absent, several:
        assert seeds_split_again(block) == []
    saved = folder / "analysis/saved/seed-001-births.npz"
    whole = saved.read_bytes()
    for damaged in whole[:-9], whole[:500] + bytes([whole[500] ^ 1]) + whole[501:]:
        saved.write_bytes(damaged)
        assert seeds_split_again() == [1]
    saved.write_bytes(whole)
    shutil.copy(folder / "seed-001/lineage.npz", folder / "seed-000")
    assert seeds_split_again() == [0]
    bbanalysis.analyze(folder, identity="form", formats=(), jobs=1)
    assert seeds_split_again() == [0, 1]


@pytest.mark.parametrize(
    ("source", "settings"),
    [("maze4", {"problems": 60}), ("X0 > 40", {"problems": 300, "domain": "0..2999"})],
)
def test_saved_births_of_other_spaces_give_the_same_ancestry(source, settings, tmp_path):
    (ours,) = bbanalysis.analyze(xcsgp.run(source, out=tmp_path, **settings).out, formats=()).runs
    for block in ours.building_blocks["block"][:3]:
        saved = traced_before(births_path(tmp_path / "analysis", ours.run), ours.run, block, 3)
        assert saved == trace(ours.run, [block], [], 3)
    assert saved.first


def test_a_question_that_the_analysis_answers_imports_only_what_it_needs(study, tmp_path):
    script = "import sys, bbanalysis; bbanalysis.{}(sys.argv[1], 'X1 > 3', out='a.svg')"
    script += "; print(*sys.modules)"
    for call, idle in ("plot", {"sympy", "loky"}), ("lineage", {"pandas", "loky"}):
        command = [sys.executable, "-c", script.format(call), study.folder]
        (here := tmp_path / call).mkdir()
        assert not idle & set(subprocess.check_output(command, cwd=here, text=True).split())


@pytest.mark.parametrize("part", PARTS)
def test_arithmetic_is_found_in_printed_text_as_it_is_in_the_tree(part, study):
    run = study.runs[0].run
    (wanted,), conditions = wanted_in(run, [], [part]), run.snapshot()["condition"][:300]
    texts = {to_text(test) for each in conditions for test in comparisons_in(parse(each))}
    texts |= {f"({part})*X0 > 2", f"2 < {part}", f"X0 - ({part}) = X0", "X0 > 1", "X1 - X1 < 3"}
    found = list(map(wanted._is_in, texts))
    assert found == list(map(wanted._is_in_parsed, texts)) and {*found} == {True, False}


@pytest.mark.parametrize("maze", ["maze4", "woods2"])
def test_a_quick_look_at_a_mazes_string_finds_the_block_that_its_words_do(maze, tmp_path):
    (run,) = xcsgp.find_runs(xcsgp.run(maze, problems=40, out=tmp_path, jobs=1).out)
    splitter, strings = splitter_of(run), run.snapshot()["condition"].tolist()[:200]
    strings += [text[::-1] for text in strings]  # of which many match no cell
    blocks = [{block.key for block in splitter.split(text)} for text in strings]
    assert set() in blocks
    for keys in blocks[:20]:
        assert [splitter.may_hold(text, keys) for text in strings] == [b == keys for b in blocks]


def test_the_band_and_the_line_are_scipys(tmp_path, write_run):
    series = np.array([[1, 4, 9], [3, 4, 20], [8, 9, 10]])
    for seed, copies in enumerate(series.tolist()):
        write_run(tmp_path, [[("X0 > 4", n)] for n in copies], seed=seed)
    plot = bbanalysis.plot(tmp_path, "X0 >= 5", action=1, jobs=1)
    high = plot.means[plot.means["payoff"] == "high"]
    interval = stats.t.interval(0.95, 2, series.mean(axis=0), stats.sem(series))
    assert high["high"].tolist() == pytest.approx(interval[1])
    assert high["low"].tolist() == pytest.approx(interval[0].clip(0))
    fit = stats.linregress([1000, 2000, 3000], series.mean(axis=0))
    assert plot.trends[["slope", "intercept"]].values.tolist() == [pytest.approx(fit[:2])]
    each = bbanalysis.plot(tmp_path, "X0 >= 5", each=True, jobs=1).figure().axes[0]
    assert [line.get_ydata().tolist() for line in each.lines[:3]] == series.tolist()


def test_runs_with_other_steps_are_interpolated(tmp_path):
    rows = ["1,100,10", "1,200,20", "1,300,30", "2,150,100", "2,250,200"]
    text = "\n".join(["run,step,numerosity,condition,action", *(f"{row},X0 > 4,1" for row in rows)])
    (tmp_path / "long.csv").write_text(text)
    bbanalysis.import_populations(tmp_path / "long.csv", tmp_path / "out")
    plot = bbanalysis.plot(tmp_path / "out", "X0 > 4", action=1, jobs=1, out=tmp_path / "a.svg")
    assert plot.means[["step", "mean"]].values.tolist() == [[150, 57.5], [200, 85], [250, 112.5]]
    assert plot.trends["slope"].tolist() == [pytest.approx(0.55)]


def test_a_condition_with_or_is_said_to_be_several_blocks(tmp_path, write_run, cli):
    write_run(tmp_path, [[("X0 > 6 OR X1 > 6", 5)]])
    printed = cli("plot", tmp_path, "--block", "X1 > 6 or X0 > 6", "-X0 < -6").stdout
    assert "is 2 blocks" in printed and "-X0 < -6\ngroup" in printed


def test_an_absent_block_gets_zeros_and_its_neighbours(tmp_path, write_run, cli):
    write_run(tmp_path, [[("X0 > 4", 5), ("X1 > 4", 5), ("X0 < 2", 5)]] * 2)
    plot = bbanalysis.plot(tmp_path, "X0 > 5")
    assert totals(plot) == [0] and plot.absent["X0 > 5"][0][:2] == ("X0 > 4", 0.8)
    printed = cli("plot", tmp_path, "--block", "X0 > 5").stdout
    assert "X0 > 5 is absent" in printed and "80.0%  X0 > 4" in printed


def test_on_a_large_domain_equal_means_proved_equal(tmp_path, write_run):
    rules = [("X0^3 > 1000 OR X0*X0 > 100", 1), ("X0 > 10", 2), ("X0 > 11", 4)]
    write_run(tmp_path, [rules], ranges=["0..1000000000"])
    assert totals(bbanalysis.plot(tmp_path, ["X0 >= 11", "X0 > 12"], parts="max(X0, 0) > 11")) == [
        3,
        0,
        4,
    ]


@pytest.mark.parametrize("length", [6, 70])
def test_a_string_and_its_conjunction_are_one_block(length, tmp_path, write_run):
    rest, names = "#" * (length - 3), [f"X{k}" for k in range(length)]
    rules = [(f"01#{rest}", 1), (f"011{rest}", 2), (f"1#1{rest}", 4)]
    write_run(tmp_path, [rules], representation="ternary", names=names, ranges=["0..1"])
    plot = bbanalysis.plot(tmp_path, [f"01#{rest}", "X1 > 0 AND X0 < 1"], parts=["X2 = 1", "X1"])
    assert totals(plot) == [1, 1, 6, 3]


@pytest.mark.parametrize(
    ("part", "holders", "others"),
    [
        (
            "X0 + X1",
            ["4 - X0 < X1", "(X1 + X0)*X0 > 9", "2*X0 + 7 > 20 - 2*X1"],
            ["X0 > X1", "X0 + 2*X1 > 4"],
        ),
        ("X0*X1", ["X1*3*X0 > 4", "X0*(X1 + 1) = 6 or X0 = 1"], ["X0*X0 > X1"]),
        ("X0 + 1", ["(1 + X0)*X1 > 4"], ["X0 > -1", "X0 + 2 > X1"]),
        ("abs(X0 - X1)", ["abs(X1 - X0) < 2"], ["X0 - X1 < 2"]),
        (
            "X0 > 4",
            ["X1 = 1 AND X0*X0 > 20", "NOT(X0 < 5 OR X1 = 1)", "X0 > 4 AND X0 > 6"],
            ["NOT(X0 > 4)"],
        ),
    ],
)
def test_a_part_is_followed_wherever_it_occurs(part, holders, others, tmp_path, write_run):
    write_run(tmp_path, [[*((text, 1) for text in holders), *((text, 100) for text in others)]])
    assert totals(bbanalysis.plot(tmp_path, parts=part)) == [len(holders)]


def test_the_parts_that_recur_in_a_multiplexer_are_its_address_bits(tmp_path):
    parts = bbanalysis.analyze(xcsgp.run("mux6", out=tmp_path, jobs=1).out, formats=()).parts
    assert set(parts["part"][:4]) == {"X0 = 0", "X0 = 1", "X1 = 0", "X1 = 1"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["plot"], "--block"),
        (["plot", "--block", "X0 >"], "the block 'X0 >'"),
        (["plot", "--block", "X7 > 1"], "unknown input 'X7'"),
        (["plot", "--part", "X0 > 1 AND X1 > 1"], "one comparison"),
        (["plot", "--part", "3"], "any input"),
        (["plot", "--block", "X0 > 1", "--action", "5"], "no action '5'"),
        (["plot", "--block", "X0 > 1", "--out", "a.txt"], ".svg, .png or .pdf"),
        (["lineage", "--block", "X0 > 1"], "no record of births"),
        (["lineage", "--block", "X0 > 1", "--seed", "4"], "no run with seed 4"),
    ],
)
def test_bad_questions_exit_2(words, message, tmp_path, write_run, cli):
    result = cli(words[0], write_run(tmp_path, [[("X0 > 4", 1)]]), *words[1:])
    assert (result.exit_code, message in result.stderr) == (2, True), result.output


def test_a_figure_replaces_only_its_own_files(tmp_path, write_run):
    plot = bbanalysis.plot(write_run(tmp_path / "run", [[("X0 > 4", 1)]] * 2), "X0 > 4")
    for name in ("a.svg", "a.pdf", "b.PNG", "a.svg"):
        plot.save(tmp_path / name)
    assert all((tmp_path / name).exists() for name in ("a.svg", "a.pdf", "b.PNG", "a-mean.csv"))
    (tmp_path / "data.csv").write_text("mine")
    with pytest.raises(xcsgp.InputError, match="never overwritten"):
        plot.save(tmp_path / "data.svg")


@pytest.mark.parametrize("source", ["lanzi2007", "mux6", "X0 > 2 AND X1 < 7"])
def test_a_block_is_born_in_the_step_in_which_it_first_appears(source, tmp_path, cli):
    xcsgp.run(source, out=tmp_path, runs=1, problems=260, snapshot_every=1, theta_ga=8, jobs=1)
    first = (
        bbanalysis.analyze(tmp_path, formats=(), jobs=1).blocks.groupby("block")["first_seen"].min()
    )
    (run,), makers = xcsgp.find_runs(tmp_path), set()
    for block, step in (
        first.sort_values().iloc[np.linspace(0, len(first) - 1, 8).astype(int)].items()
    ):
        (found,) = json.loads(cli("lineage", tmp_path, f"--block={block}", "--json").stdout)["runs"]
        assert found["born_at"] == step
        assert (found["made_by"] == "covering") <= (not found["ancestors"])
        for each in found["ancestors"][:4]:
            assert each["condition"] in run.snapshot(each["born_at"])["condition"].tolist()
            assert each["born_at"] <= step
        makers.add(found["made_by"])
    assert "covering" in makers and len(makers) > 1


def test_the_report_sums_up_what_lineage_finds(study, monkeypatch, tmp_path, cli):
    assert len(study.lineage) > 1 and study.lineage["complete"].all()
    for row in study.lineage[:4].itertuples():
        (run,) = bbanalysis.lineage(study.folder, row.block, seed=row.seed).runs
        assert (run.first.born_at, run.first.made_by) == (row.born_at, row.made_by)
        assert sum(run.found.values()) == row.found
    assert (
        f"at {row.born_at:,}: {row.block}"
        in cli("lineage", study.folder, "--block", row.block, "--seed", row.seed).stdout
    )

    monkeypatch.setattr(origins, "MOST_UNSEEN", -1)
    monkeypatch.setattr(origins, "UNSEEN_PER_SEEN", -1)
    traced = bbanalysis.analyze(study.folder, out=tmp_path, formats=(), jobs=1).lineage
    both = traced.merge(study.lineage, on=["seed", "block"])
    assert len(both) == len(study.lineage) and not traced["complete"].any()
    assert (both["born_at_x"] >= both["born_at_y"]).all() and (
        both["found_x"] <= both["found_y"]
    ).all()


def test_the_default_mode_is_seen_before_it_has_the_answer(tmp_path):
    (run,) = bbanalysis.study("X0 + X1 > 4", out=tmp_path, problems=2000, jobs=1).runs
    coverage = run.total_coverage["coverage"]
    assert coverage.iloc[0] < 1 == coverage[1000] and len(coverage) == 13
    assert xcsgp.load_settings("lanzi2007").snapshot_after(0) == 1000
    assert xcsgp.load_settings("X0 > 1", snapshot_every=500).snapshot_after(0) == 500


def test_a_saved_analysis_reopens_whole_without_its_snapshots(study, monkeypatch):
    monkeypatch.setattr(Run, "snapshot_arrays", None)
    for folder in (study.folder, study.out):
        loaded = bbanalysis.load(folder)
        assert (loaded.folder, loaded.out, loaded.options) == (
            study.folder,
            study.out,
            study.options,
        )
    for ours, theirs in zip(loaded.runs, study.runs, strict=True):
        for name in (field.name for field in fields(ours)):
            assert_same(getattr(ours, name), getattr(theirs, name))
    assert loaded.runs[0].diagnosis and loaded.runs[0].trends_figure(1).axes
    pd.testing.assert_frame_equal(loaded.recurrence, study.recurrence)


def assert_same(ours, theirs):
    if isinstance(ours, pd.DataFrame | pd.Series):
        pd.testing.assert_frame_equal(*map(pd.DataFrame, (ours, theirs)), check_exact=True)
    elif isinstance(ours, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_equal(ours, theirs)


def test_load_says_what_is_missing_or_out_of_date(tmp_path):
    xcsgp.run("mux6", out=tmp_path, problems=200, jobs=1)
    with pytest.raises(xcsgp.InputError, match="no saved analysis"):
        bbanalysis.load(tmp_path)
    bbanalysis.analyze(tmp_path, formats=())
    xcsgp.resume(tmp_path, problems=300)
    with pytest.warns(UserWarning, match="gone on"):
        bbanalysis.load(tmp_path)
    (tmp_path / "analysis/saved/seed-000.json").write_text("{")
    with pytest.raises(xcsgp.InputError, match=r"damaged .*seed-000\.json"):
        bbanalysis.load(tmp_path)
