import pytest

import xcsgp
from xcsgp.errors import InputError
from xcsgp.problems import build_problem
from xcsgp.settings import Settings, load_settings, parse_assignments, preset_names
from xcsgp.settings.blocks_file import read_blocks


def test_the_study_has_the_papers_settings():
    s = load_settings()
    assert (s.target, s.mode, s.population_size, s.runs, s.problems, s.snapshot_every) == (
        "X0 + X1 > 4",
        "classic",
        1000,
        10,
        50_000,
        1000,
    )
    assert (s.beta, s.alpha, s.epsilon_0, s.nu, s.theta_ga) == (0.2, 0.1, 10, 5, 25)
    assert (s.crossover_rate, s.mutation_rate, s.theta_del, s.delta, s.theta_sub) == (
        0.8,
        0.04,
        20,
        0.1,
        20,
    )
    assert not s.ga_subsumption and not s.action_set_subsumption and not s.search_effort


WITH_MEMORY = "woods101", "woods102", "maze7", "maze10"


@pytest.mark.parametrize("name", preset_names())
def test_the_papers_presets_are_classic_or_ternary(name):
    settings = load_settings(name)
    assert (settings.kind == "semantic") == (name in ("mux135-reuse", *WITH_MEMORY))
    assert settings.task != "single-step" or build_problem(settings).actions == 2


def test_a_problems_name_is_a_source():
    settings = load_settings("mux135")
    assert (settings.problem, settings.kind) == ("mux135", "ternary")


def test_a_target_is_semantic_and_a_mode_brings_its_defaults():
    assert (load_settings("a > b").kind, load_settings("a > b").runs) == ("semantic", 1)
    assert load_settings("lanzi2007", mode="Semantic") == load_settings("X0 + X1 > 4", runs=10)


def test_options_override_a_file_which_overrides_its_preset(tmp_path):
    path = tmp_path / "mine.TOML"
    path.write_bytes(
        b'\xef\xbb\xbfpreset = "lanzi2007"\r\nRuns = 3\r\nproblems = 1e3\r\ndomain = ["-5..5"]\r\n'
    )
    settings = load_settings(path, runs="4", domain=["X1=0..1"])
    assert (settings.runs, settings.problems, settings.mode) == (4, 1000, "classic")
    assert str(build_problem(settings).domain) == "X0=-5..5, X1=0..1"


def test_listed_settings_read_back(xcsgp_cli, workdir):
    (workdir / "all.toml").write_text(xcsgp_cli("settings", "mux37-layered"))
    assert load_settings("all.toml") == load_settings("mux37-layered")
    assert all(field.description for field in Settings.model_fields.values())


@pytest.mark.parametrize(
    ("source", "changes", "message"),
    [
        ("lanzi2007", {"populaton_size": 5}, "Did you mean 'population_size'"),
        ("lanzi2007", {"N": 5}, "Did you mean 'population_size'"),
        ("lanzi2007", {"mode": "semantik"}, "Did you mean 'semantic'"),
        ("lanzi2007", {"beta": "2"}, "beta cannot be '2'"),
        ("lanzi2007", {"beta": "nan"}, "beta cannot be 'nan'"),
        ("lanzi2007", {"runs": True}, "whole number"),
        ("lanzi2007", {"ga_subsumption": True}, "no subsumption"),
        ("gym:CartPole-v1", {"guidance": True}, "searches for a list of rules"),
        ("lanzi2007", {"reward": "layered"}, "only for the multiplexers"),
        ("lanzi2007", {"representation": "ternary"}, r"inputs in 0\.\.1"),
        ("lanzi2007", {"domain": "9..0"}, "is empty"),
        ("lanzi2007", {"domain": "X2=0..3"}, "unknown input 'X2'"),
        ("lanzi207", {}, "Did you mean 'lanzi2007'"),
        ("X0 + x1 > 4", {}, "unknown input 'x1'"),
        ("a > b", {"inputs": "a,c"}, "unknown input 'b'"),
        ("3 > 2", {}, "no inputs"),
        ("mux6", {"problem": "mux7"}, "3, 6, 11, 20"),
        ("mux6", {"problem": "bits9"}, "constant or random"),
        ("missing.toml", {}, "cannot read missing.toml"),
    ],
)
def test_bad_settings_name_their_cause(source, changes, message):
    with pytest.raises(InputError, match=message):
        build_problem(load_settings(source, **changes))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs = ", "line 1|end of document"),
        ("rums = 3", "Did you mean 'runs'"),
        ("runs = 1\nRUNS = 2", "twice"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=f"bad.toml.*({message})"):
        load_settings(tmp_path / "bad.toml")


