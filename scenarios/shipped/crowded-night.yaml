# yaml-language-server: $schema=scenario.schema.json
title: 25 jobs between midnight and 03:00 get a timetable that works
description: As scheduled, they lock each other's records and wait for batch slots, and those at 02:00 are
  skipped on 14 March. After the moves, the week of that clock change has no findings.

org:
  now: 2027-03-10 12:00
  timezone: America/New_York
  project: crowded-night/jobs
  settings:  # These costs make a few records take as long as a busy org's many.
    costs: {dispatch_ms: 30000, dml_row_wait_us: 4000000}

steps:
  - generate: crowded-night/recipe.yaml
  - schedules: crowded-night/schedules.yaml

  # Remove this step to see the findings of the night as it was.
  - suggest: 00:00-06:00
    fixed: [ERP account sync]
  - advance: 7d

expect:
  - no_finding: any
