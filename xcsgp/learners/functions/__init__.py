"""The default learner on a function: an ordered list of rules that end in formulas.

It remembers each action's last 65,536 points with their values. It fits its rules after 50 of them,
and again after each 60% more, or 200% more if the last fit changed nothing. It stops once they give
every remembered value exactly.

1. Polynomials. It fits a polynomial of few terms to the points around a random one, and lets it
   claim every point that it fits. Then it does the same among the points that are left. This is
   sequential RANSAC. The noise is inferred from the best of these fits. A term has up to three
   factors with 8 inputs or fewer, and up to two with 30 or fewer. Unless the polynomials are exact,
   they are then refitted as a mixture, in which a point tends to follow the same one as its
   neighbours. New ones are tried while the likelihood pays for their terms.
2. Borders. If at most 8 polynomials fit nine points in ten, it cuts off their pieces one by one,
   each with one fitted comparison. Where that is not enough, as for a box, the list search goes on.
   Under noise, borders and polynomials are fitted in turn, and the rules of an earlier fit stay if
   they are better.
3. Rounding. Each coefficient is the roundest within 3.5 standard errors. An exact one may be a
   fraction, as in `x/3`. Under noise, a term is swapped for another if the numbers then need fewer
   digits and fit about as well.
4. Approximation. If those rules are not exact, it also cuts the domain into pieces, each with its
   own polynomial, until the mean error is 35% of `epsilon_0` or only noise is left. A cut is on an
   input, or on a sum of inputs along which nearly all the change lies. Of the two lists it takes
   the shorter one that is about as good. There are at most 64 rules, or `population_size` if that
   is less.

Before the run, the rewards of 2,048 points are looked at, as the median of 33 draws if they vary.
They get formulas if some action's have neither a few levels nor two peaks, if the differences
within a level decide the best action, or if they are polynomials with over 8 levels.
"""
