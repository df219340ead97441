"""The rules by which one table is one node, named as OpenLineage's conventions have it.

`resolver` applies what a store has been told or has learned, and `twins` lists names that only look alike.
The other modules hold rules that need no store.
"""
