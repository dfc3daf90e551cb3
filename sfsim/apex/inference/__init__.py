"""Infers the objects and fields that Apex names and the org lacks, from how the code uses them.

Many repositories hold only part of an org's metadata. Inference lets their code run, and it needs no second
pass over the code. While a project is checked, its Program has a DraftSchema:

1. A missing object is added to the draft at once, because its name tells the checker all that it needs.
2. A missing field or relationship gets a MissingMember as its type. That type fits everywhere, and the
   compiler records each use on it, such as being assigned to a Date. `queries` does the same for SOQL.
3. When everything is checked, `relationships` finds the object behind each `__r`, and `fields` gives each
   field the simplest type that all its uses allow. If the uses conflict, nothing is assumed, and a run that
   reaches the field stops.

The code that runs is compiled later, against a schema that includes what was inferred.
"""
