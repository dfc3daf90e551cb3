needs_empty: [Query_Probe__c]
setup: |
  insert new Query_Probe__c(Name = 'A', Text__c = 'a', Amount__c = 4, Done__c = true, Tags__c = 'Red');
  insert new Query_Probe__c(Name = 'B', Text__c = 'b', Amount__c = 6, Done__c = false, Tags__c = 'Green');
  insert new Query_Probe__c(Name = 'Blank');

probes:
  equal-null-finds-blank:
    documented: '= null finds the blank rows'
    source: SOQL and SOSL Reference, "Use null in WHERE"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = null
    rows: Blank
  not-equal-null-finds-filled:
    documented: '!= null finds the filled rows'
    source: SOQL and SOSL Reference, "Use null in WHERE"
    query: SELECT Name FROM Query_Probe__c WHERE Text__c != NULL
    rows: |
      A
      B
  not-equal-also-finds-blank:
    assumed: '!= also finds the blank rows'
    query: SELECT Name FROM Query_Probe__c WHERE Text__c != 'a'
    rows: |
      B
      Blank
  angle-brackets-not-equal:
    assumed: '<> is !='
    query: SELECT Name FROM Query_Probe__c WHERE Text__c <> 'a'
    rows: |
      B
      Blank
  empty-text-null:
    assumed: empty text is null
    query: SELECT Name FROM Query_Probe__c WHERE Text__c = ''
    rows: Blank
  comparison-true-false-not:
    assumed: a comparison is true or false, and NOT comes after it
    query: SELECT Name FROM Query_Probe__c WHERE NOT Text__c = 'a'
    rows: |
      B
      Blank
  blank-row-not-list:
    assumed: a blank row is not in a list
    query: SELECT Name FROM Query_Probe__c WHERE Text__c NOT IN ('a')
    rows: |
      B
      Blank
  blank-row-not-like:
    assumed: a blank row is not like %
    query: SELECT Name FROM Query_Probe__c WHERE Text__c LIKE '%'
    rows: |
      A
      B
  not-like-finds-blank:
    assumed: NOT LIKE finds a blank row
    query: SELECT Name FROM Query_Probe__c WHERE NOT Text__c LIKE 'a%'
    rows: |
      B
      Blank
  blank-row-excludes-everything:
    assumed: a blank row excludes everything
    query: SELECT Name FROM Query_Probe__c WHERE Tags__c EXCLUDES ('Red')
    rows: |
      B
      Blank
  null-list-matches-blank:
    assumed: null in a list matches the blank rows
    query: SELECT Name FROM Query_Probe__c WHERE Text__c IN ('a', null)
    rows: |
      A
      Blank
  null-list-leaves-other:
    assumed: null in a list leaves the other rows alone
    query: SELECT Name FROM Query_Probe__c WHERE Text__c NOT IN ('a', null)
    rows: B
  blank-number-neither-less:
    assumed: a blank number is neither less nor greater
    query: SELECT Name FROM Query_Probe__c WHERE Amount__c <= 5
    rows: A
  not-greater-finds-blank:
    assumed: NOT > finds a blank number, unlike <=
    query: SELECT Name FROM Query_Probe__c WHERE NOT Amount__c > 5
    rows: |
      A
      Blank
  null-least-text:
    assumed: null is the least text
    query: SELECT Name FROM Query_Probe__c WHERE Text__c > null
    rows: |
      A
      B
  number-cannot-ordered-against:
    assumed: a number cannot be ordered against null
    query: SELECT Name FROM Query_Probe__c WHERE Amount__c > null
    expect: '! INVALID_QUERY_FILTER_OPERATOR: ...invalid operator...'
  list-needs-value:
    assumed: a list needs a value
    query: SELECT Name FROM Query_Probe__c WHERE Text__c IN ()
    expect: '! MALFORMED_QUERY: ...unexpected token: '')''...'
  checkbox-equal-null-equal:
    documented: on a checkbox, = null is = false
    source: SOQL and SOSL Reference, "Use null in WHERE"
    query: SELECT Name FROM Query_Probe__c WHERE Done__c = null
    rows: |
      B
      Blank
  checkbox-not-equal-null-equal:
    documented: on a checkbox, != null is = true
    source: SOQL and SOSL Reference, "Use null in WHERE"
    query: SELECT Name FROM Query_Probe__c WHERE Done__c != null
    rows: A
  checkbox-missing-parent-false:
    documented: a checkbox of a missing parent is false
    source: SOQL and SOSL Reference, "null Values in Lookup Relationships and Outer Joins"
    query: SELECT Name FROM Query_Probe__c WHERE Account__r.IsPartner = false
    rows: |
      A
      B
      Blank
  not-combine:
    documented: AND, OR and NOT combine
    source: SOQL and SOSL Reference, "Logical Operators"
    query: SELECT Name FROM Query_Probe__c WHERE (Text__c = 'a' OR Text__c = 'b') AND (NOT Amount__c = 4.0)
    rows: B
