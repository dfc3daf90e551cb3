needs_empty: [Query_Probe__c]
setup: |
  insert new Query_Probe__c(Name = 'A', Text__c = 'apple', Code__c = 'ab', Size__c = 'Large', Tags__c = 'Red;Green');
  insert new Query_Probe__c(Name = 'B', Text__c = 'Banana', Code__c = 'AB', Size__c = 'Small', Tags__c = 'Redwood');
  insert new Query_Probe__c(Name = 'C', Text__c = '50%_x', Size__c = 'Medium', Tags__c = 'Blue');
  insert new Query_Probe__c(Name = 'D', Text__c = 'Éclair', Size__c = 'Tiny', Tags__c = 'Green;Blue;Red');
  insert new Query_Probe__c(Name = 'E', Text__c = 'a\\b\'s');
  insert new Query_Probe__c(Name = 'F', Text__c = '_under', Size__c = 'Huge', Tags__c = 'Red');

probes:
  equal-ignores-case:
    documented: '= ignores case'
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = 'APPLE'
    rows: A
  ignores-case:
    documented: IN ignores case
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c IN ('BANANA', 'éclair')
    rows: |
      B
      D
  less-greater-ignore-case:
    documented: '< and > ignore case'
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c >= 'A' AND Text__c < 'bb'
    rows: |
      A
      B
      E
  equal-minds-case-unique:
    documented: '= minds case in a unique, case-sensitive field'
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Code__c = 'AB'
    rows: B
  like-minds-case-unique:
    documented: LIKE minds case in a unique, case-sensitive field
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Code__c LIKE 'a%'
    rows: A
  accents-differ:
    assumed: accents differ
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = 'Eclair'
    rows: ''
  keywords-names-ignore-case:
    assumed: keywords and names ignore case
    query: select NAME from QUERY_PROBE__C where text__C like 'b%'
    rows: B
  percent-any-run-characters:
    documented: '% is any run of characters'
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c LIKE '%AN%A'
    rows: B
  character:
    documented: _ is one character
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c LIKE '_clair'
    rows: D
  pattern-covers-whole-value:
    assumed: a pattern covers the whole value, and a dot is a dot
    query: SELECT Name FROM Query_Probe__c WHERE Text__c LIKE 'app' OR Text__c LIKE 'a....'
    rows: ''
  backslash-makes-percent-plain:
    documented: a backslash makes % plain
    source: SOQL and SOSL Reference, "Quoted String Escape Sequences"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c LIKE '%\%\_%'
    rows: C
  backslash-makes-underscore-plain:
    documented: a backslash makes _ plain
    source: SOQL and SOSL Reference, "Quoted String Escape Sequences"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c LIKE '\_%'
    rows: F
  escaped-backslash-then-wildcard:
    documented: an escaped backslash, then a wildcard
    source: SOQL and SOSL Reference, "Quoted String Escape Sequences"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c LIKE 'a\\_%'
    rows: E
  backslashes-quotes-escaped:
    documented: backslashes and quotes are escaped
    source: SOQL and SOSL Reference, "Quoted String Escape Sequences"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = 'a\\b\'s'
    rows: E
  unicode-escape-gives-character:
    documented: a Unicode escape gives its character
    source: SOQL and SOSL Reference, "Quoted String Escape Sequences"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = '\u00e9clair'
    rows: D
  wildcard-escaped-like:
    documented: a wildcard is escaped only in LIKE
    source: SOQL and SOSL Reference, "Quoted String Escape Sequences"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = 'a\%'
    expect: '! MALFORMED_QUERY: ...Invalid string literal...'
  any-other-backslash-error:
    documented: any other backslash is an error
    source: SOQL and SOSL Reference, "Quoted String Escape Sequences"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = 'a\q'
    expect: '! MALFORMED_QUERY: ...Invalid string literal...'
  text-takes-single-quotes:
    documented: text takes only single quotes
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = "a"
    expect: '! MALFORMED_QUERY: ...unexpected token: ''"''...'
  wording-unclosed-string:
    assumed: the wording for an unclosed string
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = 'a
    expect: '! MALFORMED_QUERY: ...mismatched character ''<EOF>''...'
  like-refused-number:
    documented: LIKE is refused on a number
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Amount__c LIKE '1%'
    expect: '! INVALID_QUERY_FILTER_OPERATOR: ...invalid operator...'
  like-refused-id:
    documented: LIKE is refused on an Id
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Id LIKE 'a%'
    expect: '! INVALID_QUERY_FILTER_OPERATOR: ...invalid operator on id field...'
  includes-semicolon-comma:
    documented: in INCLUDES, a semicolon is AND, and a comma is OR
    source: SOQL and SOSL Reference, "Query Multi-Select Picklists"
    query: SELECT Name FROM Query_Probe__c WHERE Tags__c INCLUDES ('Green;Red', 'Blue')
    rows: |
      A
      C
      D
  excludes-leaves-selections-out:
    documented: EXCLUDES leaves selections out
    source: SOQL and SOSL Reference, "Query Multi-Select Picklists"
    query: SELECT Name FROM Query_Probe__c WHERE Tags__c EXCLUDES ('Red;Blue', 'Redwood')
    rows: |
      A
      C
      E
      F
  equal-exact-selection:
    documented: '= is the exact selection'
    source: SOQL and SOSL Reference, "Query Multi-Select Picklists"
    query: SELECT Name FROM Query_Probe__c WHERE Tags__c = 'green;Red'
    rows: A
  whole-values-match-not:
    assumed: whole values match, not parts of them
    query: SELECT Name FROM Query_Probe__c WHERE Tags__c INCLUDES ('red')
    rows: |
      A
      D
      F
  includes-multi-select-picklists:
    documented: INCLUDES is only for multi-select picklists
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c INCLUDES ('a')
    expect: '! INVALID_QUERY_FILTER_OPERATOR: ...'
  text-sorts-upper-case:
    documented: text sorts in upper case, so _ follows the letters
    source: SOQL and SOSL Reference, "ORDER BY"
    query: SELECT Name FROM Query_Probe__c ORDER BY Text__c
    rows: |
      C
      A
      E
      B
      F
      D
  nulls-first-picklist-own:
    documented: nulls first, and a picklist in its own order; unknown values are assumed to follow
    source: SOQL and SOSL Reference, "ORDER BY"
    query: SELECT Size__c FROM Query_Probe__c ORDER BY Size__c
    rows: |
      null
      Small
      Medium
      Large
      Huge
      Tiny
  nulls-come-first-desc:
    assumed: nulls come first with DESC too
    query: SELECT Size__c FROM Query_Probe__c ORDER BY Size__c DESC LIMIT 2
    rows: |
      null
      Tiny
  nulls-last-second-field:
    documented: NULLS LAST, and a second field
    source: SOQL and SOSL Reference, "ORDER BY"
    query: SELECT Name FROM Query_Probe__c ORDER BY Code__c NULLS LAST, Name DESC
    rows: |
      B
      A
      F
      E
      D
      C
  ties-keep-id-order:
    assumed: ties keep Id order
    query: SELECT Name FROM Query_Probe__c ORDER BY Done__c DESC LIMIT 3
    rows: |
      A
      B
      C
  multi-select-picklist-cannot-sorted:
    documented: a multi-select picklist cannot be sorted
    source: SOQL and SOSL Reference, "ORDER BY"
    query: SELECT Name FROM Query_Probe__c ORDER BY Tags__c
    expect: '! INVALID_FIELD: ...field ''Tags__c'' can not be sorted in a query call...'
  long-text-cannot-sorted:
    documented: long text cannot be sorted
    source: SOQL and SOSL Reference, "ORDER BY"
    query: SELECT Name FROM Query_Probe__c ORDER BY Notes__c
    expect: '! INVALID_FIELD: ...field ''Notes__c'' can not be sorted...'
  long-text-cannot-filtered:
    assumed: long text cannot be filtered
    query: SELECT Name FROM Query_Probe__c WHERE Notes__c = 'a'
    expect: '! INVALID_FIELD: ...field ''Notes__c'' can not be filtered in a query call...'
  offset-skips-rows:
    documented: OFFSET skips rows
    source: SOQL and SOSL Reference, "OFFSET"
    query: SELECT Name FROM Query_Probe__c ORDER BY Name LIMIT 2 OFFSET 3
    rows: |
      D
      E
  offset-2-000:
    documented: OFFSET may be 2,000
    source: SOQL and SOSL Reference, "OFFSET"
    query: SELECT Name FROM Query_Probe__c OFFSET 2000
    rows: ''
  offset-not-2-001:
    documented: OFFSET may not be 2,001
    source: SOQL and SOSL Reference, "OFFSET"
    query: SELECT Name FROM Query_Probe__c OFFSET 2001
    expect: '! NUMBER_OUTSIDE_VALID_RANGE: ...Maximum SOQL offset allowed is 2000...'
  limit-0-allowed:
    assumed: LIMIT 0 is allowed
    query: SELECT Name FROM Query_Probe__c LIMIT 0
    rows: ''
  tolabel-filter:
    documented: toLabel can filter
    source: SOQL and SOSL Reference, "toLabel()"
    query: SELECT toLabel(Size__c) FROM Query_Probe__c WHERE toLabel(Size__c) = 'Small'
    rows: Small
