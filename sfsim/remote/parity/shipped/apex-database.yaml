files:
  Walker.cls: |
    public class Walker implements Queueable {
        Database.Cursor rows = Database.getCursor('SELECT Name FROM Account ORDER BY Name');
        Integer position = 0;
        public void execute(QueueableContext context) {
            System.debug(rows.fetch(position++, 1)[0].get('Name') + ' ' + Limits.getFetchCallsOnApexCursor());
            if (position < rows.getNumRecords()) System.enqueueJob(this);
        }
    }

probes:
  dynamic-query-binds-variables:
    documented: a dynamic query binds the variables in scope
    source: Apex Developer Guide, "Dynamic SOQL"
    needs_empty: [Account]
    apex: |
      insert new List<Account>{new Account(Name = 'a'), new Account(Name = 'b')};
      String wanted = 'b';
      List<Account> found = Database.query('SELECT Name FROM Account WHERE Name = :WANTED');
      Account one = Database.query('SELECT Name FROM Account ORDER BY Name LIMIT 1');
      System.debug(found[0].Name + one.Name + Database.countQuery('SELECT COUNT() FROM Account'));
      System.debug(Limits.getQueries() + ' ' + Limits.getQueryRows());
    output: |
      ba2
      3 3
  dynamic-bind-not-scope:
    documented: a dynamic bind that is not in scope
    source: Apex Developer Guide, "Dynamic SOQL"
    needs_empty: [Account]
    apex: Database.query('SELECT Id FROM Account WHERE Name = :absent');
    output: '! System.QueryException: Variable does not exist: absent'
  keys-bind-map-ignore:
    documented: keys of a bind map ignore case, and may not differ by case alone
    source: Apex Developer Guide, "Dynamic SOQL"
    needs_empty: [Account]
    apex: |
      insert new Account(Name = 'a');
      String soql = 'SELECT Id FROM Account WHERE Name IN :names';
      Map<String, Object> binds = new Map<String, Object>{'Names' => new Set<String>{'a'}};
      System.debug(Database.queryWithBinds(soql, binds, AccessLevel.USER_MODE).size());
      binds.put('names', null);
      Database.queryWithBinds(soql, binds, AccessLevel.USER_MODE);
    output: |
      1
      ! System.QueryException: The bindMap consists of duplicate case-insensitive keys: [Names, names]
  key-bind-map-lacks:
    assumed: a key that the bind map lacks
    needs_empty: [Account]
    apex: Database.queryWithBinds('SELECT Id FROM Account WHERE Name = :n', new Map<String, Object>(), AccessLevel.SYSTEM_MODE);
    output: '! System.QueryException: Key ''n'' does not exist in the bindMap'
  count-goes-countquery-alone:
    assumed: COUNT() goes with countQuery alone
    only_in_sfsim: it takes more than one transaction
    apex: |
      Database.query('SELECT COUNT() FROM Account');
      -- next
      Database.countQuery('SELECT Id FROM Account');
    output: |
      ! System.QueryException: Use countQuery() for [select count()...] queries
      ! System.QueryException: countQuery() can only be used with [select count()...] queries
  inline-query-getquerylocator-counts:
    documented: an inline query in getQueryLocator counts once, and as locator rows
    source: Apex Reference Guide, "Limits Class"
    needs_empty: [Account]
    apex: |
      insert new List<Account>{new Account(Name = 'a'), new Account(Name = 'b'), new Account(Name = 'c')};
      String left = 'c';
      Database.QueryLocator locator = Database.getQueryLocator([SELECT Name FROM Account WHERE Name != :left ORDER BY Name]);
      System.debug(Limits.getQueries() + ' ' + Limits.getQueryRows() + ' ' + Limits.getQueryLocatorRows());
      Database.QueryLocatorIterator rows = locator.iterator();
      while (rows.hasNext()) System.debug(rows.next().get('Name'));
      Iterable<SObject> all = locator;
      System.debug(all.iterator().next().get('Name'));
    output: |
      1 0 2
      a
      b
      a
  partial-save-gives-result:
    documented: a partial save gives a result for each record
    source: Apex Reference Guide, "SaveResult Class"
    needs_empty: [Account]
    apex: |
      List<Database.SaveResult> results = Database.insert(new List<Account>{new Account(), new Account(Name = 'a')}, false);
      Database.Error error = results[0].getErrors()[0];
      System.debug(results[0].isSuccess() + ' ' + results[0].getId() + ' ' + error.getFields());
      System.debug(error.getStatusCode() == StatusCode.REQUIRED_FIELD_MISSING);
      System.debug(results[1].isSuccess() && results[1].getId() == [SELECT Id FROM Account].Id);
    output: |
      false null (Name)
      true
      true
  without-allornone-bad-record:
    documented: without allOrNone, one bad record fails the call, and the exception tells which
    source: Apex Reference Guide, "Exception Class and Built-In Exceptions"
    needs_empty: [Account]
    apex: |
      try {
          Database.insert(new List<Account>{new Account(Name = 'a'), new Account()});
      } catch (DmlException e) {
          System.debug(e.getNumDml() + ' ' + e.getDmlIndex(0) + ' ' + e.getDmlType(0) + ' ' + e.getDmlFieldNames(0));
          System.debug(e.getDmlMessage(0) + ' ' + (e.getDmlFields(0)[0] == Account.Name));
      }
      System.debug([SELECT COUNT() FROM Account]);
    output: |
      1 1 REQUIRED_FIELD_MISSING (Name)
      Required fields are missing: [Name] true
      0
  upsert-says-whether-created:
    documented: upsert says whether it created
    source: Apex Reference Guide, "UpsertResult Methods"
    apex: |
      Contact first = new Contact(LastName = 'a', Email = 'a@example.com');
      System.debug(Database.upsert(first, Contact.Email).isCreated());
      Database.UpsertResult again = Database.upsert(new Contact(LastName = 'b', Email = 'a@example.com'), Contact.Email, false);
      System.debug(again.isCreated() + ' ' + (again.getId() == first.Id));
    output: |
      true
      false true
  delete-undelete-emptyrecyclebin-take:
    documented: delete, undelete and emptyRecycleBin take Ids
    source: Apex Reference Guide, "Database Class"
    apex: |
      Id key = Database.insert(new Account(Name = 'a')).getId();
      System.debug(Database.delete(key).isSuccess() && Database.undelete(new List<Id>{key})[0].isSuccess());
      Database.delete(new List<Id>{key});
      System.debug(Database.emptyRecycleBin(new List<Id>{key})[0].isSuccess());
      System.debug(Database.undelete(key, false).isSuccess());
    output: |
      true
      true
      false
  dmloptions-truncate-text-allow:
    documented: DMLOptions truncate text, and allow partial success unless told otherwise
    source: Apex Developer Guide, "Setting DML Options"
    needs_empty: [Account]
    apex: |
      Database.DMLOptions options = new Database.DMLOptions();
      options.allowFieldTruncation = true;
      options.emailHeader.triggerUserEmail = true;
      Database.insert(new List<Account>{new Account(Name = 'x'.repeat(300)), new Account()}, options);
      System.debug([SELECT Name FROM Account].Name.length());
      options.optAllOrNone = true;
      Database.insert(new Account(), options);
    output: |
      255
      ! System.DmlException: Insert failed. First exception on row 0; first error: REQUIRED_FIELD_MISSING...
  savepoints-count-statements-rollback:
    documented: savepoints count as statements, and a rollback ends the later ones
    source: Apex Developer Guide, "Transaction Control"
    needs_empty: [Account]
    apex: |
      Savepoint first = Database.setSavepoint();
      insert new Account(Name = 'a');
      Savepoint second = Database.setSavepoint();
      Database.rollback(first);
      System.debug([SELECT COUNT() FROM Account] + ' ' + Limits.getDmlStatements());
      Database.rollback(second);
    output: |
      0 4
      ! System.TypeException: Savepoint does not exist in this context
  results-made-json-tests:
    reported: results are made from JSON in tests
    source: github.com/jongpie/NebulaLogger, LoggerMockDataCreator.cls
    apex: |
      String text = '{"success":false,"errors":[{"message":"no","statusCode":"DUPLICATE_VALUE"}]}';
      Database.SaveResult result = (Database.SaveResult) JSON.deserialize(text, Database.SaveResult.class);
      System.debug(result.isSuccess() + ' ' + result.getErrors()[0].getStatusCode());
    output: false DUPLICATE_VALUE
  cursor-lasts-through-chain:
    documented: a cursor lasts through a chain of jobs
    source: Apex Developer Guide, "Apex Cursors"
    only_in_sfsim: it takes more than one transaction
    apex: |
      insert new List<Account>{new Account(Name = 'a'), new Account(Name = 'b')};
      System.enqueueJob(new Walker());
      System.debug(Limits.getApexCursorRows() + ' ' + Limits.getQueryRows());
      -- advance 1m
    output: |
      2 0
      a 1
      b 1
  fetch-past-end:
    assumed: a fetch past the end
    needs_empty: [Account]
    apex: |
      insert new Account(Name = 'a');
      Database.getCursor('SELECT Id FROM Account').fetch(0, 2);
    output: '! System.InvalidParameterValueException: Fetch beyond bound detected: 2'
  page-skips-rows-were:
    documented: a page skips the rows that were deleted since its cursor was made
    source: Apex Reference Guide, "PaginationCursor Class"
    needs_empty: [Account]
    apex: |
      List<Account> accounts = new List<Account>{new Account(Name = 'a'), new Account(Name = 'b'), new Account(Name = 'c')};
      insert accounts;
      Database.PaginationCursor pages = Database.getPaginationCursor('SELECT Name FROM Account ORDER BY Name');
      delete accounts[1];
      Database.CursorFetchResult page = pages.fetchPage(0, 2);
      System.debug(page.getRecords()[1].get('Name') + ' ' + page.getNextIndex() + ' ' + page.getNumDeletedRecords());
      System.debug(pages.fetchDeleted(0, 3));
    output: |
      c 3 1
      1
  library-objects-show-apex:
    assumed: library objects show as Apex text
    needs_empty: [Account]
    apex: |
      AsyncOptions options = new AsyncOptions();
      options.MaximumQueueableStackDepth = 2;
      System.debug(options);
      System.debug(Database.getQueryLocator('SELECT Id FROM Account') + ' ' + Database.setSavepoint());
    output: |
      AsyncOptions:[duplicateSignature=null, maximumQueueableStackDepth=2, minimumQueueableDelayInMinutes=null]
      Database.QueryLocator[Query=SELECT Id FROM Account] System.Savepoint
