files:
  Log.cls: |
    public class Log {
        public static Boolean enabled = false;
        public static void event(String name) { if (enabled) System.debug(name + ' ' + Trigger.operationType + ' ' + Trigger.size); }
    }
  OnAccount.trigger: |
    trigger OnAccount on Account (before insert, after insert, after update) {
        Log.event('Account');
        for (Account each : Trigger.new) if (each.Name == 'Bad') each.addError('no');
    }
  OnContact.trigger: trigger OnContact on Contact (after insert, after update) { Log.event('Contact'); }
  OnOpportunity.trigger: trigger OnOpportunity on Opportunity (after insert) { Log.event('Opportunity, roles ' + [SELECT COUNT() FROM OpportunityContactRole]); }
  OnLead.trigger: |
    trigger OnLead on Lead (before update, after update) {
        Log.event('Lead ' + (Trigger.new[0].ConvertedContactId != null) + ', roles ' + [SELECT COUNT() FROM OpportunityContactRole]);
    }
setup: |
  Database.LeadConvert request(Lead lead) {
      if (lead.Id == null) insert lead;
      Database.LeadConvert request = new Database.LeadConvert();
      request.setLeadId(lead.Id);
      request.setConvertedStatus([SELECT MasterLabel FROM LeadStatus WHERE IsConverted = true].MasterLabel);
      return request;
  }
  Database.LeadConvert request(String company) { return request(new Lead(LastName = 'Ng', Company = company)); }
  void refuse(Database.LeadConvert request) {
      Database.LeadConvertResult result = Database.convertLead(request, false);
      System.debug(result.isSuccess() + ' ' + result.getErrors()[0].getStatusCode());
  }

