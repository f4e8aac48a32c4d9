"""Random tables whose true values are known, written as users' files have them."""

import csv
import math
import unicodedata
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from random import Random
from typing import NamedTuple

import pandas as pd

NAMES = ["a", "b c", "größe", "date", "is", "missing", "min", "it's", "x%", "text1", "select", "Z"]
WORDS = ["red", "dark blue", "Orléans", "it's", "ÜBER", "a", "A", "=1+1", "5more", "x,y", "?"]
DATE_FORMATS = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]


class Cell(NamedTuple):
    value: Fraction | str | datetime | None
    text: str
    typed: object
    """As a data frame holds it."""


def number(digits, text=None):
    typed = int(digits) if str(digits).lstrip("-").isdecimal() else float(digits)
    return Cell(Fraction(str(digits)), text or str(digits), typed)


def integers(rng):
    most = rng.choice([1, 5, 100, 10**6, 3 * 10**9])
    return lambda: number(rng.randint(-most * (most == 100), most))


def tenths(rng):
    return lambda: number(Decimal(rng.randint(0, 6)) / 10)


def floats(rng):
    scale = 10.0 ** rng.choice([-200, -30, -4, 0, 0, 0, 12, 40, 250])
    return lambda: number(repr(rng.gauss(0, 1) * scale))


def drifted(rng):
    """Such as 0.30000000000000004, which lie next to a round bound."""
    return lambda: number(repr(rng.randint(0, 9) * 0.1))


def p_values(rng):
    return lambda: number(f"{10 ** rng.uniform(-15, 0):.2e}")


def outliers(rng):
    far = rng.choice(["1e20", "-1e300", "1e-20", "999999999999"])
    return lambda: number(far if rng.random() < 0.04 else Decimal(rng.randint(0, 99)) / 100)


def nanoseconds(rng):
    return lambda: number(1_700_000_000_000_000_001 + 7 * rng.randint(0, 40))


def money(rng):
    def cell():
        amount = Decimal(rng.randint(-9999, 300_000)) / 100
        return number(f"{amount:.2f}", f"{'-' * (amount < 0)}${abs(amount):,.2f}")

    return cell


def percent(rng):
    def cell():
        share = Decimal(rng.randint(0, 1000)) / 10
        return number(share, f"{share}%")

    return cell


def constant(rng):
    cell = rng.choice([number(7), Cell("same", "same", "same")])
    return lambda: cell


def categories(rng):
    words = rng.sample(WORDS, rng.randint(2, 5))
    words += ["NA"] * (rng.random() < 0.1)

    def cell():
        word = text = rng.choice(words)
        if len(word) > 2 and rng.random() < 0.1:
            text = rng.choice([word.upper(), word.title(), unicodedata.normalize("NFD", word)])
        return Cell(word, text, word)

    return cell


def yes_no(rng):
    words = rng.choice([("no", "yes"), ("FALSE", "TRUE"), ("N", "Y"), ("f", "t")])

    def cell():
        truth = rng.random() < 0.5
        text = words[truth].swapcase() if rng.random() < 0.1 else words[truth]
        return Cell(words[truth], text, truth)

    return cell


def dates(rng):
    written = rng.choice(["%Y-%m-%d"] * 3 + DATE_FORMATS)
    clock = rng.choice(["", "", " %H:%M:%S", " %H:%M", " %I:%M %p"])
    unpadded = written in DATE_FORMATS[:2] and rng.random() < 0.5

    def cell():
        moment = datetime(2020, 12, 20) + timedelta(
            seconds=rng.randrange(rng.choice([10**6, 10**8]))
        )
        text = moment.strftime(written + clock)
        moment = datetime.strptime(text, written + clock)
        return Cell(moment, text.lstrip("0").replace("/0", "/") if unpadded else text, moment)

    return cell


def zoned(rng):
    def cell():
        moment = datetime(2021, 3, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(3000))
        local = moment.astimezone(timezone(timedelta(hours=rng.choice([-5, 0, 2]))))
        return Cell(moment.replace(tzinfo=None), local.isoformat(), moment)

    return cell


NUMBERS = [integers, integers, tenths, floats, drifted, p_values, outliers, money, percent]
EVERY = [*NUMBERS, nanoseconds, constant, categories, categories, yes_no, dates, dates, zoned]
SHAPES = {
    "only categories": ([categories], 4, 0),
    "only yes/no": ([yes_no], 5, 0),
    "one column": (EVERY, 1, 0.1),
    "constants": ([constant, constant, integers], 3, 0.05),
    "wild magnitudes": ([floats, p_values, outliers, nanoseconds, drifted], 3, 0),
    "ties": ([tenths, tenths, integers, drifted], 3, 0.03),
    "dates": ([dates, dates, zoned], 2, 0.1),
    "many missing cells": (EVERY, 5, 0.4),
    "numbers": (NUMBERS, 4, 0.05),
    "mixed": (EVERY, 7, 0.05),
}


