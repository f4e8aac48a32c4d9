"""Baseline: xcsf 1.5.0 with ternary conditions on the Boolean multiplexer.

Needs `pip install xcsf==1.5.0 numpy`. The last line printed is one JSON object.

Each explore problem is one call of xcsf's single-step RL entry point,
fit(state, action, reward), with a random action. Only those calls are timed.
Accuracy is the greedy action on a fixed random sample of inputs, so "100%"
means no mistake on that sample. xcsf adapts the ternary mutation rate per
rule and has no setting for it, so mu = 0.04 cannot be applied.
"""

import argparse
import json
import os
import statistics
import time
from importlib.metadata import version

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import xcsf

ADDRESS_BITS = {6: 2, 11: 3, 20: 4, 37: 5}


def sample(rng, count, bits):
    """Random inputs and their answers; the first address bit is the highest."""
    k = ADDRESS_BITS[bits]
    inputs = rng.integers(2, size=(count, bits))
    address = inputs[:, :k] @ (1 << np.arange(k)[::-1])
    return inputs.astype(float), inputs[np.arange(count), k + address]


def encode(inputs, pack):
    """Put `pack` bits in each feature; xcsf expands them again, highest bit first."""
    if pack == 1:
        return inputs
    groups = inputs.reshape(len(inputs), -1, pack)
    return (groups @ 2.0 ** np.arange(pack)[::-1] + 0.5) / 2**pack


def build(args, seed):
    return xcsf.XCS(
        x_dim=args.bits // args.pack,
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
        set_subsumption=not args.no_set_subsumption,
        ea={"select_type": args.select, "theta_ea": 25, "p_crossover": 0.8, "subsumption": True},
        action={"type": "integer"},
        condition={"type": "ternary", "args": {"bits": args.pack, "p_dontcare": args.p_hash}},
        prediction={"type": "constant"},
    )


def accuracy(model, inputs, answers):
    """Score the first 200 inputs, and the whole sample once those are all right."""
    for count in (200, len(inputs)):
        chosen = model.predict(inputs[:count]).argmax(axis=1)
        score = float((chosen == answers[:count]).mean())
        if score < 1:
            break
    return score


def run(args, seed):
    model = build(args, seed)
    rng = np.random.default_rng(seed)
    tests, expected = sample(np.random.default_rng(0), args.sample, args.bits)
    tests = encode(tests, args.pack)
    cpu, done, to_100, cpu_to_100 = 0.0, 0, None, None
    while done < args.problems:
        count = min(args.every, args.problems - done)
        inputs, answers = sample(rng, count, args.bits)
        actions = rng.integers(2, size=count)
        rewards = 1000.0 * (actions == answers)
        batch = list(
            zip(encode(inputs, args.pack), actions.tolist(), rewards.tolist(), strict=False)
        )
        start = time.process_time()
        for state, action, reward in batch:
            model.fit(state, action, reward)
        cpu += time.process_time() - start
        done += count
        if to_100 is None and accuracy(model, tests, expected) == 1:
            to_100, cpu_to_100 = done, round(cpu, 3)
    return {
        "seed": seed,
        "problems": done,
        "cpu_s": round(cpu, 3),
        "problems_per_cpu_s": round(done / cpu),
        "to_100": to_100,
        "cpu_s_to_100": cpu_to_100,
        "final_accuracy": float((model.predict(tests).argmax(axis=1) == expected).mean()),
        "macroclassifiers": model.pset_size(),
    }


def parse(argv=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seeds", type=int, default=3, help="runs")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--problems", type=int, default=50000)
    parser.add_argument("--bits", type=int, choices=sorted(ADDRESS_BITS), default=20)
    parser.add_argument("--size", type=int, default=2000, help="population limit N")
    parser.add_argument("--p-hash", type=float, default=0.5)
    parser.add_argument("--select", choices=["roulette", "tournament"], default="tournament")
    parser.add_argument("--no-set-subsumption", action="store_true")
    parser.add_argument("--pack", type=int, default=1, help="bits per feature; divides --bits")
    parser.add_argument("--every", type=int, default=1000)
    parser.add_argument("--sample", type=int, default=5000, help="inputs in the test sample")
    return parser.parse_args(argv)


def main():
    args = parse()
    runs = [run(args, seed) for seed in range(args.first_seed, args.first_seed + args.seeds)]
    print(
        json.dumps(
            {
                "peer": "xcsf " + version("xcsf"),
                "task": f"mux{args.bits}",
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
