setup: |
  Account acme = new Account(Name = 'Parity probe', BillingCity = 'Leeds');
  insert acme;

probes:
  required-field:
    reported: a missing required field fails the insert
    source: github.com/SFDO-Community/declarative-lookup-rollup-summaries, issue 844
    apex: insert new Contact();
    expect: '! System.DmlException: Insert failed. First exception on row 0; first error: REQUIRED_FIELD_MISSING, Required fields are missing: [LastName]: [LastName]'
  blank-is-missing:
    documented: text of spaces alone is stored as null
    source: Apex Developer Guide, "Primitive Data Types"
    apex: update new Account(Id = acme.Id, Name = '  ');
    expect: '! System.DmlException: Update failed. First exception on row 0 with id <Id 001 #1>; first error: REQUIRED_FIELD_MISSING, ...'
  text-too-long:
    reported: text past the field's length fails the insert
    source: github.com/SalesforceLabs/Milestones-PM, issue 32
    apex: insert new Contact(LastName = 'x'.repeat(81));
    expect: '! System.DmlException: ...STRING_TOO_LONG, Last Name: data value too large: x... (max length=80): [LastName]'
  truncation:
    documented: allowFieldTruncation cuts long text
    source: Apex Developer Guide, "Setting DML Options"
    apex: |
      Database.DMLOptions options = new Database.DMLOptions();
      options.allowFieldTruncation = true;
      Id made = Database.insert(new Contact(LastName = 'x'.repeat(81)), options).getId();
      System.debug([SELECT LastName FROM Contact WHERE Id = :made].LastName.length());
    expect: '80'
  bad-email:
    assumed: the text for an email address without an @
    apex: insert new Contact(LastName = 'P', Email = 'nobody');
    expect: '! System.DmlException: ...INVALID_EMAIL_ADDRESS, ...: [Email]'
  insert-with-id:
    assumed: a record with an Id cannot be inserted
    apex: insert acme;
    expect: '! System.DmlException: ...INVALID_FIELD_FOR_INSERT_UPDATE, cannot specify Id in an insert call: [Id]'
  update-without-id:
    reported: a record without an Id cannot be updated
    source: github.com/trailheadapps/apex-recipes, CustomRestEndpointRecipes_Tests.cls
    apex: update new Account(Name = 'A');
    expect: '! System.DmlException: ...MISSING_ARGUMENT, Id not specified in an update call: []'
  update-deleted:
    reported: a deleted record cannot be updated
    source: github.com/SFDO-Community/declarative-lookup-rollup-summaries, RollupServiceTest6.cls
    apex: |
      delete acme;
      update acme;
    expect: '! System.DmlException: ...ENTITY_IS_DELETED, entity is deleted: []'
  lookup-to-deleted:
    assumed: a lookup cannot be set to a deleted record
    apex: |
      delete acme;
      insert new Contact(LastName = 'P', AccountId = acme.Id);
    expect: '! System.DmlException: ...ENTITY_IS_DELETED, entity is deleted: []'
  undelete-live:
    assumed: only a deleted record can be undeleted
    apex: undelete acme;
    expect: '! System.DmlException: ...UNDELETE_FAILED, Entity is not in the recycle bin: []'
  id-twice:
    reported: an Id twice in a list throws, even in a partial save
    source: github.com/SalesforceFoundation/EDA, TDTM_Runnable.cls
    apex: Database.update(new List<Account>{acme, new Account(Id = acme.Id)}, false);
    expect: '! System.ListException: Duplicate id in list: <Id 001 #1>'
  too-many-type-changes:
    documented: a list may have ten runs of one type
    source: Apex Developer Guide, "Things You Should Know about Data in Apex"
    apex: |
      List<SObject> mixed = new List<SObject>();
      for (Integer i = 0; i < 6; i++) { mixed.add(new Account(Name = 'A' + i)); mixed.add(new Contact(LastName = 'P' + i)); }
      insert mixed;
    expect: '! System.TypeException: Cannot have more than 10 chunks in a single operation...'
  mixed-dml:
    documented: a setup object cannot be saved beside data
    source: Apex Developer Guide, "sObjects That Can’t Be Used Together in DML Operations"
    apex: insert new UserRole(Name = 'Parity probe');
    expect: '! System.DmlException: ...MIXED_DML_OPERATION, ...: UserRole, original object: Account: []'
  partial-save:
    documented: a partial save keeps the good rows
    source: Apex Developer Guide, "DML Statements vs. Database Class Methods"
    apex: |
      List<Database.SaveResult> results = Database.insert(new List<Contact>{new Contact(LastName = 'P'), new Contact()}, false);
      System.debug(results[0].isSuccess()); System.debug(results[1].getErrors()[0].getStatusCode().name());
    expect: true | REQUIRED_FIELD_MISSING
  all-or-none:
    documented: a failed statement undoes itself, and no earlier one
    source: Apex Developer Guide, "Bulk DML Exception Handling"
    apex: |
      try { insert new List<Contact>{new Contact(LastName = 'P', AccountId = acme.Id), new Contact()}; }
      catch (DmlException error) { System.debug(error.getDmlIndex(0)); }
      System.debug([SELECT COUNT() FROM Contact WHERE AccountId = :acme.Id]);
      System.debug([SELECT COUNT() FROM Account WHERE Id = :acme.Id]);
    expect: 1 | 0 | 1
  trimming:
    assumed: text is trimmed when stored, but not in the caller's record
    apex: |
      acme.BillingCity = ' York ';
      update acme;
      System.debug(acme.BillingCity.length()); System.debug([SELECT BillingCity FROM Account WHERE Id = :acme.Id].BillingCity.length());
    expect: 6 | 4
  insert-fills-only-id:
    assumed: an insert gives the caller's record its Id and no defaults
    apex: System.debug(acme.OwnerId); System.debug(acme.Id);
    expect: 'null | <Id 001 #1>'
  unset-is-not-null:
    assumed: an update writes only the fields that are set
    apex: |
      update new Account(Id = acme.Id, Name = 'B');
      System.debug([SELECT BillingCity FROM Account WHERE Id = :acme.Id].BillingCity);
      update new Account(Id = acme.Id, BillingCity = null);
      System.debug([SELECT BillingCity FROM Account WHERE Id = :acme.Id].BillingCity);
    expect: Leeds | null
  created-date:
    documented: CreatedDate is the present, to the second
    source: Object Reference, "System Fields"
    apex: |
      Datetime created = [SELECT CreatedDate FROM Account WHERE Id = :acme.Id].CreatedDate;
      System.debug(created); System.debug(created.millisecond());
    expect: <now> | 0
  cascade:
    assumed: an Account takes its Contacts and Opportunities with it, and brings them back
    apex: |
      insert new Contact(LastName = 'P', AccountId = acme.Id);
      insert new Opportunity(Name = 'O', AccountId = acme.Id, StageName = 'Prospecting', CloseDate = Date.today());
      delete acme;
      System.debug([SELECT COUNT() FROM Contact WHERE AccountId = :acme.Id] + [SELECT COUNT() FROM Opportunity WHERE AccountId = :acme.Id]);
      undelete acme;
      System.debug([SELECT COUNT() FROM Contact WHERE AccountId = :acme.Id] + [SELECT COUNT() FROM Opportunity WHERE AccountId = :acme.Id]);
    expect: 0 | 2
  case-blocks-delete:
    assumed: an Account with a Case cannot be deleted
    apex: |
      insert new Case(AccountId = acme.Id);
      System.debug(Database.delete(acme, false).getErrors()[0].getStatusCode().name());
    expect: DELETE_FAILED
  rollback-keeps-id:
    documented: a rollback leaves the Id on an inserted record
    source: Apex Developer Guide, "Transaction Control"
    apex: |
      Savepoint point = Database.setSavepoint();
      Contact person = new Contact(LastName = 'P');
      insert person;
      Database.rollback(point);
      System.debug(person.Id); System.debug([SELECT COUNT() FROM Contact WHERE Id = :person.Id]);
    expect: '<Id 003 #1> | 0'
