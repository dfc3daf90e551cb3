setup: |
  Id Acme = Database.insert(new Account(Name = 'Acme')).getId();

probes:
  select-star-refused:
    documented: SELECT * is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT * FROM Account
    expect: '! MALFORMED_QUERY: ...unexpected token: ''*''...'
  join-refused:
    documented: JOIN is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT Id FROM Account a JOIN Contact c ON c.AccountId = a.Id
    expect: '! MALFORMED_QUERY: ...unexpected token: ''JOIN''...'
  union-refused:
    documented: UNION is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT Id FROM Account UNION SELECT Id FROM Contact
    expect: '! MALFORMED_QUERY: ...unexpected token: ''SELECT''...'
  null-refused:
    documented: IS NULL is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Name IS NULL
    expect: '! MALFORMED_QUERY: ...unexpected token: ''IS''...'
  not-like-refused:
    documented: NOT LIKE is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Name NOT LIKE 'a'
    expect: '! MALFORMED_QUERY: ...unexpected token: ''NOT''...'
  between-refused:
    documented: BETWEEN is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE AnnualRevenue BETWEEN 1 AND 2
    expect: '! MALFORMED_QUERY: ...unexpected token: ''BETWEEN''...'
  arithmetic-refused:
    documented: arithmetic is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT AnnualRevenue + 1 FROM Account
    expect: '! MALFORMED_QUERY: ...unexpected token: ''+''...'
  comparing-two-fields-refused:
    documented: comparing two fields is refused
    source: SOQL and SOSL Reference, "WHERE"
    query: SELECT Id FROM Account WHERE Name = Site
    expect: '! MALFORMED_QUERY: ...unexpected token: ''Site''...'
  trailing-comma-refused:
    documented: a trailing comma is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT Id, FROM Account
    expect: '! MALFORMED_QUERY: ...unexpected token: ''FROM''...'
  limit-before-order-refused:
    documented: LIMIT before ORDER BY is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT Id FROM Account LIMIT 1 ORDER BY Name
    expect: '! MALFORMED_QUERY: ...unexpected token: ''ORDER''...'
  second-statement-refused:
    documented: a second statement is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT Id FROM Account; DROP TABLE Account
    expect: '! MALFORMED_QUERY: ...unexpected token: '';''...'
  sql-comment-refused:
    documented: a SQL comment is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT Id FROM Account -- all
    expect: '! MALFORMED_QUERY: ...unexpected token: ''-''...'
  template-comment-refused:
    documented: a template comment is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: 'SELECT Id FROM Account {# all #}'
    expect: '! MALFORMED_QUERY: ...unexpected token: ''{''...'
  table-function-refused:
    documented: a table function is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT Id FROM read_csv('a.csv')
    expect: '! MALFORMED_QUERY: ...unexpected token: ''(''...'
  delete-refused:
    documented: DELETE is refused
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: DELETE FROM Account
    expect: '! MALFORMED_QUERY: ...unexpected token: ''DELETE''...'
  where-needs-condition:
    documented: WHERE needs a condition
    source: SOQL and SOSL Reference, "SOQL SELECT Syntax"
    query: SELECT Id FROM Account WHERE
    expect: '! MALFORMED_QUERY: ...unexpected token: ''<EOF>''...'
  not-mix-without-parentheses:
    assumed: AND and OR do not mix without parentheses
    query: SELECT Id FROM Account WHERE Name = 'a' AND Site = 'b' OR Site = 'c'
    expect: '! MALFORMED_QUERY: ...unexpected token: ''OR''...'
  not-beside-needs-parentheses:
    assumed: NOT beside AND needs parentheses
    query: SELECT Id FROM Account WHERE Name = 'a' AND NOT Site = 'b'
    expect: '! MALFORMED_QUERY: ...unexpected token: ''NOT''...'
  aggregate-query-takes-alias:
    reported: only an aggregate query takes an alias
    source: github.com/jetstreamapp/soql-parser-js, issue 75
    query: SELECT Name n FROM Account
    expect: '! MALFORMED_QUERY: ...only aggregate expressions use field aliasing...'
  distinct-reads-field-alias:
    reported: DISTINCT reads as a field with an alias
    source: github.com/jetstreamapp/soql-parser-js, issue 75
    query: SELECT DISTINCT Name FROM Account
    expect: '! MALFORMED_QUERY: ...only aggregate expressions use field aliasing...'
  unknown-field-refused:
    reported: an unknown field is refused
    source: github.com/forcedotcom/soql-tooling, issue 86
    query: SELECT Nmae FROM Account
    expect: '! INVALID_FIELD: ...No such column ''Nmae'' on entity ''Account''. If you are attempting to use a custom field...'
  unknown-object-refused:
    reported: an unknown object is refused
    source: github.com/salesforce-python-client/pyforce, issue 25
    query: SELECT Id FROM Acount
    expect: '! INVALID_TYPE: ...sObject type ''Acount'' is not supported. If you are attempting to use a custom object...'
  text-cannot-compared-number:
    reported: text cannot be compared with a number
    source: github.com/roblesterjr04/EloquentSalesForce, issue 68
    query: SELECT Id FROM Account WHERE Name = 5
    expect: '! INVALID_FIELD: ...value of filter criterion for field ''Name'' must be of type string and should be enclosed in quotes...'
  checkbox-cannot-compared-text:
    reported: a checkbox cannot be compared with text
    source: github.com/jetstreamapp/jetstream, issue 270
    query: SELECT Id FROM Account WHERE IsDeleted = 'true'
    expect: '! INVALID_FIELD: ...value of filter criterion for field ''IsDeleted'' must be of type boolean...'
  unknown-bind-refused:
    assumed: an unknown bind is refused
    only_in_sfsim: the API takes no binds
    query: SELECT Id FROM Account WHERE Name = :missing
    expect: '! MALFORMED_QUERY: ...Variable does not exist: missing...'
  fields-not-repeat-field:
    documented: FIELDS() may not repeat a field
    source: SOQL and SOSL Reference, "SELECT"
    query: SELECT Id, FIELDS(STANDARD) FROM Account
    expect: '! INVALID_FIELD: ...duplicate field selected: Id...'
  fields-all-needs-bound:
    documented: FIELDS(ALL) needs a bound
    source: SOQL and SOSL Reference, "SELECT"
    query: SELECT FIELDS(ALL) FROM Account LIMIT 201
    expect: '! MALFORMED_QUERY: ...The SOQL FIELDS function must have a LIMIT of at most 200...'
  list-ids-bounds-fields:
    documented: a list of Ids bounds FIELDS(CUSTOM)
    source: SOQL and SOSL Reference, "SELECT"
    only_in_sfsim: its record is made in Apex, which refuses FIELDS(CUSTOM)
    query: SELECT Name, FIELDS(CUSTOM) FROM Account WHERE Id IN (:Acme)
    rows: Acme
  update-gives-rows:
    documented: FOR UPDATE gives the rows
    source: SOQL and SOSL Reference, "FOR UPDATE"
    needs_empty: [Account]
    query: SELECT Name FROM Account LIMIT 1 FOR UPDATE
    rows: Acme
  update-takes-no-order:
    documented: FOR UPDATE takes no ORDER BY
    source: SOQL and SOSL Reference, "FOR UPDATE"
    query: SELECT Name FROM Account ORDER BY Name FOR UPDATE
    expect: '! MALFORMED_QUERY: ...'
  all-rows-not-go:
    documented: ALL ROWS does not go with FOR UPDATE
    source: Apex Developer Guide, "Querying All Records with a SOQL Statement"
    query: SELECT Name FROM Account ALL ROWS FOR UPDATE
    expect: '! MALFORMED_QUERY: ...'
  using-scope-mine-gives:
    documented: USING SCOPE mine gives the user's records
    source: SOQL and SOSL Reference, "USING SCOPE"
    needs_empty: [Account]
    query: SELECT Name FROM Account USING SCOPE mine
    rows: Acme
  object-named-like-keyword:
    assumed: an object may be named like a keyword
    query: SELECT COUNT() FROM Group WHERE Group.Name = 'x'
    rows: 0
  fields-must-find-field:
    assumed: FIELDS() must find a field
    query: SELECT FIELDS(CUSTOM) FROM Account LIMIT 1
    expect: '! MALFORMED_QUERY: ...''FIELDS(...)'' expansion function must result in at least one field being selected....'
