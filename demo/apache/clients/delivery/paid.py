"""Prints a line for each payment that variants.py has stored in the SQLite file $DATABASE. It is for --done."""

import os
import sqlite3

database = sqlite3.connect(os.environ["DATABASE"], timeout=60)
if database.execute("select name from sqlite_master where name = 'paid'").fetchall():
    for (order,) in database.execute("select id from paid"):
        print(order)
