"""Flows and processes.

An org stores each flow as its metadata (`sfsim.schema.flow_definitions`). When a flow is first needed,
`compiler` turns it into a `Flow`. Each element becomes a closure, built by a function in `elements`.
`references` turns each name, such as $Record.Account.Name, into an `Expression` that reads or writes it. So
names are resolved once, and running a flow only calls closures. Forks of an org share what has been compiled.

An `Interview` is one run of a flow: its variables, and the element that it has reached. `engine` runs many
interviews together, so that they share queries and DML as they do in Salesforce. Read its docstring next.

Interviews start in four places. `triggered` starts them from a save, `subscribers` from platform events, and
`scheduled` from a schedule. Apex starts them through `sfsim.apex.flow_calls`. Scheduled paths and waits are
put on the scheduler's queue by `later`, and `waiting` runs them when they are due. `code` connects all of
this to an org.

An element that cannot be compiled becomes one that raises `Unsupported`, so it stops only the interviews that
reach it. "Documented", "Reported" and "Assumed" in comments mean what they do in `sfsim.apex`.
"""
