"""Models of vendors' managed packages, written with the public job API (`sfsim.packages`) alone.

Each folder is one package, and its `__init__.py` lists its parts. `leandata` is the shortest example.
"""
