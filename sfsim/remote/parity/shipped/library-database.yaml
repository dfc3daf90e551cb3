setup: |
  Account fresh() { return new Account(Name = 'Parity probe'); }
  Account saved() { Account made = fresh(); insert made; return made; }
  Account renamed() { Account made = saved(); made.Name = 'Renamed'; return made; }
  Account nameless() { return new Account(Id = saved().Id, Name = null); }
  Account deleted() { Account made = saved(); delete made; return made; }
  List<Account> both(Account first, Account second) { return new List<Account>{first, second}; }
  List<Id> ids(Account first, Account second) { return new List<Id>{first.Id, second.Id}; }
  String stored(Id key) {
      List<Account> found = [SELECT Name FROM Account WHERE Id = :key];
      return found.isEmpty() ? 'absent' : found[0].Name;
  }
  AccessLevel asUser = AccessLevel.USER_MODE;
  Database.DMLOptions partial = new Database.DMLOptions();
  partial.optAllOrNone = false;

probes:
  insert-one:
    documented: each form of Database.insert does its work on a record, or with partial success reports its failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.insert(fresh()).getId()));
      System.debug(stored(Database.insert(fresh(), asUser).getId()));
      System.debug(Database.insert(new Account(), false).isSuccess());
      System.debug(Database.insert(new Account(), false, asUser).isSuccess());
      System.debug(Database.insert(new Account(), partial).isSuccess());
      System.debug(Database.insert(new Account(), partial, asUser).isSuccess());
    output: |
      Parity probe
      Parity probe
      false
      false
      false
      false
  insert-list:
    documented: each form of Database.insert does its work on a list, or with partial success reports a failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.insert(both(fresh(), fresh()))[1].getId()));
      System.debug(stored(Database.insert(both(fresh(), fresh()), asUser)[1].getId()));
      System.debug(Database.insert(both(fresh(), new Account()), false)[1].isSuccess());
      System.debug(Database.insert(both(fresh(), new Account()), false, asUser)[1].isSuccess());
      System.debug(Database.insert(both(fresh(), new Account()), partial)[1].isSuccess());
      System.debug(Database.insert(both(fresh(), new Account()), partial, asUser)[1].isSuccess());
    output: |
      Parity probe
      Parity probe
      false
      false
      false
      false
  update-one:
    documented: each form of Database.update does its work on a record, or with partial success reports its failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.update(renamed()).getId()));
      System.debug(stored(Database.update(renamed(), asUser).getId()));
      System.debug(Database.update(nameless(), false).isSuccess());
      System.debug(Database.update(nameless(), false, asUser).isSuccess());
      System.debug(Database.update(nameless(), partial).isSuccess());
      System.debug(Database.update(nameless(), partial, asUser).isSuccess());
    output: |
      Renamed
      Renamed
      false
      false
      false
      false
  update-list:
    documented: each form of Database.update does its work on a list, or with partial success reports a failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.update(both(renamed(), renamed()))[1].getId()));
      System.debug(stored(Database.update(both(renamed(), renamed()), asUser)[1].getId()));
      System.debug(Database.update(both(renamed(), nameless()), false)[1].isSuccess());
      System.debug(Database.update(both(renamed(), nameless()), false, asUser)[1].isSuccess());
      System.debug(Database.update(both(renamed(), nameless()), partial)[1].isSuccess());
      System.debug(Database.update(both(renamed(), nameless()), partial, asUser)[1].isSuccess());
    output: |
      Renamed
      Renamed
      false
      false
      false
      false
  upsert-one:
    documented: each form of Database.upsert does its work on a record, or with partial success reports its failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.upsert(renamed()).getId()));
      System.debug(stored(Database.upsert(renamed(), asUser).getId()));
      System.debug(Database.upsert(new Account(), false).isSuccess());
      System.debug(Database.upsert(new Account(), false, asUser).isSuccess());
      System.debug(stored(Database.upsert(renamed(), Account.Id).getId()));
      System.debug(stored(Database.upsert(renamed(), Account.Id, asUser).getId()));
      System.debug(Database.upsert(new Account(), Account.Id, false).isSuccess());
      System.debug(Database.upsert(new Account(), Account.Id, false, asUser).isSuccess());
    output: |
      Renamed
      Renamed
      false
      false
      Renamed
      Renamed
      false
      false
  upsert-list:
    documented: each form of Database.upsert does its work on a list, or with partial success reports a failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.upsert(both(renamed(), renamed()))[1].getId()));
      System.debug(stored(Database.upsert(both(renamed(), renamed()), asUser)[1].getId()));
      System.debug(Database.upsert(both(renamed(), new Account()), false)[1].isSuccess());
      System.debug(Database.upsert(both(renamed(), new Account()), false, asUser)[1].isSuccess());
      System.debug(stored(Database.upsert(both(renamed(), renamed()), Account.Id)[1].getId()));
      System.debug(stored(Database.upsert(both(renamed(), renamed()), Account.Id, asUser)[1].getId()));
      System.debug(Database.upsert(both(renamed(), new Account()), Account.Id, false)[1].isSuccess());
      System.debug(Database.upsert(both(renamed(), new Account()), Account.Id, false, asUser)[1].isSuccess());
    output: |
      Renamed
      Renamed
      false
      false
      Renamed
      Renamed
      false
      false
  delete-one:
    documented: each form of Database.delete does its work on a record, or with partial success reports its failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.delete(saved()).getId()));
      System.debug(stored(Database.delete(saved(), asUser).getId()));
      System.debug(Database.delete(deleted(), false).isSuccess());
      System.debug(Database.delete(deleted(), false, asUser).isSuccess());
      System.debug(stored(Database.delete(saved().Id).getId()));
      System.debug(stored(Database.delete(saved().Id, asUser).getId()));
      System.debug(Database.delete(deleted().Id, false).isSuccess());
      System.debug(Database.delete(deleted().Id, false, asUser).isSuccess());
    output: |
      absent
      absent
      false
      false
      absent
      absent
      false
      false
  delete-list:
    documented: each form of Database.delete does its work on a list, or with partial success reports a failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.delete(both(saved(), saved()))[1].getId()));
      System.debug(stored(Database.delete(both(saved(), saved()), asUser)[1].getId()));
      System.debug(Database.delete(both(saved(), deleted()), false)[1].isSuccess());
      System.debug(Database.delete(both(saved(), deleted()), false, asUser)[1].isSuccess());
      System.debug(stored(Database.delete(ids(saved(), saved()))[1].getId()));
      System.debug(stored(Database.delete(ids(saved(), saved()), asUser)[1].getId()));
      System.debug(Database.delete(ids(saved(), deleted()), false)[1].isSuccess());
      System.debug(Database.delete(ids(saved(), deleted()), false, asUser)[1].isSuccess());
    output: |
      absent
      absent
      false
      false
      absent
      absent
      false
      false
  undelete-one:
    documented: each form of Database.undelete does its work on a record, or with partial success reports its failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.undelete(deleted()).getId()));
      System.debug(stored(Database.undelete(deleted(), asUser).getId()));
      System.debug(Database.undelete(saved(), false).isSuccess());
      System.debug(Database.undelete(saved(), false, asUser).isSuccess());
      System.debug(stored(Database.undelete(deleted().Id).getId()));
      System.debug(stored(Database.undelete(deleted().Id, asUser).getId()));
      System.debug(Database.undelete(saved().Id, false).isSuccess());
      System.debug(Database.undelete(saved().Id, false, asUser).isSuccess());
    output: |
      Parity probe
      Parity probe
      false
      false
      Parity probe
      Parity probe
      false
      false
  undelete-list:
    documented: each form of Database.undelete does its work on a list, or with partial success reports a failure
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.undelete(both(deleted(), deleted()))[1].getId()));
      System.debug(stored(Database.undelete(both(deleted(), deleted()), asUser)[1].getId()));
      System.debug(Database.undelete(both(deleted(), saved()), false)[1].isSuccess());
      System.debug(Database.undelete(both(deleted(), saved()), false, asUser)[1].isSuccess());
      System.debug(stored(Database.undelete(ids(deleted(), deleted()))[1].getId()));
      System.debug(stored(Database.undelete(ids(deleted(), deleted()), asUser)[1].getId()));
      System.debug(Database.undelete(ids(deleted(), saved()), false)[1].isSuccess());
      System.debug(Database.undelete(ids(deleted(), saved()), false, asUser)[1].isSuccess());
    output: |
      Parity probe
      Parity probe
      false
      false
      Parity probe
      Parity probe
      false
      false
  merge:
    documented: each form of Database.merge deletes the records that lose
    source: Apex Reference Guide, "Database Class"
    apex: |
      System.debug(stored(Database.merge(saved(), saved()).getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), both(saved(), saved()))[0].getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), saved().Id).getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), ids(saved(), saved()))[0].getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), saved(), false).getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), both(saved(), saved()), false)[0].getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), saved().Id, false).getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), ids(saved(), saved()), false)[0].getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), saved(), asUser).getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), both(saved(), saved()), asUser)[0].getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), saved().Id, asUser).getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), ids(saved(), saved()), asUser)[0].getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), saved(), false, asUser).getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), both(saved(), saved()), false, asUser)[0].getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), saved().Id, false, asUser).getMergedRecordIds()[0]));
      System.debug(stored(Database.merge(saved(), ids(saved(), saved()), false, asUser)[0].getMergedRecordIds()[0]));
    output: |
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
      absent
  results:
    documented: a result gives its record's Id or its errors
    source: Apex Reference Guide, "SaveResult Class" and "DeleteResult Class" and "UndeleteResult Class" and "EmptyRecycleBinResult Class" and "UpsertResult Methods" and "Error Class"
    apex: |
      Account one = saved();
      Database.SaveResult save = Database.insert(new Account(), false);
      Database.Error error = save.getErrors()[0];
      System.debug(new List<Object>{save.isSuccess(), save.getId(), error.getFields(), error.getMessage()});
      Database.UpsertResult ups = Database.upsert(one);
      System.debug(new List<Object>{ups.isSuccess(), ups.isCreated(), ups.getId() == one.Id, ups.getErrors().size()});
      Database.DeleteResult del = Database.delete(one);
      System.debug(new List<Object>{del.getId() == one.Id, del.getErrors().size()});
      Database.UndeleteResult undel = Database.undelete(one);
      System.debug(new List<Object>{undel.isSuccess(), undel.getId() == one.Id, undel.getErrors().size()});
      delete one;
      Database.EmptyRecycleBinResult bin = Database.emptyRecycleBin(new List<Account>{one})[0];
      System.debug(new List<Object>{bin.isSuccess(), bin.getId() == one.Id, bin.getErrors().size()});
      Account master = saved(), loser = saved();
      insert new Contact(LastName = 'moved', AccountId = loser.Id);
      Database.MergeResult merged = Database.merge(master, loser);
      System.debug(new List<Object>{merged.isSuccess(), merged.getId() == master.Id, merged.getMergedRecordIds()[0] == loser.Id, merged.getUpdatedRelatedIds().size(), merged.getErrors().size()});
    output: |
      (false, null, (Name), Required fields are missing: [Name])
      (true, false, true, 0)
      (true, 0)
      (true, true, 0)
      (true, true, 0)
      (true, true, true, 1, 0)
  results-as-properties:
    assumed: the getters in results can be read as properties
    apex: |
      Account one = saved();
      Database.SaveResult save = Database.insert(new Account(), false);
      Database.Error error = save.errors[0];
      System.debug(new List<Object>{save.success, save.id, error.fields, error.message});
      Database.UpsertResult ups = Database.upsert(one);
      System.debug(new List<Object>{ups.success, ups.created, ups.id == one.Id, ups.errors.size()});
      Database.DeleteResult del = Database.delete(one);
      System.debug(new List<Object>{del.id == one.Id, del.errors.size()});
      Database.UndeleteResult undel = Database.undelete(one);
      System.debug(new List<Object>{undel.success, undel.id == one.Id, undel.errors.size()});
      delete one;
      Database.EmptyRecycleBinResult bin = Database.emptyRecycleBin(new List<Account>{one})[0];
      System.debug(new List<Object>{bin.success, bin.id == one.Id, bin.errors.size()});
      Account master = saved(), loser = saved();
      insert new Contact(LastName = 'moved', AccountId = loser.Id);
      Database.MergeResult merged = Database.merge(master, loser);
      System.debug(new List<Object>{merged.success, merged.id == master.Id, merged.mergedRecordIds[0] == loser.Id, merged.updatedRelatedIds.size(), merged.errors.size()});
    output: |
      (false, null, (Name), Required fields are missing: [Name])
      (true, false, true, 0)
      (true, 0)
      (true, true, 0)
      (true, true, 0)
      (true, true, true, 1, 0)
  results-by-get:
    assumed: a result answers getSuccess and getCreated too
    apex: |
      Account one = fresh();
      System.debug(new List<Object>{Database.insert(one).getSuccess(), Database.upsert(one).getSuccess(), Database.upsert(fresh()).getCreated(), Database.merge(one, saved()).getSuccess()});
      System.debug(new List<Object>{Database.delete(one).getSuccess(), Database.undelete(one).getSuccess(), Database.emptyRecycleBin(deleted()).getSuccess()});
    output: |
      (true, true, true, true)
      (true, true, true)
  queries-in-user-mode:
    documented: dynamic queries, locators and cursors take an access level
    source: Apex Reference Guide, "Database Class" and "QueryLocator Class"
    apex: |
      Id key = saved().Id;
      String soql = 'SELECT Name FROM Account WHERE Id = :key', plain = 'SELECT Name FROM Account LIMIT 1';
      Map<String, Object> binds = new Map<String, Object>{'key' => key};
      System.debug(new List<Object>{Database.query(soql, asUser).size(), Database.countQuery(soql.replace('Name', 'COUNT()'), asUser)});
      System.debug(Database.getQueryLocator(plain, asUser).getQuery());
      System.debug(Database.getQueryLocator([SELECT Name FROM Account WHERE Id = :key], asUser).iterator().next().get('Name'));
      System.debug(Database.getQueryLocatorWithBinds(soql, binds, asUser).iterator().next().get('Name'));
      System.debug(new List<Object>{Database.getCursor(soql, asUser).getNumRecords(), Database.getCursorWithBinds(soql, binds, asUser).getNumRecords()});
      System.debug(new List<Object>{Database.getPaginationCursor(soql, asUser).getNumRecords(), Database.getPaginationCursorWithBinds(soql, binds, asUser).getNumRecords()});
    output: |
      (1, 1)
      SELECT Name FROM Account LIMIT 1
      Parity probe
      Parity probe
      (1, 1)
      (1, 1)
  page-of-a-cursor:
    documented: a page that reaches the end is done
    source: Apex Reference Guide, "CursorFetchResult Class"
    apex: |
      Id key = saved().Id;
      Database.CursorFetchResult it = Database.getPaginationCursor('SELECT Name FROM Account WHERE Id = :key').fetchPage(0, 1);
      System.debug(new List<Object>{it.isDone(), it.getRecords().size(), it.getNumDeletedRecords()});
    output: (true, 1, 0)
  page-as-properties:
    assumed: a page's values are properties too
    apex: |
      List<Id> keys = ids(saved(), saved());
      Database.CursorFetchResult it = Database.getPaginationCursor('SELECT Name FROM Account WHERE Id IN :keys').fetchPage(0, 1);
      System.debug(new List<Object>{it.done, it.getDone(), it.records.size(), it.numDeletedRecords, it.nextIndex});
    output: (true, true, 1, 0, 1)
  updated-and-deleted:
    documented: the results of getUpdated and getDeleted
    source: Apex Reference Guide, "GetUpdatedResult Class" and "GetDeletedResult Class" and "DeletedRecord Class"
    only_in_sfsim: it takes more than one transaction
    apex: |
      saved(); deleted();
      -- advance 1h
      Datetime ended = System.now();
      Database.GetUpdatedResult changed = Database.getUpdated('Account', ended.addHours(-2), ended);
      System.debug(new List<Object>{stored(changed.getIds()[0]), changed.getLatestDateCovered() <= ended});
      Database.GetDeletedResult gone = Database.getDeleted('Account', ended.addHours(-2), ended);
      Database.DeletedRecord it = gone.getDeletedRecords()[0];
      System.debug(new List<Object>{stored(it.getId()), String.valueOf(it.getDeletedDate()).left(10), gone.getLatestDateCovered() <= ended, gone.getEarliestDateAvailable() <= ended});
    output: |
      (Parity probe, true)
      (absent, 2027-01-04, true, true)
  updated-and-deleted-as-properties:
    assumed: the getters in updated-and-deleted can be read as properties
    only_in_sfsim: it takes more than one transaction
    apex: |
      saved(); deleted();
      -- advance 1h
      Datetime ended = System.now();
      Database.GetUpdatedResult changed = Database.getUpdated('Account', ended.addHours(-2), ended);
      System.debug(new List<Object>{stored(changed.ids[0]), changed.latestDateCovered <= ended});
      Database.GetDeletedResult gone = Database.getDeleted('Account', ended.addHours(-2), ended);
      Database.DeletedRecord it = gone.deletedRecords[0];
      System.debug(new List<Object>{stored(it.id), String.valueOf(it.deletedDate).left(10), gone.latestDateCovered <= ended, gone.earliestDateAvailable <= ended});
    output: |
      (Parity probe, true)
      (absent, 2027-01-04, true, true)
  inaccessible-fields:
    documented: a query in user mode names the fields that the user may not read
    source: Apex Developer Guide, "Enforce User Mode for Database Operations"
    only_in_sfsim: it runs inside an Apex test
    apex: |
      -- test
      User guest = [SELECT TimeZoneSidKey, LocaleSidKey, LanguageLocaleKey, EmailEncodingKey FROM User WHERE Id = :UserInfo.getUserId()][0].clone();
      guest.LastName = guest.Alias = 'least';
      guest.Username = guest.Email = 'least@example.com';
      guest.ProfileId = [SELECT Id FROM Profile WHERE Name = 'Minimum Access - Salesforce'].Id;
      System.runAs(guest) {
          try { Database.query('SELECT Amount FROM Opportunity', AccessLevel.USER_MODE); }
          catch (QueryException e) { System.debug(e.getInaccessibleFields().keySet()); }
      }
    output: '{Opportunity}'
  search:
    documented: a dynamic search gives lists, or results by object
    source: Apex Reference Guide, "Search Class" and "SearchResults Class" and "SearchResult Class"
    only_in_sfsim: it uses Search, which parity does not send
    apex: |
      Id key = saved().Id;
      String sosl = 'FIND \'probe\' RETURNING Account(Name)';
      System.debug(new List<Object>{Search.query(sosl)[0][0].Id == key, Search.query(sosl, asUser)[0].size()});
      System.debug(new List<Object>{Search.find(sosl).get('Account')[0].getSObject().get('Name'), Search.find(sosl, asUser).get('Account').size()});
    output: |
      (true, 1)
      (Parity probe, 1)
  search-snippets:
    assumed: sfsim makes no snippets
    only_in_sfsim: it shows what sfsim lacks
    apex: |
      saved();
      -- next
      Search.find('FIND \'probe\' RETURNING Account').get('Account')[0].getSnippet();
      -- next
      Search.find('FIND \'probe\' RETURNING Account').get('Account')[0].getSnippet('Name');
    output: |
      ! unsupported: sfsim makes no snippets of search results
      ! unsupported: sfsim makes no snippets of search results
  locks:
    documented: records are locked and unlocked by Id or as records, singly or in lists
    source: Apex Reference Guide, "Approval Class" and "LockResult Class" and "UnlockResult Class"
    only_in_sfsim: it uses Approval, which parity does not send
    apex: |
      Account a = saved();
      List<Account> rows = new List<Account>{a};
      List<Id> keys = new List<Id>{a.Id};
      Approval.LockResult locked = Approval.lock(a.Id);
      System.debug(new List<Object>{locked.isSuccess(), locked.getId() == a.Id, locked.getErrors().size(), Approval.isLocked(keys).values()});
      Approval.UnlockResult freed = Approval.unlock(a.Id);
      System.debug(new List<Object>{freed.isSuccess(), freed.getId() == a.Id, freed.getErrors().size(), Approval.isLocked(a)});
      Approval.lock(keys); Boolean was = Approval.isLocked(a); Approval.unlock(keys);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(keys, true); was = Approval.isLocked(a); Approval.unlock(keys, true);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(rows); was = Approval.isLocked(a); Approval.unlock(rows);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(rows, true); was = Approval.isLocked(a); Approval.unlock(rows, true);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(a, true); was = Approval.isLocked(a); Approval.unlock(a, true);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(a.Id, true); was = Approval.isLocked(a); Approval.unlock(a.Id, true);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
    output: |
      (true, true, 0, (true))
      (true, true, 0, false)
      (true, false)
      (true, false)
      (true, false)
      (true, false)
      (true, false)
      (true, false)
  locks-as-properties:
    assumed: the getters in locks can be read as properties
    only_in_sfsim: it uses Approval, which parity does not send
    apex: |
      Account a = saved();
      List<Account> rows = new List<Account>{a};
      List<Id> keys = new List<Id>{a.Id};
      Approval.LockResult locked = Approval.lock(a.Id);
      System.debug(new List<Object>{locked.success, locked.id == a.Id, locked.errors.size(), Approval.isLocked(keys).values()});
      Approval.UnlockResult freed = Approval.unlock(a.Id);
      System.debug(new List<Object>{freed.success, freed.id == a.Id, freed.errors.size(), Approval.isLocked(a)});
      Approval.lock(keys); Boolean was = Approval.isLocked(a); Approval.unlock(keys);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(keys, true); was = Approval.isLocked(a); Approval.unlock(keys, true);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(rows); was = Approval.isLocked(a); Approval.unlock(rows);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(rows, true); was = Approval.isLocked(a); Approval.unlock(rows, true);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(a, true); was = Approval.isLocked(a); Approval.unlock(a, true);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
      Approval.lock(a.Id, true); was = Approval.isLocked(a); Approval.unlock(a.Id, true);
      System.debug(new List<Object>{was, Approval.isLocked(a)});
    output: |
      (true, true, 0, (true))
      (true, true, 0, false)
      (true, false)
      (true, false)
      (true, false)
      (true, false)
      (true, false)
      (true, false)
  approval-results:
    assumed: the result of an approval, which sfsim only reads from JSON, gives its values
    only_in_sfsim: it uses Approval, which parity does not send
    apex: |
      String text = '{"actorIds": ["005000000000001AAA"], "entityId": "001000000000001AAA", "instanceId": "04g000000000001AAA", '
          + '"instanceStatus": "Pending", "newWorkitemIds": [], "success": true, "errors": []}';
      Approval.ProcessResult it = (Approval.ProcessResult) JSON.deserialize(text, Approval.ProcessResult.class);
      System.debug(new List<Object>{it.getActorIds(), it.getEntityId(), it.getInstanceId(), it.getInstanceStatus(), it.getNewWorkitemIds(), it.isSuccess(), it.getErrors()});
      System.debug(new List<Object>{it.actorIds, it.entityId, it.instanceId, it.instanceStatus, it.newWorkitemIds, it.success, it.errors});
      Account a = saved();
      System.debug(new List<Object>{it.getSuccess(), Approval.lock(a).getSuccess(), Approval.unlock(a).getSuccess()});
    output: |
      ((005000000000001AAA), 001000000000001AAA, 04g000000000001AAA, Pending, (), true, ())
      ((005000000000001AAA), 001000000000001AAA, 04g000000000001AAA, Pending, (), true, ())
      (true, true, true)
