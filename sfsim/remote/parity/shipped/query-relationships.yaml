needs_empty: [Query_Probe__c]
setup: |
  Id Acme = Database.insert(new Account(Name = 'Acme', Site = 'Leeds')).getId();
  Id Birch = Database.insert(new Account(Name = 'Birch', ParentId = Acme)).getId();
  Id Cedar = Database.insert(new Account(Name = 'Cedar', Site = 'York', ParentId = Birch)).getId();
  Id Ames = Database.insert(new Contact(LastName = 'Ames', AccountId = Acme)).getId();
  insert new Contact(LastName = 'Baker', AccountId = Acme);
  insert new Contact(LastName = 'Cole', AccountId = Birch);
  insert new Contact(LastName = 'Dunn');
  Id Gone = Database.insert(new Contact(LastName = 'Gone', AccountId = Cedar)).getId();
  insert new Case(Subject = 'Broken', ContactId = Ames);
  insert new Case(Subject = 'Lost');
  Id Lee = Database.insert(new Lead(LastName = 'Lee', Company = 'Larch')).getId();
  Id Widget = Database.insert(new Query_Probe__c(Name = 'Widget', Account__c = Cedar)).getId();
  insert new Task(Subject = 'Call', WhatId = Acme, WhoId = Ames);
  insert new Task(Subject = 'Fix', WhatId = Widget);
  insert new Task(Subject = 'Meet', WhoId = Lee);
  Database.delete(Gone);

