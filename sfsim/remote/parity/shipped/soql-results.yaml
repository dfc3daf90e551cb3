setup: |
  List<Account> rows = new List<Account>{
    new Account(Name = 'A', NumberOfEmployees = 3), new Account(Name = 'B', NumberOfEmployees = 4), new Account(Name = 'N')};
  insert rows;
  List<Contact> people = new List<Contact>{new Contact(LastName = 'P', AccountId = rows[0].Id), new Contact(LastName = 'Q')};
  insert people;

probes:
  aggregates-skip-nulls:
    documented: an aggregate leaves nulls out
    source: SOQL and SOSL Reference, "Aggregate Functions"
    apex: |
      AggregateResult found = [SELECT COUNT(NumberOfEmployees) n, AVG(NumberOfEmployees) mean FROM Account WHERE Id IN :rows];
      System.debug(found.get('n')); System.debug(found.get('mean'));
    expect: 2 | 3.5
  sum-of-nothing:
    assumed: the SUM of no rows is null
    apex: System.debug([SELECT SUM(NumberOfEmployees) n FROM Account WHERE Id IN :rows AND Name = 'Z'][0].get('n'));
    expect: 'null'
  unnamed-aggregates:
    documented: only aggregates without an alias are numbered
    source: SOQL and SOSL Reference, "Use Aliases with GROUP BY"
    apex: System.debug([SELECT MIN(Name) low, MAX(Name) FROM Account WHERE Id IN :rows][0].get('expr0'));
    expect: N
  grouped-parent-field:
    assumed: a grouped parent field is keyed by its last name
    apex: System.debug([SELECT Account.Name FROM Contact WHERE Id = :people[0].Id GROUP BY Account.Name][0].get('Name'));
    expect: A
  field-not-queried:
    reported: reading a field that was not selected throws
    source: github.com/SalesforceFoundation/NPSP, fflib_MatcherDefinitions.cls
    apex: System.debug([SELECT Name FROM Account WHERE Id = :rows[0].Id].Industry);
    expect: '! System.SObjectException: SObject row was retrieved via SOQL without querying the requested field: Account.Industry'
  assigned-field-is-readable:
    assumed: assigning a field that was not selected makes it readable
    apex: |
      Account found = [SELECT Name FROM Account WHERE Id = :rows[0].Id];
      found.BillingCity = 'Leeds';
      System.debug(found.BillingCity);
    expect: Leeds
  parent-field-brings-lookup:
    assumed: selecting a parent's field also fills the lookup
    apex: System.debug([SELECT Account.Name FROM Contact WHERE Id = :people[0].Id].AccountId == rows[0].Id);
    expect: 'true'
  missing-parent-reads-null:
    assumed: a missing parent's field reads as null
    apex: System.debug([SELECT Account.Name FROM Contact WHERE Id = :people[1].Id].Account.Name);
    expect: 'null'
  no-children:
    assumed: a record without children has an empty list of them
    apex: |
      Account found = [SELECT (SELECT Id FROM Contacts) FROM Account WHERE Id = :rows[1].Id];
      System.debug(found.Contacts.size());
    expect: '0'
  no-rows-for-one:
    assumed: the text when a query for one record finds none
    apex: Account found = [SELECT Id FROM Account WHERE Id IN :rows AND Name = 'Z'];
    expect: '! System.QueryException: List has no rows for assignment to SObject'
  many-rows-for-one:
    reported: the text when a query for one record finds several
    source: github.com/watson-developer-cloud/salesforce-sdk, issue 129
    apex: Account found = [SELECT Id FROM Account WHERE Id IN :rows];
    expect: '! System.QueryException: List has more than 1 row for assignment to SObject'
  all-rows:
    documented: ALL ROWS adds the Recycle Bin
    source: Apex Developer Guide, "Querying All Records with a SOQL Statement"
    apex: |
      delete rows[1];
      System.debug([SELECT COUNT() FROM Account WHERE Id IN :rows]);
      System.debug([SELECT COUNT() FROM Account WHERE Id IN :rows ALL ROWS]);
    expect: 2 | 3
  fields-all-in-apex:
    documented: Apex refuses FIELDS(ALL)
    source: SOQL and SOSL Reference, "SELECT"
    apex: Database.query('SELECT FIELDS(ALL) FROM Account WHERE Id IN :rows LIMIT 1');
    expect: '! System.QueryException: ...'
