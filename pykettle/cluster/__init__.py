"""Spreads the runs of an "execute for every row" entry over processes or machines, on Dask."""

from pykettle.cluster.spreading import spread

__all__ = ["spread"]
