"""Fit a formula to the diabetes table of B. Efron, T. Hastie, I. Johnstone and R. Tibshirani."""

from sklearn.datasets import load_diabetes

import xcsgp

patients = load_diabetes(as_frame=True, scaled=False).frame
patients.rename(columns={"target": "progress"}).to_csv("diabetes.csv", index=False)


print(xcsgp.fit("diabetes.csv", out="runs/diabetes"))


rows = xcsgp.predict("runs/diabetes", patients[:3], explain=True)
assert (rows["low"] < rows["prediction"]).all()
print(rows["shares"][0])  # the first row's, by term
