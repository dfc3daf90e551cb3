setup: |
  Database.LeadConvert request() {
      Lead made = new Lead(LastName = 'Parity ' + Limits.getDmlStatements(), Company = 'Probe ' + Limits.getDmlStatements());
      insert made;
      Database.LeadConvert it = new Database.LeadConvert();
      it.setLeadId(made.Id);
      it.setConvertedStatus([SELECT MasterLabel FROM LeadStatus WHERE IsConverted = true LIMIT 1].MasterLabel);
      return it;
  }
  List<Database.LeadConvert> requests() { return new List<Database.LeadConvert>{request()}; }
  Boolean converted(Database.LeadConvertResult result) { return [SELECT IsConverted FROM Lead WHERE Id = :result.getLeadId()].IsConverted; }

probes:
  convert:
    documented: convertLead takes options and an access level
    source: Apex Reference Guide, "Database Class"
    apex: |
      Database.DMLOptions options = new Database.DMLOptions();
      AccessLevel asUser = AccessLevel.USER_MODE;
      System.debug(new List<Object>{converted(Database.convertLead(request(), options)), converted(Database.convertLead(requests(), options)[0])});
      System.debug(new List<Object>{converted(Database.convertLead(request(), asUser)), converted(Database.convertLead(requests(), asUser)[0])});
      System.debug(new List<Object>{converted(Database.convertLead(request(), options, asUser)), converted(Database.convertLead(requests(), options, asUser)[0])});
      System.debug(converted(Database.convertLead(requests(), false, asUser)[0]));
    output: |
      (true, true)
      (true, true)
      (true, true)
      true
  result-as-properties:
    assumed: a conversion's result has its values as properties too
    apex: |
      Database.LeadConvertResult it = Database.convertLead(request());
      Lead done = [SELECT ConvertedAccountId, ConvertedContactId, ConvertedOpportunityId FROM Lead WHERE Id = :it.leadId];
      System.debug(new List<Object>{it.accountId == done.ConvertedAccountId, it.contactId == done.ConvertedContactId, it.opportunityId == done.ConvertedOpportunityId});
      System.debug(new List<Object>{it.success, it.getSuccess(), it.errors.size()});
    output: |
      (true, true, true)
      (true, true, 0)
