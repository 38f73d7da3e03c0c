import pandas as pd

visits = pd.read_csv("visits.csv")
rates = (visits["orders"] > 0).groupby(visits["variant"]).mean() * 100
print(len(visits), "visits")
print("Lift", f"in points: {rates['new'] - rates['control']:.2f}")