probes:
  query-reads-parents-grandparents:
    documented: a query reads parents and grandparents
    source: SOQL and SOSL Reference, "Using Relationship Queries"
    needs_empty: [Contact]
    query: SELECT LastName, Account.Name, Account.Parent.Name FROM Contact
    rows: |
      Ames   Acme   null
      Baker  Acme   null
      Cole   Birch  Acme
      Dunn   null   null
  custom-lookup-read-through:
    documented: a custom lookup is read through __r
    source: SOQL and SOSL Reference, "Understanding Relationship Names, Custom Objects, and Custom Fields"
    query: SELECT Account__r.Parent.Parent.Site FROM Query_Probe__c WHERE Account__r.Name = 'cedar'
    rows: Leeds
  rows-without-parent-match:
    documented: rows without a parent match
    source: SOQL and SOSL Reference, "null Values in Lookup Relationships and Outer Joins"
    needs_empty: [Contact]
    query: SELECT LastName FROM Contact WHERE Account.Site = null
    rows: |
      Cole
      Dunn
  keeps-rows-without-parent:
    documented: OR keeps rows without a parent
    source: SOQL and SOSL Reference, "null Values in Lookup Relationships and Outer Joins"
    needs_empty: [Contact]
    query: SELECT LastName FROM Contact WHERE Account.Name = 'Birch' OR LastName = 'Dunn'
    rows: |
      Cole
      Dunn
  order-keeps-rows-without:
    documented: ORDER BY keeps rows without a parent
    source: SOQL and SOSL Reference, "null Values in Lookup Relationships and Outer Joins"
    needs_empty: [Contact]
    query: SELECT LastName FROM Contact ORDER BY Account.Name DESC
    rows: |
      Dunn
      Cole
      Ames
      Baker
  nulls-last-no-effect:
    documented: NULLS LAST has no effect on a lookup
    source: SOQL and SOSL Reference, "ORDER BY"
    needs_empty: [Contact]
    query: SELECT LastName FROM Contact ORDER BY AccountId NULLS LAST
    rows: |
      Dunn
      Ames
      Baker
      Cole
  objects-parents-take-aliases:
    documented: objects and parents take aliases
    source: SOQL and SOSL Reference, "Alias Notation"
    needs_empty: [Contact]
    query: SELECT c.LastName, a.Name FROM Contact c, c.Account a WHERE a.Name = 'Birch'
    rows: Cole  Birch
  object-name-lead-field:
    assumed: the object's name may lead a field's
    query: SELECT Contact.LastName FROM Contact WHERE Contact.AccountId = :Birch
    rows: Cole
  subquery-gives-children:
    documented: a subquery gives children
    source: SOQL and SOSL Reference, "Using Relationship Queries"
    needs_empty: [Account]
    query: SELECT Name, (SELECT LastName FROM Contacts) FROM Account
    rows: |
      Acme   [Ames, Baker]
      Birch  [Cole]
      Cedar  []
  subquery-limit-applies-each:
    assumed: a subquery's LIMIT applies to each parent
    needs_empty: [Account]
    query: SELECT (SELECT LastName FROM Account.Contacts WHERE LastName != 'x' ORDER BY LastName DESC LIMIT 1) FROM Account
    rows: |
      [Baker]
      [Cole]
      []
  children-children:
    documented: children of children
    source: SOQL and SOSL Reference, "Understanding Relationship Query Limitations"
    query: SELECT (SELECT LastName, (SELECT Subject FROM Cases) FROM Contacts) FROM Account WHERE Id = :Acme
    rows: '[Ames/[Broken], Baker/[]]'
  custom-object-activities:
    assumed: a custom object has activities
    query: SELECT (SELECT Subject FROM Tasks) FROM Query_Probe__c
    rows: '[Fix]'
  offset-works-subquery-under:
    documented: OFFSET works in a subquery under LIMIT 1
    source: SOQL and SOSL Reference, "OFFSET"
    needs_empty: [Account]
    query: SELECT (SELECT LastName FROM Contacts OFFSET 1) FROM Account LIMIT 1
    rows: '[Baker]'
  offset-refused-other-subqueries:
    documented: OFFSET is refused in other subqueries
    source: SOQL and SOSL Reference, "OFFSET"
    query: SELECT (SELECT LastName FROM Contacts OFFSET 1) FROM Account
    expect: '! MALFORMED_QUERY: ...'
  path-five-parents:
    documented: a path may have five parents
    source: SOQL and SOSL Reference, "Understanding Relationship Query Limitations"
    needs_empty: [Account]
    query: SELECT Parent.Parent.Parent.Parent.Parent.Name FROM Account LIMIT 1
    rows: 'null'
  path-not-six-parents:
    documented: a path may not have six parents
    source: SOQL and SOSL Reference, "Understanding Relationship Query Limitations"
    query: SELECT Parent.Parent.Parent.Parent.Parent.Parent.Name FROM Account
    expect: '! MALFORMED_QUERY: ...'
  subqueries-go-five-levels:
    documented: subqueries go five levels deep, with the root
    source: SOQL and SOSL Reference, "Understanding Relationship Query Limitations"
    query: SELECT (SELECT (SELECT (SELECT (SELECT (SELECT Id FROM ChildAccounts) FROM ChildAccounts) FROM ChildAccounts) FROM ChildAccounts) FROM ChildAccounts) FROM Account
    expect: '! MALFORMED_QUERY: ...'
  subquery-takes-no-aggregate:
    assumed: a subquery takes no aggregate
    query: SELECT (SELECT COUNT(Id) FROM Contacts) FROM Account
    expect: '! MALFORMED_QUERY: ...only root queries support aggregate expressions...'
  unknown-parent-refused:
    reported: an unknown parent is refused
    source: github.com/forcedotcom/SFDX-Data-Move-Utility, issue 1194
    query: SELECT Acount.Name FROM Contact
    expect: '! INVALID_FIELD: ...Didn''t understand relationship ''Acount'' in field path....'
  children-read-subquery:
    assumed: children are read only by a subquery
    query: SELECT Contacts.Name FROM Account
    expect: '! INVALID_FIELD: ...Didn''t understand relationship ''Contacts'' in field path....'
  unknown-child-relationship-refused:
    assumed: an unknown child relationship is refused
    query: SELECT (SELECT Id FROM Contact) FROM Account
    expect: '! INVALID_TYPE: ...Didn''t understand relationship ''Contact'' in FROM part of query call....'
  semi-join-filters-children:
    documented: a semi-join filters by children
    source: SOQL and SOSL Reference, "Comparison Operators"
    needs_empty: [Account]
    query: SELECT Name FROM Account WHERE Id IN (SELECT AccountId FROM Contact WHERE LastName > 'B')
    rows: |
      Acme
      Birch
  child-subquery-takes-semi-join:
    assumed: a child subquery takes a semi-join, although the guide says that it may not
    needs_empty: [Account]
    query: SELECT Name, (SELECT LastName FROM Contacts WHERE Id IN (SELECT ContactId FROM Case)) FROM Account
    rows: |
      Acme   [Ames]
      Birch  []
      Cedar  []
  null-subquery-not-empty:
    assumed: a null in the subquery does not empty an anti-join
    needs_empty: [Account]
    query: SELECT Name FROM Account WHERE Id NOT IN (SELECT AccountId FROM Contact)
    rows: Cedar
  blank-lookup-not-subquery:
    assumed: a blank lookup is not in the subquery
    needs_empty: [Contact]
    query: SELECT LastName FROM Contact WHERE AccountId NOT IN (SELECT Id FROM Account WHERE Site = 'Leeds')
    rows: |
      Cole
      Dunn
  query-two-semi-joins:
    documented: a query may have two semi-joins
    source: SOQL and SOSL Reference, "Comparison Operators"
    needs_empty: [Account]
    query: |
      SELECT Name FROM Account WHERE Name IN ('Acme', 'Cedar')
      AND Id IN (SELECT AccountId FROM Contact) AND Id NOT IN (SELECT Account__c FROM Query_Probe__c)
    rows: Acme
  semi-join-filter-polymorphic-lookup:
    documented: a semi-join may filter a polymorphic lookup
    source: SOQL and SOSL Reference, "Comparison Operators"
    needs_empty: [Task]
    query: SELECT Subject FROM Task WHERE WhatId IN (SELECT Id FROM Query_Probe__c)
    rows: Fix
  three-semi-joins-refused:
    documented: three semi-joins are refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: |
      SELECT Id FROM Account WHERE Id IN (SELECT AccountId FROM Contact) AND Id IN (SELECT AccountId FROM Contact)
      AND Id IN (SELECT AccountId FROM Contact)
    expect: '! MALFORMED_QUERY: ...Maximum 2...'
  semi-join-under-refused:
    documented: a semi-join under OR is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Name = 'a' OR Id IN (SELECT AccountId FROM Contact)
    expect: '! MALFORMED_QUERY: ...Semi join sub-selects...'
  semi-join-under-not-refused:
    documented: a semi-join under NOT is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE NOT Id IN (SELECT AccountId FROM Contact)
    expect: '! MALFORMED_QUERY: ...Semi join sub-selects...'
  nested-semi-join-refused:
    documented: a nested semi-join is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id IN (SELECT AccountId FROM Contact WHERE Id IN (SELECT ContactId FROM Case))
    expect: '! MALFORMED_QUERY: ...Semi join sub-selects...'
  semi-join-same-object-refused:
    documented: a semi-join on the same object is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id IN (SELECT ParentId FROM Account)
    expect: '! MALFORMED_QUERY: ...The inner and outer selects...'
  semi-join-task-refused:
    documented: a semi-join on Task is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id IN (SELECT WhatId FROM Task)
    expect: '! MALFORMED_QUERY: ...Entity ''Task''...'
  semi-join-needs-id-left:
    documented: a semi-join needs an Id on the left
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Name IN (SELECT LastName FROM Contact)
    expect: '! INVALID_QUERY_FILTER_OPERATOR: ...'
  semi-join-takes-no-path:
    documented: a semi-join takes no path on the left
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Parent.Id IN (SELECT AccountId FROM Contact)
    expect: '! INVALID_QUERY_FILTER_OPERATOR: ...'
  semi-join-selects-no-path:
    documented: a semi-join selects no path
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id IN (SELECT Account.Id FROM Contact)
    expect: '! MALFORMED_QUERY: ...The inner select field...'
  semi-join-selects-field:
    documented: a semi-join selects one field
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id IN (SELECT AccountId, Id FROM Contact)
    expect: '! MALFORMED_QUERY: ...'
  semi-join-sides-target:
    documented: a semi-join's sides have one target
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id IN (SELECT Id FROM Contact)
    expect: '! INVALID_FIELD: ...The selected field...'
  semi-join-takes-no-limit:
    documented: a semi-join takes no LIMIT
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id IN (SELECT AccountId FROM Contact LIMIT 1)
    expect: '! MALFORMED_QUERY: ...'
  polymorphic-parent-gives-name:
    documented: a polymorphic parent gives its name and type
    source: SOQL and SOSL Reference, "Understanding Relationship Fields and Polymorphic Fields"
    needs_empty: [Task]
    query: SELECT What.Name, What.Type, Who.LastName, Owner.Type FROM Task
    rows: |
      Acme    Account         Ames  User
      Widget  Query_Probe__c  null  User
      null    null            Lee   User
  filter-polymorphic-parent-type:
    documented: a filter on a polymorphic parent's type
    source: SOQL and SOSL Reference, "Filter on Polymorphic Relationship Fields"
    needs_empty: [Task]
    query: SELECT Subject FROM Task WHERE Who.Type = 'Lead'
    rows: Meet
  polymorphic-parent-fields-name:
    documented: a polymorphic parent has only the fields of Name
    source: Object Reference, "Name"
    query: SELECT What.Site FROM Task
    expect: '! INVALID_FIELD: ...No such column ''Site'' on entity ''Name''...'
  typeof-chooses-fields-type:
    documented: TYPEOF chooses fields by type
    source: SOQL and SOSL Reference, "TYPEOF"
    only_in_sfsim: its answer has the user's name
    query: SELECT TYPEOF What WHEN Account THEN Site, Owner.Name ELSE Name END FROM Task
    rows: |
      Leeds/Admin
      Widget
      null
  typeof-without-else-gives:
    assumed: TYPEOF without ELSE gives null for other types
    needs_empty: [Task]
    query: SELECT TYPEOF Who WHEN Lead THEN Company END FROM Task
    rows: |
      null
      null
      Larch
  typeof-polymorphic-fields:
    documented: TYPEOF is only for polymorphic fields
    source: SOQL and SOSL Reference, "TYPEOF"
    query: SELECT TYPEOF Account WHEN Account THEN Name END FROM Contact
    expect: '! MALFORMED_QUERY: ...'
  typeof-field-cannot-selected:
    documented: TYPEOF's field cannot be selected as well
    source: SOQL and SOSL Reference, "TYPEOF"
    query: SELECT What.Name, TYPEOF What WHEN Account THEN Site END FROM Task
    expect: '! MALFORMED_QUERY: ...'
  typeof-takes-no-grouping:
    documented: TYPEOF takes no grouping
    source: SOQL and SOSL Reference, "TYPEOF"
    query: SELECT TYPEOF What WHEN Account THEN Site END FROM Task GROUP BY WhatId
    expect: '! MALFORMED_QUERY: ...'
  deleted-rows-need-all:
    documented: deleted rows need ALL ROWS
    source: Apex Developer Guide, "Querying All Records with a SOQL Statement"
    needs_empty: [Contact]
    query: SELECT COUNT() FROM Contact WHERE IsDeleted = true
    rows: 0
  all-rows-finds-deleted:
    documented: ALL ROWS finds deleted rows
    source: Apex Developer Guide, "Querying All Records with a SOQL Statement"
    needs_empty: [Contact]
    query: SELECT LastName, IsDeleted FROM Contact WHERE AccountId IN (:Birch, :Cedar) ALL ROWS
    rows: |
      Cole  false
      Gone  true
  all-rows-holds-subqueries:
    assumed: ALL ROWS holds for subqueries too
    needs_empty: [Account]
    query: SELECT (SELECT LastName FROM Contacts) FROM Account WHERE Name = 'Cedar' ALL ROWS
    rows: '[Gone]'
  malformed-id-refused:
    assumed: a malformed Id is refused
    query: SELECT Id FROM Account WHERE Id = 'abc'
    expect: '! INVALID_QUERY_FILTER_OPERATOR: ...invalid ID field: abc...'
  semi-join-note-refused:
    documented: a semi-join on Note is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id IN (SELECT ParentId FROM Note)
    expect: '! MALFORMED_QUERY: ...Entity ''Note''...'
  semi-join-attachment-refused:
    documented: a semi-join on Attachment is refused
    source: SOQL and SOSL Reference, "Comparison Operators"
    query: SELECT Id FROM Account WHERE Id NOT IN (SELECT ParentId FROM Attachment)
    expect: '! MALFORMED_QUERY: ...Entity ''Attachment''...'
  typeof-not-go-functions:
    documented: TYPEOF does not go with functions
    source: SOQL and SOSL Reference, "TYPEOF"
    query: SELECT toLabel(Status), TYPEOF What WHEN Account THEN Site END FROM Task
    expect: '! MALFORMED_QUERY: ...TYPEOF cannot be used with functions...'
