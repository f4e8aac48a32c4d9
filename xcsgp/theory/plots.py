"""The picture of the two challenges."""

import numpy as np
from matplotlib.figure import Figure

from xcsgp.figures import COLOURS, figure_style, new_axes
from xcsgp.theory.advice import Advice
from xcsgp.theory.equations import p_cover, p_representative

P_HASH = np.linspace(0, 1, 501)


@figure_style()
def plot_challenges(advice: Advice) -> Figure:
    """Draw equations 15 and 16 against P#, and shade the range that meets both challenges."""
    size = advice.population_size
    title = f"The two challenges: L = {advice.length}, o = {advice.order}, N = {size:,}"
    figure, (axes,) = new_axes(title, "P#", "probability")
    cover = p_cover(1 - P_HASH, advice.length, size)
    representative = p_representative(1 - P_HASH, advice.order, size, advice.actions)
    axes.plot(P_HASH, cover, "--", color=COLOURS[0], label="P(cover), equation 15")
    axes.plot(P_HASH, representative, color=COLOURS[1], label="P(representative),\nequation 16")
    if advice.p_hash_range:
        axes.axvspan(
            *advice.p_hash_range, color="0.92", label=f"both at least {advice.probability:g}"
        )
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure
