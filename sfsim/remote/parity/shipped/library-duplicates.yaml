files:
  matchingRules/Account.matchingRule-meta.xml: |
    <MatchingRules><matchingRules><fullName>Same_Name</fullName><ruleStatus>Active</ruleStatus><matchingRuleItems>
    <fieldName>Name</fieldName><matchingMethod>Exact</matchingMethod><blankValueBehavior>NullNotAllowed</blankValueBehavior>
    </matchingRuleItems></matchingRules></MatchingRules>
  duplicateRules/Account.Twins.duplicateRule-meta.xml: |
    <DuplicateRule><isActive>true</isActive><alertText>Seen before</alertText>
    <actionOnInsert>Allow</actionOnInsert><operationsOnInsert>Alert</operationsOnInsert><actionOnUpdate>Allow</actionOnUpdate>
    <duplicateRuleMatchRules><matchRuleSObjectType>Account</matchRuleSObjectType><matchingRule>Same_Name</matchingRule></duplicateRuleMatchRules>
    </DuplicateRule>

probes:
  refused-save:
    documented: a duplicate error names the rule, the match and the fields that agree
    source: Apex Reference Guide, "DuplicateError Class" and "DuplicateResult Class" and "MatchResult Class" and "MatchRecord Class" and "FieldDiff Class"
    only_in_sfsim: it needs a duplicate rule
    apex: |
      Account first = new Account(Name = 'Acme');
      insert first;
      Database.DuplicateError error = (Database.DuplicateError) Database.insert(new Account(Name = 'Acme'), false).getErrors()[0];
      Datacloud.DuplicateResult found = error.getDuplicateResult();
      System.debug(new List<Object>{found.isAllowSave(), found.getDuplicateRule(), found.getDuplicateRuleEntityType(), found.getErrorMessage()});
      Datacloud.MatchResult match = found.getMatchResults()[0];
      System.debug(new List<Object>{match.isSuccess(), match.getEntityType(), match.getMatchEngine(), match.getRule(), match.getSize(), match.getErrors().size()});
      Datacloud.MatchRecord twin = match.getMatchRecords()[0];
      Datacloud.FieldDiff diff = twin.getFieldDiffs()[0];
      System.debug(new List<Object>{twin.getRecord().Id == first.Id, twin.getMatchConfidence(), twin.getAdditionalInformation().size(), diff.getName(), diff.getDifference().toUpperCase()});
    output: |
      (true, Twins, Account, Seen before)
      (true, Account, ExactMatchEngine, Same_Name, 1, 0)
      (true, 100.0, 0, Name, SAME)
  refused-save-as-properties:
    assumed: the getters in refused-save can be read as properties
    only_in_sfsim: it needs a duplicate rule
    apex: |
      Account first = new Account(Name = 'Acme');
      insert first;
      Database.DuplicateError error = (Database.DuplicateError) Database.insert(new Account(Name = 'Acme'), false).getErrors()[0];
      Datacloud.DuplicateResult found = error.duplicateResult;
      System.debug(new List<Object>{found.allowSave, found.duplicateRule, found.duplicateRuleEntityType, found.errorMessage});
      Datacloud.MatchResult match = found.matchResults[0];
      System.debug(new List<Object>{match.success, match.entityType, match.matchEngine, match.rule, match.size, match.errors.size()});
      Datacloud.MatchRecord twin = match.matchRecords[0];
      Datacloud.FieldDiff diff = twin.fieldDiffs[0];
      System.debug(new List<Object>{twin.record.Id == first.Id, twin.matchConfidence, twin.additionalInformation.size(), diff.name, diff.difference.toUpperCase()});
    output: |
      (true, Twins, Account, Seen before)
      (true, Account, ExactMatchEngine, Same_Name, 1, 0)
      (true, 100.0, 0, Name, SAME)
  by-ids:
    documented: stored records are looked up by Id
    source: Apex Reference Guide, "FindDuplicatesByIds Class" and "FindDuplicatesResult Class"
    only_in_sfsim: it needs a duplicate rule
    apex: |
      List<Account> twins = new List<Account>{new Account(Name = 'Acme'), new Account(Name = 'Acme')};
      insert twins;
      Datacloud.FindDuplicatesResult it = Datacloud.FindDuplicatesByIds.findDuplicatesByIds(new List<Id>{twins[0].Id})[0];
      System.debug(new List<Object>{it.isSuccess(), it.getErrors().size(), it.getDuplicateResults()[0].getMatchResults()[0].getMatchRecords()[0].getRecord().Id == twins[1].Id});
    output: (true, 0, true)
  by-ids-as-properties:
    assumed: the getters in by-ids can be read as properties
    only_in_sfsim: it needs a duplicate rule
    apex: |
      List<Account> twins = new List<Account>{new Account(Name = 'Acme'), new Account(Name = 'Acme')};
      insert twins;
      Datacloud.FindDuplicatesResult it = Datacloud.FindDuplicatesByIds.findDuplicatesByIds(new List<Id>{twins[0].Id})[0];
      System.debug(new List<Object>{it.success, it.errors.size(), it.duplicateResults[0].getMatchResults()[0].getMatchRecords()[0].getRecord().Id == twins[1].Id});
    output: (true, 0, true)
  spelling-of-a-difference:
    assumed: a difference is spelt as in the SOAP API's guide, although the Apex reference has it in capitals
    only_in_sfsim: it needs a duplicate rule
    apex: |
      insert new Account(Name = 'Acme');
      Datacloud.FindDuplicatesResult it = Datacloud.FindDuplicates.findDuplicates(new List<Account>{new Account(Name = 'Acme')})[0];
      System.debug(it.getDuplicateResults()[0].getMatchResults()[0].getMatchRecords()[0].getFieldDiffs()[0].getDifference());
    output: Same
  flags-by-get:
    assumed: the flags of a result are read with get too
    only_in_sfsim: it needs a duplicate rule
    apex: |
      insert new Account(Name = 'Acme');
      Datacloud.FindDuplicatesResult it = Datacloud.FindDuplicates.findDuplicates(new List<Account>{new Account(Name = 'Acme')})[0];
      System.debug(new List<Object>{it.getSuccess(), it.duplicateResults[0].getAllowSave(), it.duplicateResults[0].matchResults[0].getSuccess()});
    output: (true, true, true)
