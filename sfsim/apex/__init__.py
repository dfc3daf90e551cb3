"""Apex: parsed, checked, compiled to Python, and run in the org's own transactions.

From the bottom up:

- `syntax` turns text into a syntax tree.
- `types` and `classes` describe types and their members. A `Program` is all of an org's Apex, and resolves
  names.
- `runtime` is what compiled code calls: Apex's values and operators, and the metering of CPU time and heap.
- `compiler` checks a method and translates it to Python. Read its docstring next.
- `stdlib` is the System library. Each method is one decorated function, as `registry` explains.
- `machine` is the one way in from the platform, and `deployed` presents classes and triggers to the scheduler
  and the save path.
- `sources` checks a deployment, `testing` runs Apex tests, and `code` is what the org holds.

Comments about the platform's behaviour say how we know it. "Documented" means that a Salesforce guide says
so. "Reported" means that users describe it, or that released code depends on it. "Assumed" means that we
found no evidence. None of it has been checked on a real org.
"""
