import pandas as pd
from mage_ai.settings.repo import get_repo_path


@data_loader
def read_till_file(**kwargs):
    path = f"{get_repo_path()}/landing/tills/{kwargs['shop']}.csv"
    sales = pd.read_csv(
        path, sep=kwargs["separator"], skiprows=int(kwargs["skip_lines"]), dtype=str
    )
    rows = sales[["receipt", "amount"]].assign(shop=kwargs["shop"])
    print(f"Read {len(rows)} rows from {kwargs['shop']}.csv")
    return rows
