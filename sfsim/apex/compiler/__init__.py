"""The Apex compiler: it checks a method and translates it to a Python syntax tree, in one pass.

Each kind of expression has a function registered on `body.translate`. That function returns a `TypedCode`:
the expression's Apex type, and the Python `ast` that computes it. `statements` does the same for statements,
and `routines` wraps them in a function. One `MethodBody` holds the state of the method being compiled, such
as its local variables. Wherever Apex and Python disagree, as on null, overflow or comparing text, the
generated code calls a function in `sfsim.apex.runtime`.

The same pass is used twice. A deployment runs it over every method to collect errors, and throws the code
away (`checking`). Later, `link` makes a Python class for each Apex class, and compiles each method when it is
first called. So a run pays only for the methods that it uses.

Code with errors still compiles. A statement that Salesforce would reject has a `CompileProblem`, and valid
Apex that sfsim cannot run raises `NotSupported`. Either one becomes code that raises `Unsupported` if it is
reached. A project with one broken class can therefore still run its other jobs, and no run passes by skipping
code.

The generated code keeps the Apex line numbers, so stack traces and the line that a limit is charged to are
read from Python's own frames. It also counts steps: each run of statements subtracts its cost from
`rt.steps_left`, and loops and calls check whether that has run out. Steps are sfsim's estimate of CPU time.

Compiled code can reach only the objects that the compiler hands it. Its globals have no builtins, and every
Apex name becomes a variable or an attribute that Python source could not spell.
"""

# Importing these registers their translations.
from sfsim.apex.compiler import assignment, calls, creation, members, operators, queries  # noqa: F401
