files:
  OnAccount.trigger: |
    trigger OnAccount on Account (before insert, after insert, before update) {
        static Integer firings = 0;
        Integer seen = 0;
        void see(Account a) { seen++; }
        for (Account a : Trigger.new) {
            see(a);
            if (a.Name == 'refused') a.Name.addError('no');
            if (a.Name == 'late' && Trigger.isAfter) a.Name = 'changed';
            if (a.Name == 'broken') a.Site.length();
            if (Trigger.isUpdate) a.Site = Trigger.oldMap.get(a.Id).Name;
        }
        System.debug(Trigger.operationType + ' ' + seen + ' ' + ++firings);
    }

probes:
  trigger-own-statics-last:
    documented: a trigger's own statics last for one firing
    source: Apex Developer Guide, "Static and Instance Methods, Variables, and Initialization Code"
    only_in_sfsim: it needs a trigger
    apex: |
      Account a = new Account(Name = 'old');
      insert new List<Account>{a, new Account(Name = 'other')};
      a.Name = 'new';
      update a;
      System.debug([SELECT Site FROM Account WHERE Id = :a.Id].Site);
    output: |
      BEFORE_INSERT 2 1
      AFTER_INSERT 2 1
      BEFORE_UPDATE 1 1
      old
  adderror-field-refuses-record:
    documented: addError on a field refuses the record
    source: Apex Developer Guide, "Trigger Exceptions"
    only_in_sfsim: it needs a trigger
    apex: insert new Account(Name = 'refused');
    output: |
      BEFORE_INSERT 1 1
      ! System.DmlException: Insert failed. First exception on row 0; first error: FIELD_CUSTOM_VALIDATION_EXCEPTION, no: [Name]
  exception-trigger-reaches-caller:
    reported: an exception in a trigger reaches the caller as a DmlException, with the trigger's line
    source: github.com/SalesforceFoundation/NPSP, issue 2914
    only_in_sfsim: it needs a trigger
    apex: try { insert new Account(Name = 'broken'); } catch (DmlException e) { System.debug(e.getDmlMessage(0)); }
    output: |
      OnAccount: execution of BeforeInsert

      caused by: System.NullPointerException: Attempt to de-reference a null object

      Trigger.OnAccount: line 9, column 1
  after-trigger-cannot-change:
    documented: an after trigger cannot change its records
    source: Apex Developer Guide, "Context Variable Considerations"
    only_in_sfsim: it needs a trigger
    apex: try { insert new Account(Name = 'late'); } catch (DmlException e) { System.debug(e.getMessage().contains('Record is read-only')); }
    output: |
      BEFORE_INSERT 1 1
      true
