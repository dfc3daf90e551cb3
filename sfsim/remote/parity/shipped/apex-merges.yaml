files:
  Log.cls: |
    public class Log {
        public static Boolean enabled = false;
    }
  objects/Account/fields/Deals__c.field-meta.xml: |
    <CustomField xmlns="http://soap.sforce.com/2006/04/metadata"><fullName>Deals__c</fullName><label>Deals</label><type>Summary</type>
    <summaryForeignKey>Opportunity.AccountId</summaryForeignKey><summaryOperation>count</summaryOperation></CustomField>
  OnAccount.trigger: |
    trigger OnAccount on Account (before delete, after delete, before update, after update) {
        if (Log.enabled) System.debug(Trigger.operationType + ' ' + Trigger.size + ' ' + (Trigger.old[0].MasterRecordId != null));
        if (Trigger.isUpdate && Trigger.new[0].Name == 'Bad') Trigger.new[0].addError('no');
    }
  OnContact.trigger: trigger OnContact on Contact (after update) { if (Log.enabled) System.debug('contact'); }
setup: |
  List<Account> accounts(String names) {
      List<Account> accounts = new List<Account>();
      for (String name : names.split(' ')) accounts.add(new Account(Name = name));
      insert accounts;
      return accounts;
  }

probes:
  losers-delete-event-winner:
    documented: the losers have one delete event and the winner one update, and children move without triggers
    source: Apex Developer Guide, "Triggers and Merge Statements"
    only_in_sfsim: it needs the class Log
    apex: |
      List<Account> all = accounts('A B C');
      insert new Contact(LastName = 'Ng', AccountId = all[1].Id);
      insert new Opportunity(Name = 'Won', StageName = 'Closed Won', CloseDate = Date.today(), AccountId = all[2].Id);
      Log.enabled = true;
      Integer before = Limits.getDmlStatements();
      List<Database.MergeResult> results = Database.merge(all[0], new List<Id>{all[1].Id, all[2].Id});
      System.debug(results[0].getMergedRecordIds().size() + ' ' + results[0].getUpdatedRelatedIds().size() + ' ' + (Limits.getDmlStatements() - before));
      System.debug([SELECT Account.Name FROM Contact].Account.Name + ' ' + [SELECT Deals__c FROM Account].Deals__c);
      System.debug([SELECT COUNT() FROM Account WHERE IsDeleted = true AND MasterRecordId = :all[0].Id ALL ROWS]);
    output: |
      BEFORE_DELETE 2 false
      AFTER_DELETE 2 true
      BEFORE_UPDATE 1 false
      AFTER_UPDATE 1 false
      2 2 1
      A 1
      2
  winner-keeps-blanks-saved:
    documented: the winner keeps its blanks, and is saved with what the code set on it
    source: Apex Developer Guide, "Merging Records"
    needs_empty: [Account]
    apex: |
      Account winner = new Account(Name = 'A'), loser = new Account(Name = 'B', Phone = '1', Fax = '2');
      insert new List<Account>{winner, loser};
      winner.Fax = loser.Fax;
      merge winner loser;
      winner = [SELECT Phone, Fax FROM Account];
      System.debug(winner.Phone + ' ' + winner.Fax);
    output: null 2
  merge-fails-undone-whole:
    assumed: a merge that fails is undone whole
    only_in_sfsim: it needs a trigger
    apex: |
      List<Account> all = accounts('Bad B');
      insert new Contact(LastName = 'Ng', AccountId = all[1].Id);
      System.debug(Database.merge(all[0], all[1], false).getErrors()[0].getMessage());
      System.debug([SELECT Account.Name FROM Contact].Account.Name);
      Database.merge(all[0], all[1].Id);
    output: |
      no
      B
      ! System.DmlException: Merge failed. First exception on row 0 with id 001...; first error: FIELD_CUSTOM_VALIDATION_EXCEPTION, no: []
  merge-takes-most-three:
    documented: a merge takes at most three records, and may make no cycle
    source: Apex Developer Guide, "Merging Records"
    apex: |
      List<Account> all = accounts('A B C D');
      System.debug(Database.merge(all[0], new List<Account>{all[1], all[2], all[3]}, false)[0].isSuccess());
      System.debug(Database.merge(all[0], all[0], false).isSuccess());
      update new List<Account>{new Account(Id = all[0].Id, ParentId = all[1].Id), new Account(Id = all[1].Id, ParentId = all[2].Id)};
      System.debug(Database.merge(all[0], all[2], false).getErrors()[0].getStatusCode());
      System.debug(Database.merge(new Account(Id = all[0].Id, ParentId = null), all[1], false).isSuccess());
    output: |
      false
      false
      CIRCULAR_DEPENDENCY
      true
  two-memberships-campaign-winner:
    assumed: of two memberships in one campaign, the winner's stays
    needs_empty: [CampaignMember]
    apex: |
      List<Lead> leads = new List<Lead>{new Lead(LastName = 'A', Company = 'A'), new Lead(LastName = 'B', Company = 'B')};
      List<Campaign> campaigns = new List<Campaign>{new Campaign(Name = 'Both'), new Campaign(Name = 'Loser')};
      insert leads;
      insert campaigns;
      insert new List<CampaignMember>{new CampaignMember(CampaignId = campaigns[0].Id, LeadId = leads[0].Id),
          new CampaignMember(CampaignId = campaigns[0].Id, LeadId = leads[1].Id), new CampaignMember(CampaignId = campaigns[1].Id, LeadId = leads[1].Id)};
      merge as system leads[0] new List<Id>{leads[1].Id};
      System.debug([SELECT COUNT() FROM CampaignMember] + ' ' + [SELECT COUNT() FROM CampaignMember WHERE LeadId = :leads[0].Id]);
    output: 2 2
  some-objects-merged:
    documented: only some objects can be merged
    source: Apex Developer Guide, "Merging Records"
    apex: Database.merge(new Campaign(), new Campaign());
    output: '! System.TypeException: Specified type Campaign cannot be merged'