class RandomTable:
    """Training rows with labels, and then new rows, which have gaps in every column."""

    def __init__(self, seed):
        self.seed, self.rng = seed, (rng := Random(seed))
        self.shape = list(SHAPES)[seed % len(SHAPES)]
        kinds, most, gaps = SHAPES[self.shape]
        self.names = rng.sample(NAMES, rng.randint(1, most))
        self.kinds = [rng.choice(kinds) for _ in self.names]
        self.makers = [kind(rng) for kind in self.kinds]
        self.separator = rng.choice(",,;\t")
        self.commas = self.separator == ";" and rng.random() < 0.7
        self.encoding = rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])
        self.training = [self._row(gaps) for _ in range(rng.choice([70, 150, 300]))]
        self.new = [self._row(0.15) for _ in range(40)]
        self.labels = self._labels()

    def _row(self, gaps):
        row = []
        for kind, make in zip(self.kinds, self.makers, strict=True):
            marks = [""] if kind in (categories, constant) else ["", "", "NA", "?", "-", "#N/A"]
            cell = Cell(None, self.rng.choice(marks), None) if self.rng.random() < gaps else make()
            if self.commas and isinstance(cell.value, Fraction):
                cell = cell._replace(text=cell.text.translate(str.maketrans(".,", ",.")))
            row.append(cell)
        return row

    def _labels(self):
        """Give the classes by two random tests, and spoil some."""
        tests, noise = [self._test(), self._test()], self.rng.choice([0, 0, 0.1])
        classes = self.rng.choice([["lo", "hi", "hi"], ["0", "1", "2"], ["it's", "b", "é"]])
        labels = [
            classes[
                self.rng.randrange(3) if self.rng.random() < noise else sum(t(row) for t in tests)
            ]
            for row in self.training
        ]
        return [*classes[:2], *labels[2:]]

    def amounts(self):
        """Give each row a number, from random tests, a straight line or a logarithm, and noise."""
        rng, tests = self.rng, [self._test(), self._test()]
        sums = [3 * tests[0](row) - 2 * tests[1](row) + rng.gauss(0, 0.2) for row in self.training]
        for column in zip(*self.training, strict=True):
            if known := sorted(cell.value for cell in column if isinstance(cell.value, Fraction)):
                low, high = known[len(known) // 10], known[len(known) * 9 // 10]
                bend = rng.choice([float, lambda share: math.log(share + 0.05)])
                for row, cell in enumerate(column):
                    if cell.value is not None and high > low:
                        sums[row] += 2 * bend(min(max((cell.value - low) / (high - low), 0), 1))
        shape = rng.choice([float, float, lambda x: math.exp(x / 2), lambda x: max(x, 0)])
        shape = shape if len(set(map(shape, sums))) > 1 else float
        return [f"{shape(each):.4f}".replace(".", ".,"[self.commas]) for each in sums]

    def _test(self):
        rng, pivot = self.rng, self.rng.choice(self.training)
        i, j = (rng.randrange(len(self.names)) for _ in range(2))
        a, b = pivot[i].value, pivot[j].value
        if a is None or isinstance(a, str):
            return lambda row: row[i].value == a
        if not (isinstance(a, Fraction) and isinstance(b, Fraction)) or rng.random() < 0.3:
            return lambda row: row[i].value is not None and row[i].value > a
        sign = rng.choice([Fraction.__add__, Fraction.__sub__, Fraction.__mul__])
        return lambda row: (
            None not in (row[i].value, row[j].value)
            and sign(row[i].value, row[j].value) <= sign(a, b)
        )

    def write(self, path, rows, labels=None, encoding=None):
        with path.open("w", encoding=encoding or self.encoding, newline="") as file:
            writer = csv.writer(file, delimiter=self.separator)
            writer.writerow(self.names + ["label"] * bool(labels))
            for number, row in enumerate(rows):
                writer.writerow([cell.text for cell in row] + (labels or [])[number : number + 1])
        return path

    def frame(self, rows, part):
        """Return the cells' `text`, or their `typed` values with the dtypes that pandas picks."""
        columns = {}
        for place, (name, kind) in enumerate(zip(self.names, self.kinds, strict=True)):
            cells = [getattr(row[place], part) for row in rows]
            nullable = (
                {nanoseconds: "Int64", yes_no: "boolean"}.get(kind) if part == "typed" else None
            )
            columns[name] = pd.Series(cells, dtype=nullable)
        return pd.DataFrame(columns)
