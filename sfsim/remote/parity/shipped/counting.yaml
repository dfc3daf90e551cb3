# Each probe logs what its work adds to the counters that it names.
setup: |
  List<Account> rows = new List<Account>();
  for (Integer i = 0; i < 3; i++) rows.add(new Account(Name = 'A' + i, NumberOfEmployees = i));
  insert rows;
  List<Contact> people = new List<Contact>{
    new Contact(LastName = 'P', AccountId = rows[0].Id), new Contact(LastName = 'Q', AccountId = rows[0].Id)};
  insert people;
  List<Integer> used() {
    return new List<Integer>{Limits.getQueries(), Limits.getQueryRows(), Limits.getDmlStatements(), Limits.getDmlRows()};
  }
  List<Integer> base = used();
  void queries() { System.debug('queries ' + (used()[0] - base[0]) + ', rows ' + (used()[1] - base[1])); }
  void dml() { System.debug('statements ' + (used()[2] - base[2]) + ', rows ' + (used()[3] - base[3])); }
  List<SObject> found;

probes:
  query:
    documented: a query counts once, with the rows that it gives
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: found = [SELECT Id FROM Account WHERE Id IN :rows LIMIT 2]; queries();
    expect: queries 1, rows 2
  parent-field:
    assumed: a parent's field counts nothing more
    apex: found = [SELECT Account.Name FROM Contact WHERE Id IN :people]; queries();
    expect: queries 1, rows 2
  semi-join:
    assumed: a semi-join counts nothing more
    apex: found = [SELECT Id FROM Account WHERE Id IN (SELECT AccountId FROM Contact WHERE Id IN :people)]; queries();
    expect: queries 1, rows 1
  child-query:
    documented: a child query has its own counter, and its rows count
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: |
      found = [SELECT (SELECT Id FROM Contacts) FROM Account WHERE Id IN :rows];
      queries(); System.debug(Limits.getAggregateQueries());
    expect: queries 1, rows 5 | 1
  count:
    documented: COUNT() counts as one row
    source: Apex Developer Guide, "Working with SOQL Aggregate Functions"
    apex: Integer n = [SELECT COUNT() FROM Account WHERE Id IN :rows]; queries();
    expect: queries 1, rows 1
  grouped-count:
    documented: a grouped COUNT counts one row for each group
    source: Apex Developer Guide, "Working with SOQL Aggregate Functions"
    apex: found = [SELECT COUNT(Id) FROM Contact WHERE Id IN :people GROUP BY AccountId]; queries();
    expect: queries 1, rows 1
  sum:
    documented: any other aggregate counts every row that it reads
    source: Apex Developer Guide, "Working with SOQL Aggregate Functions"
    apex: found = [SELECT SUM(NumberOfEmployees) FROM Account WHERE Id IN :rows]; queries();
    expect: queries 1, rows 3
  for-loop:
    assumed: a SOQL for loop is one query, with all its rows
    apex: |
      for (Account each : [SELECT Id FROM Account WHERE Id IN :rows]) {} queries();
    expect: queries 1, rows 3
  locator:
    assumed: outside a batch, a locator's rows also count as query rows once they are read
    apex: |
      Database.QueryLocatorIterator each = Database.getQueryLocator([SELECT Id FROM Account WHERE Id IN :rows]).iterator();
      while (each.hasNext()) each.next();
      queries(); System.debug(Limits.getQueryLocatorRows());
    expect: queries 1, rows 3 | 3
  update:
    documented: a statement counts once, with the rows that it is given
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: update rows; dml();
    expect: statements 1, rows 3
  empty-list:
    assumed: DML on an empty list is free
    apex: insert new List<Account>(); dml();
    expect: statements 0, rows 0
  failed-rows:
    assumed: the rows that fail in a partial save count too
    apex: Database.insert(new List<Contact>{new Contact(LastName = 'R'), new Contact()}, false); dml();
    expect: statements 1, rows 2
  cascade:
    assumed: children that a delete takes along do not count
    apex: delete rows[0]; dml();
    expect: statements 1, rows 1
  savepoint:
    documented: a savepoint and a rollback are a statement each, without rows
    source: Apex Developer Guide, "Transaction Control"
    apex: Database.rollback(Database.setSavepoint()); dml();
    expect: statements 2, rows 0
  rollback-refunds-nothing:
    assumed: a rollback gives no counter back
    apex: |
      Savepoint point = Database.setSavepoint();
      update rows;
      found = [SELECT Id FROM Account WHERE Id IN :rows];
      Database.rollback(point);
      dml(); queries();
    expect: statements 3, rows 3 | queries 1, rows 3
  empty-recycle-bin:
    documented: emptying the bin counts the rows again
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: delete people; Database.emptyRecycleBin(people); dml();
    expect: statements 2, rows 4
