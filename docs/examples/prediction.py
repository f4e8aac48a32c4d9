"""A computed prediction for XCSF, which gives each input a square too."""

import xcsgp


class Quadratic:
    def size(parameters, terms):
        return 2 * terms

    def compute(parameters, row, inputs):
        return parabola(row, inputs)

    def update(parameters, row, inputs, reward, rate=0.5):
        step = rate * (reward - parabola(row, inputs)) / len(inputs)
        for i, x in enumerate(inputs):
            row[2 * i] += step * x
            row[2 * i + 1] += step * x**2


def parabola(row, inputs):
    total = 0.0
    for i, x in enumerate(inputs):
        total += row[2 * i] * x + row[2 * i + 1] * x**2
    return total


batch = xcsgp.run("sine", prediction=Quadratic, population_size=100, problems=300, debug=True)
