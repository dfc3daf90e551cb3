probes:
  star:
    assumed: there is no *
    query: SELECT * FROM Account
    expect: '! MALFORMED_QUERY: ...'
  empty-in-list:
    assumed: a literal IN list cannot be empty
    query: SELECT Id FROM Account WHERE Name IN ()
    expect: '! MALFORMED_QUERY: ...'
  not-like:
    assumed: NOT goes before the field, not before LIKE
    query: SELECT Id FROM Account WHERE Name NOT LIKE 'a%'
    expect: '! MALFORMED_QUERY: ...'
  between:
    assumed: there is no BETWEEN
    query: SELECT Id FROM Account WHERE NumberOfEmployees BETWEEN 1 AND 2
    expect: '! MALFORMED_QUERY: ...'
  field-alias:
    assumed: only an aggregate query takes aliases
    query: SELECT Name n FROM Account LIMIT 0
    expect: '! MALFORMED_QUERY: ...'
  and-with-or:
    assumed: AND beside OR needs parentheses
    query: SELECT Id FROM Account WHERE Name = 'a' AND BillingCity = 'b' OR BillingCity = 'c' LIMIT 0
    expect: '! MALFORMED_QUERY: ...'
  date-for-datetime:
    assumed: a date-time field cannot be compared with a date
    query: SELECT Id FROM Account WHERE CreatedDate > 2026-01-31 LIMIT 0
    expect: '! INVALID_FIELD: ...'
  datetime-for-date:
    assumed: a date field cannot be compared with a date-time
    query: SELECT Id FROM Contact WHERE Birthdate > 2026-01-31T00:00:00Z LIMIT 0
    expect: '! INVALID_FIELD: ...'
  filter-description:
    assumed: Description is long text, which cannot be filtered
    query: SELECT Id FROM Account WHERE Description = 'a' LIMIT 0
    expect: '! INVALID_FIELD: ...'
  group-by-datetime:
    assumed: a date-time cannot be grouped
    query: SELECT CreatedDate FROM Account WHERE Id = null GROUP BY CreatedDate
    expect: '! INVALID_FIELD: ...'
  field-twice:
    documented: a field cannot be selected twice
    source: SOQL and SOSL Reference, "SELECT"
    query: SELECT Id, Id FROM Account LIMIT 0
    expect: '! INVALID_FIELD: ...'
  unknown-object:
    assumed: the API's code for an unknown object
    query: SELECT Id FROM NoSuchObject
    expect: '! INVALID_TYPE: ...'
  offset-too-large:
    documented: OFFSET stops at 2,000
    source: SOQL and SOSL Reference, "OFFSET"
    query: SELECT Id FROM Account LIMIT 1 OFFSET 2001
    expect: '! NUMBER_OUTSIDE_VALID_RANGE: ...'
  limit-on-aggregate:
    documented: an aggregate without GROUP BY takes no LIMIT
    source: SOQL and SOSL Reference, "Aggregate Functions"
    query: SELECT MAX(Name) FROM Account WHERE Id = null LIMIT 1
    expect: '! MALFORMED_QUERY: ...'
