"""The database engine, transactions, migration and transfer."""

from sqlalchemy import Connection

__all__ = ["Connection"]