probes:
  lead-becomes-account-contact:
    documented: a lead becomes an account, a contact and an opportunity, for one statement
    source: Apex Developer Guide, "Converting Leads"
    only_in_sfsim: it needs the clock at a set time
    apex: |
      Lead lead = new Lead(FirstName = 'Ann', LastName = 'Ng', Company = 'Acme', City = 'Leeds', Email = 'a@b.example', LeadSource = 'Web', NumberOfEmployees = 7);
      Database.LeadConvertResult result = Database.convertLead(request(lead));
      System.debug(result.isSuccess() + ' ' + (result.getLeadId() == lead.Id) + ' ' + Limits.getDmlStatements());
      Account account = [SELECT Name, BillingCity, NumberOfEmployees FROM Account WHERE Id = :result.getAccountId()];
      System.debug(account.Name + ' ' + account.BillingCity + ' ' + account.NumberOfEmployees);
      Contact contact = [SELECT Name, MailingCity, Email, Account.Name FROM Contact WHERE Id = :result.getContactId()];
      System.debug(contact.Name + ' ' + contact.MailingCity + ' ' + contact.Email + ' ' + contact.Account.Name);
      Opportunity deal = [SELECT Name, StageName, CloseDate, LeadSource, ContactId FROM Opportunity WHERE Id = :result.getOpportunityId()];
      System.debug(deal.Name + ' ' + deal.StageName + ' ' + String.valueOf(deal.CloseDate) + ' ' + deal.LeadSource + ' ' + (deal.ContactId == contact.Id));
      lead = [SELECT IsConverted, Status, ConvertedDate, ConvertedAccountId FROM Lead];
      System.debug(lead.IsConverted + ' ' + lead.Status + ' ' + (lead.ConvertedDate == Date.today()) + ' ' + (lead.ConvertedAccountId == account.Id));
      update lead;
    output: |
      true true 2
      Acme Leeds 7
      Ann Ng Leeds a@b.example Acme
      Acme Prospecting 2027-03-31 Web true
      true Closed - Converted true true
      ! System.DmlException: Update failed...CANNOT_UPDATE_CONVERTED_LEAD, cannot reference converted lead: []
  triggers-run-bulk-lead:
    assumed: triggers run in bulk, the lead's last, and only its after trigger sees the contact roles
    only_in_sfsim: it needs the class Log
    apex: |
      List<Database.LeadConvert> requests = new List<Database.LeadConvert>{request('A'), request('B')};
      Log.enabled = true;
      Database.convertLead(requests);
    output: |
      Account BEFORE_INSERT 2
      Account AFTER_INSERT 2
      Contact AFTER_INSERT 2
      Opportunity, roles 0 AFTER_INSERT 2
      Lead true, roles 0 BEFORE_UPDATE 2
      Lead true, roles 2 AFTER_UPDATE 2
  existing-records-blanks-filled:
    documented: existing records have only their blanks filled, but for an overwritten lead source
    source: Apex Reference Guide, "LeadConvert Class"
    needs_empty: [Contact]
    apex: |
      Account account = new Account(Name = 'Kept', Phone = '1');
      insert account;
      Contact contact = new Contact(LastName = 'Kept', AccountId = account.Id, LeadSource = 'Other');
      insert contact;
      Database.LeadConvert request = request(new Lead(LastName = 'Ng', Company = 'Acme', Phone = '2', Fax = '3', LeadSource = 'Web'));
      request.setAccountId(account.Id);
      request.setContactId(contact.Id);
      request.setOverwriteLeadSource(true);
      request.setDoNotCreateOpportunity(true);
      System.debug(Database.convertLead(request, true, AccessLevel.SYSTEM_MODE).getOpportunityId());
      contact = [SELECT LastName, Phone, LeadSource, Account.Name, Account.Phone, Account.Fax FROM Contact];
      System.debug(new List<String>{contact.LastName, contact.Phone, contact.LeadSource, contact.Account.Name, contact.Account.Phone, contact.Account.Fax});
    output: |
      null
      (Kept, 2, Web, Kept, 1, 3)
  after-failure-each-lead:
    assumed: after one failure each lead is tried alone, and with all or none nothing stays
    only_in_sfsim: it needs a trigger
    apex: |
      List<Database.LeadConvert> requests = new List<Database.LeadConvert>{request('A'), request('Bad')};
      try { Database.convertLead(requests); } catch (DmlException e) { System.debug(e.getMessage()); }
      System.debug([SELECT COUNT() FROM Account]);
      for (Database.LeadConvertResult each : Database.convertLead(requests, false)) System.debug(each.isSuccess() + ' ' + (each.getAccountId() != null));
      System.debug([SELECT COUNT() FROM Account] + ' ' + [SELECT COUNT() FROM Lead WHERE IsConverted = true]);
    output: |
      ConvertLead failed. First exception on row 1; first error: FIELD_CUSTOM_VALIDATION_EXCEPTION, no: []
      0
      true true
      false false
      1 1
  status-not-converted-refused:
    assumed: a status that is not a converted one is refused
    apex: |
      Database.LeadConvert request = request('A');
      request.setConvertedStatus('Working - Contacted');
      Database.convertLead(request);
    output: '! System.DmlException: ConvertLead failed. First exception on row 0; first error: INVALID_STATUS, invalid convertedStatus: Working - Contacted: [Status]'
  requests-cannot-met:
    assumed: requests that cannot be met
    apex: |
      refuse(new Database.LeadConvert());
      Database.LeadConvert request = request('A');
      request.setDoNotCreateOpportunity(true);
      request.setOpportunityName('Deal');
      refuse(request);
      Contact contact = new Contact(LastName = 'Alone');
      insert contact;
      request = request('B');
      request.setContactId(contact.Id);
      refuse(request);
      request = request('C');
      Database.convertLead(request);
      refuse(request);
    output: |
      false REQUIRED_FIELD_MISSING
      false INVALID_FIELD_FOR_INSERT_UPDATE
      false INVALID_FIELD_FOR_INSERT_UPDATE
      false CANNOT_UPDATE_CONVERTED_LEAD
  queue-lead-needs-owner:
    documented: a queue's lead needs an owner for what it becomes
    source: Apex Developer Guide, "Converting Leads"
    only_in_sfsim: it takes more than one transaction
    apex: |
      Group queue = new Group(Name = 'Leads', Type = 'Queue');
      insert queue;
      insert new QueueSobject(QueueId = queue.Id, SobjectType = 'Lead');
      -- next
      Database.LeadConvert request = request(new Lead(LastName = 'Ng', Company = 'A', OwnerId = [SELECT Id FROM Group WHERE Name = 'Leads'].Id));
      refuse(request);
      request.setOwnerId(UserInfo.getUserId());
      System.debug(Database.convertLead(request).isSuccess());
    output: |
      false REQUIRED_FIELD_MISSING
      true
  activities-notes-campaign-memberships:
    assumed: activities, notes and campaign memberships go to the contact
    needs_empty: [Opportunity]
    apex: |
      Lead lead = new Lead(LastName = 'Ng', Company = 'A');
      Campaign campaign = new Campaign(Name = 'Spring');
      insert new List<SObject>{lead, campaign};
      insert new List<SObject>{new Task(WhoId = lead.Id), new Note(Title = 'n', ParentId = lead.Id), new CampaignMember(CampaignId = campaign.Id, LeadId = lead.Id)};
      Database.LeadConvertResult result = Database.convertLead(request(lead));
      Id contactId = result.getContactId();
      System.debug([SELECT COUNT() FROM Task WHERE WhoId = :contactId AND WhatId = :result.getOpportunityId() AND AccountId = :result.getAccountId()]);
      System.debug([SELECT COUNT() FROM Note WHERE ParentId = :contactId]);
      System.debug([SELECT COUNT() FROM CampaignMember WHERE ContactId = :contactId AND LeadId = :lead.Id]);
      System.debug([SELECT Campaign.Name FROM Opportunity].Campaign.Name);
    output: |
      1
      1
      1
      Spring
