import sqlite3

from shop import SCHEMA


def one_order(trial):
    db = sqlite3.connect(":memory:", check_same_thread=False)  # the application runs on another thread
    try:
        db.execute(SCHEMA)
        total = float(trial.variables.get("total", 20))
        trial.variables["order"] = db.execute("INSERT INTO orders (total) VALUES (?)", [total]).lastrowid
        yield db
        (status,) = db.execute("SELECT status FROM orders").fetchone()
        assert total <= 100 or status != "refunded", f"It refunded {total:g} with no review."
    finally:
        db.close()
