probes:
  locks-count-dml-rolled:
    documented: locks count as DML, are rolled back with it, and do not stop an administrator
    source: Apex Reference Guide, "Approval Class"
    only_in_sfsim: it uses Approval, which parity does not send
    apex: |
      List<Account> all = new List<Account>{new Account(Name = 'A'), new Account(Name = 'B')};
      insert all;
      System.debug(Approval.lock(all[0]).isSuccess() + ' ' + Limits.getDmlStatements() + ' ' + Approval.isLocked(all).values());
      update all;
      Savepoint point = Database.setSavepoint();
      System.debug(Approval.unlock(new List<Id>{all[0].Id}, false)[0].isSuccess() + ' ' + Approval.isLocked(all[0].Id));
      Database.rollback(point);
      System.debug(Approval.isLocked(all[0]));
    output: |
      true 2 (true, false)
      true false
      true
  deleted-record-cannot-locked:
    assumed: a deleted record cannot be locked
    only_in_sfsim: it uses Approval, which parity does not send
    apex: |
      Account gone = new Account(Name = 'A');
      insert gone;
      delete gone;
      System.debug(Approval.lock(gone.Id, false).getErrors()[0].getStatusCode());
      Approval.lock(gone);
    output: |
      ENTITY_IS_DELETED
      ! System.DmlException: Lock failed...
