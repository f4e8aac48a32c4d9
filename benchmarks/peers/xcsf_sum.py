"""Baseline: xcsf 1.5.0 on X0 + X1 > 4, with X0 and X1 integers in 0..9.

Needs `pip install xcsf==1.5.0 numpy`. The last line printed is one JSON object.

Each explore problem is one call of xcsf's single-step RL entry point,
fit(state, action, reward), with a random action. Only those calls are timed.
Accuracy is the greedy action on all 100 inputs, checked every --every problems.

Conditions:
  gp-shipped  tree-GP as the constructor builds it (trees can read X0 only)
  gp          the same after correcting the input count in a saved model
  rect        hyperrectangles (two unordered bounds per input)

The defaults did best in a short search on seeds 1-3. xcsf's own pool of 100
constants crowds out the two inputs, so it is cut to 5. The supervised fit(X, y)
is not used: it sees the label and has no action sets, which is another task.
"""

import argparse
import json
import os
import re
import statistics
import struct
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import xcsf

GRID = np.array([(a, b) for a in range(10) for b in range(10)], dtype=float)
TRUTH = (GRID.sum(axis=1) > 4).astype(int)


def expose_all_inputs(model):
    """Let the trees of a still empty model read every input.

    No parameter reaches the trees' input count, which stays at 1. It is one
    integer in the saved model, so save, rewrite that integer and load.
    """
    params = model.internal_params()
    tree = params["condition"]["args"]

    def record(inputs):
        return struct.pack(
            "ddiiii",
            tree["max_constant"],
            tree["min_constant"],
            inputs,
            tree["n_constants"],
            tree["init_depth"],
            tree["max_len"],
        )

    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "model.bin"))
        model.save(path)
        with Path(path).open("rb") as file:
            data = file.read()
        if data.count(record(1)) != 1:
            raise RuntimeError("tree settings not found in the saved model")
        with Path(path).open("wb") as file:
            file.write(data.replace(record(1), record(params["x_dim"])))
        model.load(path)


def build(args, seed):
    top = 9.0 if args.scale == "raw" else 1.0
    if args.condition == "rect":
        # Half a grid step of margin lets a bound pass the outermost inputs.
        condition = {
            "type": "hyperrectangle_ubr",
            "args": {"min": -top / 18, "max": top + top / 18, "spread_min": top / 9},
        }
    else:
        condition = {
            "type": "tree_gp",
            "args": {
                "min_constant": 0,
                "max_constant": top,
                "n_constants": args.constants,
                "init_depth": args.depth,
                "max_len": 10000,
            },
        }
    model = xcsf.XCS(
        x_dim=2,
        y_dim=1,
        n_actions=2,
        omp_num_threads=1,
        random_state=seed,
        pop_size=args.size,
        pop_init=False,
        beta=0.2,
        alpha=0.1,
        e0=10,
        nu=5,
        theta_del=20,
        delta=0.1,
        theta_sub=20,
        compaction=args.compaction,
        set_subsumption=args.condition == "rect",
        ea={
            "select_type": args.select,
            "theta_ea": 25,
            "p_crossover": 0.8,
            "subsumption": args.condition == "rect",
        },
        action={"type": "integer"},
        condition=condition,
        prediction={"type": "constant"},
    )
    if args.condition == "gp":
        expose_all_inputs(model)
    return model, GRID * (top / 9)


def run(args, seed):
    model, inputs = build(args, seed)
    rows = list(inputs)
    rng = np.random.default_rng(seed)
    cpu, done, curve, spent = 0.0, 0, [], {}
    while done < args.problems and cpu < args.cpu_limit:
        count = min(args.every, args.problems - done)
        picks = rng.integers(100, size=count)
        actions = rng.integers(2, size=count)
        rewards = 1000.0 * (actions == TRUTH[picks])
        batch = list(
            zip([rows[i] for i in picks], actions.tolist(), rewards.tolist(), strict=False)
        )
        start = time.process_time()
        for state, action, reward in batch:
            model.fit(state, action, reward)
        cpu += time.process_time() - start
        done += count
        spent[done] = round(cpu, 4)
        curve.append((done, float((model.predict(inputs).argmax(axis=1) == TRUTH).mean())))
    result = {
        "seed": seed,
        "problems": done,
        "cpu_s": round(cpu, 3),
        "problems_per_cpu_s": round(done / cpu),
        "to_95": next((n for n, score in curve if score >= 0.95), None),
        "to_100": next((n for n, score in curve if score == 1), None),
        "cpu_s_to_100": next((spent[n] for n, score in curve if score == 1), None),
        "final_accuracy": curve[-1][1],
        "macroclassifiers": model.pset_size(),
    }
    if args.condition != "rect":
        result["mean_nodes"] = round(model.pset_mean_cond_size(), 1)
        result["inputs_used"] = sorted(set(re.findall(r"feature_\d+", model.json())))
    return result


def parse(argv=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", type=int, default=5, help="runs")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--problems", type=int, default=50000)
    parser.add_argument("--condition", choices=["gp", "gp-shipped", "rect"], default="gp")
    parser.add_argument("--size", type=int, default=1000, help="population limit N")
    parser.add_argument("--every", type=int, default=100)
    parser.add_argument("--select", choices=["roulette", "tournament"], default="tournament")
    parser.add_argument("--scale", choices=["raw", "unit"], default="unit")
    parser.add_argument("--depth", type=int, default=3, help="depth limit of new trees")
    parser.add_argument("--constants", type=int, default=5, help="size of the constant pool")
    parser.add_argument("--compaction", action="store_true", help="prefer deleting big rules")
    parser.add_argument("--cpu-limit", type=float, default=120, help="seconds per run")
    return parser.parse_args(argv)


def main():
    args = parse()
    runs = [run(args, seed) for seed in range(args.first_seed, args.first_seed + args.seeds)]
    print(
        json.dumps(
            {
                "peer": "xcsf " + version("xcsf"),
                "task": "X0+X1>4",
                "settings": vars(args),
                "median_problems_per_cpu_s": statistics.median(
                    r["problems_per_cpu_s"] for r in runs
                ),
                "runs": runs,
            }
        )
    )


if __name__ == "__main__":
    main()
