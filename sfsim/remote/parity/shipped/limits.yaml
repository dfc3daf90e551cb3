setup: |
  Integer deeper(Integer depth) { return deeper(depth + 1); }
  Account acme = new Account(Name = 'Parity probe');
  List<SObject> found;

probes:
  synchronous-maximums:
    documented: the limits of a synchronous transaction
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: |
      System.debug(new List<Integer>{Limits.getLimitQueries(), Limits.getLimitQueryRows(), Limits.getLimitDmlStatements(),
        Limits.getLimitDmlRows(), Limits.getLimitCpuTime(), Limits.getLimitAggregateQueries(), Limits.getLimitQueueableJobs()});
    expect: '[100, 50000, 150, 10000, 10000, 300, 50]'
  heap-maximum:
    assumed: heap is 10,000,000 bytes from Winter '27, and 6,000,000 before
    apex: System.debug(Limits.getLimitHeapSize());
    expect: '...000000'
  reaching-is-legal:
    documented: the 100th query is allowed
    source: Apex Developer Guide, "Execution Governors and Limits"
    apex: |
      while (Limits.getQueries() < 100) found = [SELECT Id FROM Account WHERE Id = null];
      System.debug(Limits.getQueries());
    expect: '100'
  queries:
    reported: the 101st query ends the transaction, whatever is caught
    source: github.com/SalesforceLabs/ActionPlansV4, issue 172
    apex: for (Integer i = 0; i < 101; i++) found = [SELECT Id FROM Account WHERE Id = null];
    expect: '! System.LimitException: Too many SOQL queries: 101'
  child-queries:
    assumed: the text for the 301st child query
    apex: |
      insert acme;
      for (Integer i = 0; i < 76; i++) {
        found = [SELECT (SELECT Id FROM Contacts), (SELECT Id FROM Opportunities), (SELECT Id FROM Cases), (SELECT Id FROM Tasks)
          FROM Account WHERE Id = :acme.Id];
      }
    expect: '! System.LimitException: Too many aggregate queries: 301'
  query-rows:
    reported: the message has the limit plus one, not the total
    source: github.com/SalesforceFoundation/NPSP, issue 2081
    apex: |
      List<Account> rows = new List<Account>();
      for (Integer i = 0; i < 600; i++) rows.add(new Account(Name = 'A' + i));
      insert rows;
      for (Integer i = 0; i < 84; i++) found = [SELECT MAX(Name) FROM Account WHERE Id IN :rows];
    expect: '! System.LimitException: Too many query rows: 50001'
  dml-statements:
    reported: the 151st statement ends the transaction
    source: github.com/SalesforceFoundation/NPSP, issue 2095
    apex: for (Integer i = 0; i < 151; i++) Database.setSavepoint();
    expect: '! System.LimitException: Too many DML statements: 151'
  dml-rows-in-partial-save:
    assumed: a partial save does not soften a limit
    apex: |
      List<Contact> nameless = new List<Contact>();
      for (Integer i = 0; i < 10050; i++) nameless.add(new Contact());
      Database.insert(nameless, false);
    expect: '! System.LimitException: Too many DML rows: 10001'
  stack-depth:
    reported: calls nest 1,000 deep
    source: github.com/jamessimone/salesforce-round-robin, issue 8
    apex: deeper(0);
    expect: '! System.LimitException: Maximum stack depth reached: 1001'