def test_blocks_come_from_an_analysis_or_from_lines(tmp_path):
    (tmp_path / "blocks.csv").write_text(
        "seed;Block;Building block\n0;X0 > 4;TRUE\n0;X1 > 0;false\n1;X0 > 4;true\n"
    )
    (tmp_path / "mine.txt").write_text("X0 > 1\n\n X1 < 2 \n")
    assert read_blocks(tmp_path) == ["X0 > 4"]
    assert load_settings("X0 > X1", blocks=tmp_path / "mine.txt").blocks == ("X0 > 1", "X1 < 2")


@pytest.mark.parametrize(
    "written", ["X0,X1,X2", '["X0","X1","X2"]', "['X0', 'X1', 'X2']", "[X0,X1,X2]"]
)
def test_a_list_as_users_write_it(written):
    changes = parse_assignments([f"inputs={written}"])
    assert load_settings("X0 > 1", **changes).inputs == ("X0", "X1", "X2")


@pytest.mark.parametrize(
    ("source", "changes", "reader"),
    [
        ("X0 > 1", {"gamma": 0.9}, "a maze or an environment"),
        ("X0 > 1", {"p_hash": 0.3}, "ternary conditions"),
        ("mux6", {"cover_spread": 0.3}, "intervals"),
        ("mux6", {"max_nodes": 9}, "trees or lists"),
        ("lanzi2007", {"tournament_size": 0.3}, "selection=tournament"),
        ("lanzi2007", {"search_effort": 2}, "the default learner"),
        ("maze4", {"test_size": 10}, "a single-step problem"),
        ("gym:CartPole-v1", {"population_size": 50}, "XCS. This run searches"),
        ("gym:CartPole-v1", {"gradient": True}, "plain XCS"),
    ],
)
def test_a_setting_that_the_run_would_not_read_is_refused(source, changes, reader, tmp_path):
    ((name, value),) = changes.items()
    for call in (
        lambda: xcsgp.load_settings(source, **changes),
        lambda: xcsgp.run(source, out=tmp_path / "run", **changes),
        lambda: xcsgp.sweep(source, out=tmp_path / "run", vary={name: [value]}),
    ):
        with pytest.raises(xcsgp.InputError, match=f"{name} does not apply.* only by .*{reader}"):
            call()
    assert not (tmp_path / "run").exists()


def test_a_printed_file_can_be_turned_to_another_learner(xcsgp_cli, workdir):
    (workdir / "all.toml").write_text(xcsgp_cli("settings", "X0 > 1"))
    off = {"search_effort": 0, "guidance": False}
    assert load_settings(workdir / "all.toml", mode="classic", **off).kind == "classic"


def test_a_sweep_takes_a_setting_that_some_of_its_runs_read(tmp_path):
    vary = {"selection": ["roulette", "tournament"]}
    sweep = xcsgp.sweep("mux6", vary=vary, tournament_size=0.2, runs=1, problems=9, out=tmp_path)
    assert [batch.settings.tournament_size for batch in sweep.batches] == [0.2, 0.2]


@pytest.mark.parametrize("changes", [{"problems": 100}, {"population_size": 1000}])
def test_a_fit_refuses_the_settings_of_xcs(changes):
    with pytest.raises(xcsgp.InputError, match="does not apply to this run of a table"):
        xcsgp.XCSGPClassifier(**changes).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
