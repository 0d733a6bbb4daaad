"""Looks into a database with a driver of its own."""

from contextlib import closing

import psycopg2


def sql(url, statements, *parameters):
    """Gives the rows of the last statement, if it has any."""
    with closing(psycopg2.connect(url)) as session, session, session.cursor() as cursor:
        cursor.execute(statements, parameters or None)
        return cursor.fetchall() if cursor.description else None
